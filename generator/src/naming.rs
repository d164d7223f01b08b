//! `--module` and `--library`: what a header cannot say of itself.

use crate::Unit;
use khronogen_registry::{BUILT_IN, Diagnostic, Result, overrides::is_identifier};

#[derive(Debug, Clone, Default)]
pub(crate) struct Naming {
    pub module: Option<String>,
    pub libraries: Vec<String>,
}

impl Naming {
    /// They are for the only unit, or else the only one that is not built in.
    pub fn apply(&self, units: &mut [Unit]) -> Result<()> {
        if self.module.is_none() && self.libraries.is_empty() {
            return Ok(());
        }
        let is_alone = units.len() == 1;
        let is_meant =
            |unit: &&mut Unit| is_alone || BUILT_IN.iter().all(|it| it.name != unit.name);
        let [unit] = &mut Vec::from_iter(units.iter_mut().filter(is_meant))[..] else {
            return Err(Diagnostic::error("`--module` and `--library` are for one spec, and there are several")
                .help("give each an overrides file with `unit`, and `module` and `libraries` under `[api]`"));
        };
        let api = unit.overrides.api.get_or_insert_default();
        if let Some(module) = &self.module {
            if !is_identifier(module) {
                return Err(Diagnostic::error(format!(
                    "`{}` cannot be a module's name",
                    module.escape_debug()
                )));
            }
            (unit.name, api.module) = (module.clone(), None);
        }
        if self.libraries.iter().any(String::is_empty) {
            return Err(Diagnostic::error("`--library` needs a name"));
        }
        if !self.libraries.is_empty() {
            let systems =
                [("windows", "", ".dll"), ("macos", "lib", ".dylib"), ("other", "lib", ".so")];
            let names = |(system, start, end): (&str, &str, &str)| {
                let file = |name: &String| match name.contains(['.', '/', '\\']) {
                    true => name.clone(),
                    false => format!("{start}{name}{end}"),
                };
                (system.to_owned(), self.libraries.iter().map(file).collect())
            };
            api.libraries = systems.map(names).into();
            api.install = "Install it, or add its folder to the library path.".into();
        }
        Ok(())
    }
}
