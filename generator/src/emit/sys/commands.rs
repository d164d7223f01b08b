//! A method of the table for each command.

use super::Printer;
use crate::emit::code::{Code, indented, parenthesized, word};
use crate::emit::rust_type::cfg_line;
use crate::plan::Underscorer;
use khronogen_registry::ir::{Command, Condition};

impl Printer<'_> {
    pub(super) fn commands(self, commands: &[&Command]) -> String {
        let table = |command: &Command| self.sys.table_of(&command.name).map_or("", |it| it.name);
        let mut commands = commands.to_vec();
        commands.sort_by_cached_key(|it| table(it));
        let tables = Vec::from_iter(commands.chunk_by(|a, b| table(a) == table(b)));
        let names =
            String::from_iter(tables.iter().map(|it| format!("{}Commands, ", table(it[0]))));
        let mut code = Code::new(&format!("use super::super::{{Command, {names}types::*}};"));
        for commands in tables {
            code.implement_printed(&format!("impl {}Commands", table(commands[0])), |code| {
                commands.iter().for_each(|command| self.command(command, code))
            });
        }
        code.finish()
    }

    fn command(self, command: &Command, code: &mut Code) {
        let (name, params) = (word(&command.name), &command.signature.params);
        let mut names = param_names(params.iter().map(|param| &*param.name));
        let typed = names
            .iter()
            .zip(params)
            .map(|(name, it)| format!("{name}: {}", self.speller.text(&it.ty)));
        let typed = Vec::from_iter(["&self".to_owned()].into_iter().chain(typed));
        let head = parenthesized(
            1,
            &format!("pub unsafe fn {name}"),
            &typed,
            &(self.speller.arrow(&command.signature) + " {"),
        );
        names.insert(0, format!("Command::{name}"));
        let call = format!(
            "self.{}call{}",
            if self.sys.tables.is_empty() { "" } else { "0." },
            params.len()
        );
        let body = match parenthesized(2, &format!("unsafe {{ {call}"), &names, " }") {
            line if !line.contains('\n') => line,
            _ => format!("unsafe {{\n{}}}", indented(&parenthesized(3, &call, &names, ""))),
        };
        let attributes = cfg_line(command.condition.map(Condition::predicate).as_deref())
            + &self.docs.deprecated_line(command.deprecated.as_ref());
        code.printed(
            &(self.docs.command(command)
                + &self.docs.typed_form(&command.name)
                + "# Safety\nAs in C."),
            &format!(
                "{attributes}#[inline]\n{head}\n    // SAFETY: this is its C signature.\n{}}}",
                indented(&body)
            ),
        );
    }
}

/// C's own names, unless Rust would read one as a pattern.
pub(super) fn param_names<'n>(c_names: impl Iterator<Item = &'n str> + Clone) -> Vec<String> {
    const PATTERNS: &[&str] = &["None", "Some", "Ok", "Err", "Commands", "Unaligned"];
    let mut names = Underscorer::new(c_names.clone());
    c_names.map(|name| word(&names.keep(name, PATTERNS)).into_owned()).collect()
}
