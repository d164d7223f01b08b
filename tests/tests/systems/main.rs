//! Programs for other systems, run here. docs/platforms.md has the outcome.

mod linux;
mod windows;

khronogen_tests::suite![linux::tests(), windows::tests()];
