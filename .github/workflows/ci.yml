name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      # `cargo xtask test` installs other toolchains and drivers from conda-forge with it.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: rustup toolchain install nightly --profile minimal --component miri,rust-src
      # The runner sets CI=true, so a test that lacks anything but a GPU fails.
      - run: .ci/run

  api-diff:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      # The checkout is a merge commit, whose first parent is the base branch.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
      - name: Summarise what changes for users
        run: cargo xtask diff HEAD^1 --format markdown >> "$GITHUB_STEP_SUMMARY"
