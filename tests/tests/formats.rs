//! What users stored with a release still opens, whole.

use khronogen::{Layers, Unit, generate};
use khronogen_registry::{Overrides, Source, Spec, Unmatched, snapshot};
use khronogen_tests::{compile, paths};

#[test]
fn snapshots_of_format_1() {
    for name in ["compute", "graphics", "pumpGL"] {
        let source = Source::read(&paths::fixture(&format!("format-1/{name}.jsonl"))).unwrap();
        let registry = Spec::parse(&source).unwrap().registry;
        assert!(snapshot::write(&registry).lines().eq(source.text.lines()), "{name}");
    }
}

#[test]
fn overrides_of_format_1() {
    for name in ["opencl", "cuda", "gl", "egl"] {
        let source = Source::read(&paths::fixture(&format!("format-1/{name}.toml"))).unwrap();
        let overrides = Overrides::parse(&source, Unmatched::Report).unwrap();
        let table: toml::Table = source.text.parse().unwrap();
        let lines = |section: &str| {
            table.get(section).and_then(|it| it.as_table()).map_or(0, |it| it.len())
        };
        assert_eq!(overrides.params.entries().len(), lines("params"));
        assert_eq!(overrides.names.entries().len(), lines("names"));

        let mut unit = Unit { users_overrides: vec![source], ..Unit::built_in(name).unwrap() };
        unit.selection.extensions = Some(Vec::new());
        let (bindings, folder) =
            (generate(&[unit], Layers::Typed).unwrap(), tempfile::tempdir().unwrap());
        compile::write_files(folder.path(), bindings.source_files());
        compile::check(&folder.path().join("lib.rs"), &[name]).unwrap_or_else(|it| panic!("{it}"));
    }
}
