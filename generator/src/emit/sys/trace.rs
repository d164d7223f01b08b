//! What the feature `trace` adds: a description of each command, and callers that tell of their calls.

use super::Printer;
use crate::emit::code::Code;
use crate::plan::primitive_names;
use crate::plan::trace::{Item, Names, Notation, Shown};
use std::fmt::Write;

const PRELUDE: &str =
    "use super::super::super::support::trace::{call::Callee, line::Place, totals::Tally};
use super::super::super::support::trace::signature::{Count::*, Form::*, Shown::*, *};
use super::{Command, Commands};
use ::core::{ffi::*, mem::ManuallyDrop, ptr::read};

pub(super) use super::super::super::support::trace::{errors::KeptErrors, settings::is_quiet};";

impl Printer<'_> {
    pub(super) fn trace(self) -> String {
        let (trace, mut code) = (&self.sys.trace, Code::new(PRELUDE));
        let slot = |name: &str| format!("Command::{name} as usize");
        let (query, address) = match trace.error_query {
            None => ("None".to_owned(), "::core::ptr::null()".to_owned()),
            Some((name, barring)) => {
                let barring = barring
                    .map_or("None".into(), |it| format!("Some([{}])", it.map(slot).join(", ")));
                (
                    format!("Some(ErrorQuery {{ slot: {}, not_between: {barring} }})", slot(name)),
                    format!("table.address(Command::{name})"),
                )
            }
        };
        code.printed(
            "",
            "static TALLIES: [Tally; Command::COUNT] = [const { Tally::new() }; Command::COUNT];",
        );
        code.printed("", &format!("static API: Api = Api {{\n    commands: SIGNATURES,\n    tallies: &TALLIES,\n    values: VALUES,\n    error_query: {query},\n    listing: ::std::sync::Once::new(),\n}};"));
        code.printed("", &format!("fn callee(table: &Commands, command: Command) -> Callee<'_> {{\n    let error_query = {address};\n    Callee {{ api: &API, slot: command as usize, errors: &table.errors, error_query }}\n}}"));
        self.arities().into_iter().for_each(|arity| caller(arity, &mut code));

        let signatures = trace.commands.iter().map(|command| {
            let mut row = format!("Signature({:?}, &[", command.name);
            for (index, (name, it)) in command.params.iter().enumerate() {
                let _ =
                    write!(row, "{}({name:?}, {})", if index == 0 { "" } else { ", " }, shown(*it));
            }
            row + "], " + &shown(command.result) + ")"
        });
        code.array("By slot.", "SIGNATURES: &[Signature]", signatures);
        let values = trace.names.iter().filter(|it| trace.mixes_groups && !it.1.is_flags);
        code.array(
            "Where a constant is looked for that its own group lacks.",
            "VALUES: &[&Names]",
            values.map(|it| format!("&OF_{}", it.0)),
        );
        let mut text = code.finish();
        for (group, Names { is_flags, fields, members }) in &trace.names {
            let _ = writeln!(
                text,
                "\nstatic OF_{group}: Names = Names {{ is_flags: {is_flags}, fields: &{fields:?}, members: &["
            );
            for (value, name) in members {
                let _ = writeln!(text, "    ({value}, \"{name}\"),");
            }
            text += "] };\n";
        }
        text
    }
}

fn caller(arity: usize, code: &mut Code) {
    let each = |part: fn(usize) -> String| String::from_iter((0..arity).map(part));
    let (types, params) = (each(|it| format!("A{it}, ")), each(|it| format!(", a{it}: A{it}")));
    let (places, arguments) =
        (each(|it| format!("Place::of(&all.{it}), ")), each(|it| format!("read(&all.{it}), ")));
    let [listed, places, arguments] =
        [&types, &places, &arguments].map(|it| it.trim_end_matches(", "));
    let all = each(|it| format!("a{it}, "));
    let kept = if arity == 0 {
        String::new()
    } else {
        format!("\n    let all = ManuallyDrop::new(({}));", all.trim_end())
    };
    code.printed(
        "# Safety\nAs for the table's method of this name.",
        &format!(
            "#[cold]
#[inline(never)]
pub(super) unsafe fn call{arity}<{types}R>(table: &Commands, command: Command{params}) -> R {{{kept}
    // SAFETY: the caller's promise. The call gets the arguments, and the trace only their bytes.
    unsafe {{
        let function = table.function::<unsafe extern \"system\" fn({listed}) -> R>(command);
        let places = [{places}];
        let watched = callee(table, command).watch(&places);
        let mut result = function({arguments});
        if let Some(watched) = watched {{
            watched.finish(&mut result);
        }}
        result
    }}
}}"
        ),
    );
}

fn shown(shown: Shown) -> String {
    let item = |Item(form, size)| {
        format!("Item({}, size_of::<{}>())", notation(form), primitive_names(size).1)
    };
    match shown {
        Shown::Unseen => "Unseen".to_owned(),
        Shown::Is(it) => format!("Is({})", notation(it)),
        Shown::Status(it) => format!("Status({})", notation(it)),
        Shown::Text(length) => format!("Text({length:?})"),
        Shown::Texts(count, None) => format!("Texts({count}, None)"),
        Shown::Texts(count, Some((index, it))) => {
            format!("Texts({count}, Some(({index}, {})))", item(it))
        }
        Shown::Reads(it, extent) => format!("Reads({}, {extent:?})", item(it)),
        Shown::Writes(it, extent) => format!("Writes({}, {extent:?})", item(it)),
        Shown::Reports(it) => format!("Reports({})", item(it)),
    }
}

fn notation(notation: Notation) -> String {
    match notation {
        Notation::Integer { is_signed, group } => {
            let integer = if is_signed { "Int" } else { "Uint" };
            group.map_or(integer.to_owned(), |group| format!("Named{integer}(&OF_{group})"))
        }
        Notation::Float => "Float".to_owned(),
        Notation::Address => "Address".to_owned(),
    }
}
