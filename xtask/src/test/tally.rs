//! Adding up what `cargo test` prints.

use std::fmt;

/// The totals of all test binaries.
#[derive(Debug, Default)]
pub struct Tally {
    passed: u64,
    failed: u64,
    skipped: u64,
}

impl Tally {
    /// Counts a line such as `test result: ok. 9 passed; 0 failed; 1 ignored; …`.
    pub fn read(&mut self, line: &str) {
        let Some((_, counts)) = line.strip_prefix("test result: ").and_then(|l| l.split_once(". "))
        else {
            return;
        };
        for (number, kind) in counts.split("; ").filter_map(|count| count.split_once(' ')) {
            match (number.parse::<u64>(), kind) {
                (Ok(number), "passed") => self.passed += number,
                (Ok(number), "failed") => self.failed += number,
                (Ok(number), "ignored") => self.skipped += number,
                _ => {}
            }
        }
    }

    /// A build error or a crash prints no result, and counts as a failure.
    pub fn finish(&mut self, has_cargo_succeeded: bool) {
        self.failed = self.failed.max(u64::from(!has_cargo_succeeded));
    }

    /// Whether anything failed.
    pub fn has_failed(&self) -> bool {
        self.failed > 0
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} passed, {} failed, {} skipped", self.passed, self.failed, self.skipped)
    }
}

#[cfg(test)]
mod tests {
    use super::Tally;

    #[test]
    fn adds_up_results() {
        let mut tally = Tally::default();
        tally.read("test result: ok. 9 passed; 0 failed; 2 ignored; 0 measured; 4 filtered out");
        tally.read("  | test result: ok. 100 passed; 0 failed; 0 ignored");
        tally.read("test result: FAILED. 1 passed; 3 failed; 1 ignored; finished in 0.25s");
        tally.finish(false);
        assert_eq!(tally.to_string(), "10 passed, 3 failed, 3 skipped");
    }

    #[test]
    fn a_crash_is_a_failure() {
        let mut tally = Tally::default();
        tally.finish(false);
        assert_eq!(tally.to_string(), "0 passed, 1 failed, 0 skipped");
    }
}
