//! The code blocks of README.md and docs/ do what the pages say.

mod page;
mod run;

use khronogen_tests::{Need, Test, case, golden, paths, suite};
use page::{Goal, Language, Sample};
use pulldown_cmark::{Event, Options, Parser, Tag};
use std::fs;

suite![
    pages().flat_map(|(name, markdown)| tests_of_page(&name, &markdown)),
    case!(links_lead_to_files),
    case!(a_wrong_rust_block_fails),
    case!(a_wrong_shell_block_fails).needs([Need::Git]),
    case!(a_wrong_label_fails),
];

fn pages() -> impl Iterator<Item = (String, String)> {
    let readme = fs::read_to_string(paths::workspace().join("README.md"));
    let docs = golden::read_folder(&paths::workspace().join("docs")).into_iter();
    let docs = docs.filter(|(name, _)| name.ends_with(".md"));
    docs.chain(readme.map(|text| ("README.md".into(), text)))
}

fn tests_of_page(page: &str, markdown: &str) -> Vec<Test> {
    let samples = match page::samples(markdown) {
        Ok(samples) => samples,
        Err(fault) => return vec![Test::new(page, move || panic!("{fault}"))],
    };
    let test = |name: String, sample: &Sample, goal| {
        let sample = sample.clone();
        Test::new(name, move || run::run(&sample, goal).unwrap_or_else(|fault| panic!("{fault}")))
    };
    let mut tests = Vec::new();
    for sample in &samples {
        let name = format!("{page}:{}", sample.line);
        let mut needs = if sample.goal == Goal::Runs { sample.needs.clone() } else { Vec::new() };
        if sample.language == Language::Shell {
            needs.push(Need::Git);
        } else if needs.iter().any(|need| need.is_gpu()) {
            tests.push(test(format!("{name}::compiles"), sample, Goal::Compiles));
        }
        tests.push(test(name, sample, sample.goal).needs(needs));
    }
    tests
}

fn links_lead_to_files() {
    let mut checked = 0;
    for (page, markdown) in pages() {
        let folder = paths::workspace().join(if page == "README.md" { "" } else { "docs" });
        for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
            if let Event::Start(Tag::Link { dest_url, .. }) = event
                && !dest_url.contains("://")
            {
                let file = dest_url.split('#').next().unwrap_or_default();
                assert!(folder.join(file).exists(), "{page} links to {dest_url}");
                checked += 1;
            }
        }
    }
    assert!(checked > 13, "the README alone has more");
}

fn run_page(markdown: &str) -> Result<(), String> {
    page::samples(markdown)?.iter().try_for_each(|sample| run::run(sample, sample.goal))
}

fn a_wrong_rust_block_fails() {
    let page = |more: &str| run_page(&format!("```rust\nlet n = 1;\n```\n{more}"));
    let prints = "```rust,continued\nprintln!(\"n is {n}.\");\n```\n```text,output\n";
    page(&format!("{prints}n … 1.\n```")).unwrap();
    assert!(page(&format!("{prints}n … 2.\n```")).unwrap_err().contains("the page shows"));
    assert!(page("```rust\nlet _ = n;\n```").unwrap_err().contains("E0425"));
    assert!(page("```rust\npanic!(\"at run time\");\n```").unwrap_err().contains("panicked"));
    assert_eq!(page("```rust,continued,compile_fail\nlet _ = n;\n```").unwrap_err(), "it compiles");
}

fn a_wrong_shell_block_fails() {
    run_page("```text,file=a/b\nword\n```\n```sh\ngrep word a/b\ntest -f Cargo.toml\n```").unwrap();
    let error = run_page("```sh\ncargo xtask test --no-such-flag\ntrue\n```").unwrap_err();
    assert!(error.contains("unexpected argument"), "{error}");
}

fn a_wrong_label_fails() {
    for label in ["", "bash", "rust,ignore", "sh,no_run", "sh,tested-by=nobody", "toml,file=a"] {
        assert!(page::samples(&format!("```{label}\n```")).is_err(), "{label}");
    }
}
