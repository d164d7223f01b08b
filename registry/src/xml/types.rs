//! The `<type>` elements of a registry, before any of their C is read.

use super::cursor::{Element, Text};
use super::document::Parser;
use crate::c::{Result, Span};
use crate::ir::{Facts, Handle};

/// OpenCL 2.2-11 has this where it means `cl_uchar`, and the right definition too.
const MISPRINT: [&str; 3] = ["typedef", "uint8_t", "cl_half"];

#[derive(Default)]
pub struct Types<'a> {
    /// Each that has C, but for the records.
    pub definitions: Vec<Definition>,
    pub records: Vec<Record<'a>>,
    /// Each that is only a name.
    pub foreign: Vec<Text<'a>>,
    pub enums: Vec<Text<'a>>,
    /// Each type of flags, with the enum of its bits.
    pub flags: Vec<(&'a str, Option<&'a str>)>,
    pub handles: Vec<(String, Handle)>,
    /// Those that stand for an `#include`, or for macros that C may never define.
    pub directives: Vec<&'a str>,
}

pub struct Definition {
    pub code: Span,
    pub apis: Apis,
}

/// Which APIs a definition is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Apis {
    All,
    /// Some, the lens's among them.
    Lens,
    Others,
}

/// A struct or union that is made of `<member>`s.
pub struct Record<'a> {
    pub name: Text<'a>,
    pub definition: Definition,
    pub members: Vec<Facts>,
    pub extends: Vec<String>,
    pub is_returned: bool,
}

impl<'a> Parser<'_, 'a> {
    pub(super) fn type_definition(&mut self, element: &Element<'a>) -> Result<()> {
        let keys = ["name", "category", "api", "alias", "requires", "bitvalues"];
        let [name, category, apis, alias, requires, bits] =
            self.cursor.attributes(element, keys)?;
        let apis = match apis.map(|apis| self.cursor.is_in_lens(apis)).transpose()? {
            None => Apis::All,
            Some(true) => Apis::Lens,
            Some(false) => Apis::Others,
        };
        self.cursor.members.clear();
        self.cursor.name = None;
        let mut start = self.cursor.code.start(element.span);
        let category = category.map_or("", |it| it.text);
        match (category, name, alias) {
            (.., Some(alias)) => {
                self.cursor.code.push("typedef", element.span);
                for part in [alias, element.require(name, "name")?] {
                    self.cursor.code.start(part.span);
                    self.cursor.code.push(part.identifier()?, part.span);
                }
                self.cursor.skip(element)?;
            }
            ("struct" | "union", Some(name), _) => {
                name.identifier()?;
                self.cursor.code.push(&format!("typedef {category} {{"), element.span);
                let body = self.cursor.code.start(element.span);
                if self.cursor.gather(element, 0)? {
                    return self.end_record(element, name, start, apis);
                }
                start = body;
            }
            _ => drop(self.cursor.gather(element, 0)?),
        }
        let code = self.cursor.code.since(start);
        match category {
            _ if alias.is_some() => {}
            "handle" => self.handle(element, code)?,
            "bitmask" => {
                let name = self.cursor.take_name().or(name.map(|it| it.text));
                self.document
                    .types
                    .flags
                    .extend(name.map(|it| (it, bits.or(requires).map(|it| it.text))));
            }
            "include" | "define" => {
                let name = name.map(|it| it.text).or_else(|| self.cursor.take_name());
                self.document.types.directives.extend(name);
            }
            _ => {}
        }
        let (types, words) =
            (&mut self.document.types, self.cursor.code.get(code).split_ascii_whitespace());
        match (words.clone().next(), category) {
            (None, "include") => {}
            (None, "enum") => {
                let name = element.require(name, "name")?;
                name.identifier()?;
                types.enums.push(name);
            }
            (None, _) => types.foreign.push(element.require(name, "name")?),
            _ if words.take(MISPRINT.len()).eq(MISPRINT) => {
                let message = "this is a misprint, since `cl_half` has 16 bits, and is left out";
                self.cursor.warnings.add(element.span, message);
            }
            _ => types.definitions.push(Definition { code, apis }),
        }
        Ok(())
    }

    fn end_record(
        &mut self,
        element: &Element<'a>,
        name: Text<'a>,
        start: usize,
        apis: Apis,
    ) -> Result<()> {
        self.cursor.code.push("}", element.span);
        self.cursor.code.push(name.text, name.span);
        self.cursor.code.push(";", element.span);
        let [extends, returned] =
            self.cursor.attributes(element, ["structextends", "returnedonly"])?;
        let is_returned = returned.is_some_and(|it| it.text == "true");
        let extends = extends.into_iter().flat_map(|names| names.split(','));
        let extends = extends.map(|it| it.identifier().map(String::from)).collect::<Result<_>>()?;
        let definition = Definition { code: self.cursor.code.since(start), apis };
        let members = std::mem::take(&mut self.cursor.members);
        self.document.types.records.push(Record {
            name,
            definition,
            members,
            extends,
            is_returned,
        });
        Ok(())
    }

    /// A macro defines it, whose name tells its kind.
    fn handle(&mut self, element: &Element<'a>, code: Span) -> Result<()> {
        let Some((definer, name)) = self.cursor.code.get(code).split_once('(') else {
            return Ok(());
        };
        let names = self.cursor.attributes(element, ["parent", "objtypeenum"])?;
        // Older registries list all that it is made from.
        let [parent, object_type] = names.map(|names| {
            let first = names.and_then(|names| names.split(',').next());
            first.map(|it| it.identifier().map(String::from)).transpose()
        });
        let is_dispatchable = !definer.contains("NON_DISPATCHABLE");
        let handle = Handle { is_dispatchable, parent: parent?, object_type: object_type? };
        self.document.types.handles.push((name.replace(')', "").trim().to_owned(), handle));
        Ok(())
    }
}
