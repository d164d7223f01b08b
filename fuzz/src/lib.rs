//! What must hold of any input.

use khronogen_registry::{Source, Spec, snapshot};

/// `text` gives an error that can be printed, or a registry that survives a snapshot.
pub fn read(text: &str) {
    match Spec::parse(&Source::new("input", text)) {
        Err(error) => assert!(error.to_string().starts_with("error")),
        Ok(spec) => {
            assert!(spec.warnings.iter().all(|it| it.to_string().starts_with("warning")));
            let written = snapshot::write(&spec.registry);
            let again = Spec::parse(&Source::new("snapshot", written)).unwrap();
            assert_eq!(again.registry, spec.registry);
        }
    }
}
