//! Programs that must not compile, each beside the nearest one that must.

use crate::{compile, process};
use std::fmt::Write;

/// Each case is the body of a function with these `parameters`, and the compiler's code for what is
/// wrong with it. It has `«wrong|right»` where the two programs differ.
pub fn assert_refused(prelude: &str, parameters: &str, cases: &[(&str, &str)]) {
    let out = tempfile::tempdir().expect("a temporary folder");
    let check = |side: usize| {
        let mut source = prelude.to_owned();
        for (index, (case, _)) in cases.iter().enumerate() {
            let (before, rest) = case.split_once('«').expect("a choice");
            let (sides, after) = rest.split_once('»').expect("its end");
            let chosen = sides.split('|').nth(side).expect("two sides");
            let _ = writeln!(source, "fn case_{index}({parameters}) {{ {before}{chosen}{after} }}");
        }
        compile::write_files(out.path(), [("cases.rs", source)]);
        let mut rustc = compile::rustc_with_workspace(&out.path().join("cases.rs"), out.path());
        process::attempt(rustc.args([
            "--crate-type=lib",
            "--emit=metadata",
            "--error-format=short",
        ]))
    };
    check(1).unwrap_or_else(|errors| panic!("{errors}"));
    let errors = check(0).expect_err("none is refused");
    for (line, (case, code)) in (prelude.lines().count() + 1..).zip(cases) {
        let is_it =
            |error: &str| error.contains(&format!("cases.rs:{line}:")) && error.contains(code);
        assert!(errors.lines().any(is_it), "no {code} for {case}\n{errors}");
    }
}
