//! A registry's elements as they stand in the file, before any of their C is read.

use super::cursor::{Cursor, Element, Text};
use crate::c::{Error, Result, Span};
use crate::ir::{Facts, Handle};
use crate::limits;

/// OpenCL 2.2-11 has this where it means `cl_uchar`, and the right definition too.
const MISPRINT: [&str; 3] = ["typedef", "uint8_t", "cl_half"];

#[derive(Default)]
pub struct Document<'a> {
    /// The C of each `<type>` that has some.
    pub definitions: Vec<Span>,
    /// The same for those that hold in one API alone, as older registries have them.
    pub api_definitions: Vec<Span>,
    /// Each `<type>` that is only a name.
    pub foreign: Vec<Text<'a>>,
    /// Each struct's name, with the facts of its members.
    pub members: Vec<(&'a str, Vec<Facts>)>,
    pub handles: Vec<(String, Handle)>,
    pub blocks: Vec<Block<'a>>,
    pub enumerants: Vec<Enumerant<'a>>,
    /// Each group of `<groups>`, as older registries have it, with one of its members.
    pub memberships: Vec<(Text<'a>, Text<'a>)>,
    pub commands: Vec<Command<'a>>,
    pub providers: Vec<Provider<'a>>,
}

pub struct Block<'a> {
    pub name: Text<'a>,
    pub is_bitmask: bool,
}

pub struct Enumerant<'a> {
    pub name: Text<'a>,
    pub value: Value<'a>,
    /// `u` or `ull`.
    pub suffix: Option<Text<'a>>,
    pub groups: Option<Text<'a>>,
    pub api: Option<Text<'a>>,
    /// Its place in [`Document::blocks`].
    pub block: Option<usize>,
}

pub enum Value<'a> {
    /// A bare number, whose type no target changes.
    Literal(Text<'a>),
    Bit(Text<'a>),
    Expression(Span),
}

pub struct Command<'a> {
    pub proto: Part,
    pub params: Vec<Part>,
    pub successes: Vec<String>,
    pub alias: Option<Text<'a>>,
    /// The macros that stand around its declaration in C, which tell of deprecation.
    pub affixes: [Option<Text<'a>>; 2],
}

/// A `<proto>` or a `<param>`.
pub struct Part {
    pub code: Span,
    pub facts: Facts,
}

pub struct Provider<'a> {
    /// A `<feature>` or an `<extension>`, for its attributes.
    pub element: Element<'a>,
    pub lists: Vec<List<'a>>,
}

/// A `<require>` or a `<remove>`.
pub struct List<'a> {
    pub removes: bool,
    pub api: Option<&'a str>,
    pub profile: Option<&'a str>,
    pub comment: &'a str,
    pub names: Vec<(NameKind, Text<'a>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NameKind {
    Type,
    Enum,
    Command,
}

pub fn parse<'a>(cursor: &mut Cursor<'a>) -> Result<Document<'a>> {
    let empty = || Error::new(Span::default(), "this XML has no elements");
    let root = cursor.top_level()?.ok_or_else(empty)?;
    if root.name != "registry" {
        let message = format!("this is not a Khronos registry: its root is `<{}>`", root.name);
        return Err(Error::new(root.span, message));
    }
    let mut parser = Parser { cursor, document: Document::default() };
    parser.registry(&root)?;
    match parser.cursor.top_level()? {
        Some(extra) => Err(Error::new(extra.span, "this element stands after `</registry>`")),
        None => Ok(parser.document),
    }
}

fn other_schema(span: Span) -> Error {
    Error::new(span, "this registry has Vulkan's schema, which khronogen does not read")
        .help("it reads registries in the manner of cl.xml, gl.xml and egl.xml")
}

struct Parser<'c, 'a> {
    cursor: &'c mut Cursor<'a>,
    document: Document<'a>,
}

impl<'a> Parser<'_, 'a> {
    fn registry(&mut self, root: &Element<'a>) -> Result<()> {
        while let Some(child) = self.cursor.child(root)? {
            match child.name {
                "types" => self.each(&child, "type", Self::type_definition)?,
                "groups" => self.each(&child, "group", Self::group)?,
                "enums" => self.enums(&child)?,
                "commands" => self.each(&child, "command", Self::command)?,
                "feature" => self.provider(&child)?,
                "extensions" => self.each(&child, "extension", Self::provider)?,
                "kinds" => self.cursor.skip(&child)?,
                "platforms" | "tags" | "vendorids" => return Err(other_schema(child.span)),
                other => {
                    let message = format!("`<{other}>` is not understood, and is left out");
                    self.cursor.warnings.add(child.span, message);
                    self.cursor.skip(&child)?;
                }
            }
        }
        Ok(())
    }

    /// Reads the children of `parent`, which must all be called `name`.
    fn each(
        &mut self,
        parent: &Element<'a>,
        name: &'static str,
        mut read: impl FnMut(&mut Self, &Element<'a>) -> Result<()>,
    ) -> Result<()> {
        while let Some(child) = self.cursor.child(parent)? {
            if child.name != name {
                return Err(child.misplaced(parent, &[name]));
            }
            read(self, &child)?;
        }
        Ok(())
    }

    fn type_definition(&mut self, element: &Element<'a>) -> Result<()> {
        let [name, category, api, parent] =
            self.cursor.attributes(element, ["name", "category", "api", "parent"])?;
        self.cursor.members.clear();
        let mut start = self.cursor.code.start(element.span);
        match category {
            Some(Text { text: "bitmask" | "enum" | "funcpointer", span }) => {
                return Err(other_schema(span));
            }
            Some(keyword @ Text { text: "struct" | "union", .. }) if name.is_some() => {
                let name = element.require(name, "name")?;
                name.identifier()?;
                self.cursor.code.push(&format!("typedef {} {{", keyword.text), element.span);
                let body = self.cursor.code.start(element.span);
                if self.cursor.gather(element, 0)? {
                    self.document.members.push((name.text, self.cursor.members.split_off(0)));
                    self.cursor.code.push("}", element.span);
                    self.cursor.code.push(name.text, name.span);
                    self.cursor.code.push(";", element.span);
                } else {
                    start = body;
                }
            }
            _ => drop(self.cursor.gather(element, 0)?),
        }
        let code = self.cursor.code.since(start);
        let words = self.cursor.code.get(code).split_ascii_whitespace();
        // A macro defines it, whose name tells its kind.
        if category.is_some_and(|category| category.text == "handle")
            && let Some((definer, name)) = self.cursor.code.get(code).split_once('(')
        {
            let parent = parent.map(Text::identifier).transpose()?.map(String::from);
            let handle = Handle { is_dispatchable: !definer.contains("NON_DISPATCHABLE"), parent };
            self.document.handles.push((name.replace(')', "").trim().to_owned(), handle));
        }
        if words.clone().next().is_none() {
            self.document.foreign.push(element.require(name, "name")?);
        } else if words.take(MISPRINT.len()).eq(MISPRINT) {
            let message = "this is a misprint, since `cl_half` has 16 bits, and is left out";
            self.cursor.warnings.add(element.span, message);
        } else if api.is_some() {
            self.document.api_definitions.push(code);
        } else {
            self.document.definitions.push(code);
        }
        Ok(())
    }

    fn group(&mut self, element: &Element<'a>) -> Result<()> {
        let group = self.name_of(element)?;
        self.each(element, "enum", |parser, member| {
            let name = parser.name_of(member)?;
            parser.document.memberships.push((group, name));
            parser.cursor.skip(member)
        })
    }

    fn name_of(&self, element: &Element<'a>) -> Result<Text<'a>> {
        let [name] = self.cursor.attributes(element, ["name"])?;
        element.require(name, "name")
    }

    fn enums(&mut self, element: &Element<'a>) -> Result<()> {
        let [name, group, ty] = self.cursor.attributes(element, ["name", "group", "type"])?;
        let block = name.or(group).map(|name| {
            let is_bitmask = ty.is_some_and(|ty| ty.text == "bitmask");
            self.document.blocks.push(Block { name, is_bitmask });
            self.document.blocks.len() - 1
        });
        while let Some(child) = self.cursor.child(element)? {
            match child.name {
                "enum" => {
                    let (name, is_defined) = self.enumerant(&child, block)?;
                    if !is_defined {
                        let message = format!("`{}` has no `value` and no `bitpos`", name.text);
                        return Err(Error::new(name.span, message));
                    }
                }
                "unused" => {}
                _ => return Err(child.misplaced(element, &["enum", "unused"])),
            }
            self.cursor.skip(&child)?;
        }
        Ok(())
    }

    /// Reads an `<enum>`, and returns its name and whether it gives that a value.
    fn enumerant(
        &mut self,
        element: &Element<'a>,
        block: Option<usize>,
    ) -> Result<(Text<'a>, bool)> {
        let keys = ["name", "value", "group", "bitpos", "alias", "type", "api"];
        let [name, value, groups, bitpos, alias, suffix, api] =
            self.cursor.attributes(element, keys)?;
        let name = element.require(name, "name")?;
        let value = match (value, bitpos, alias) {
            (Some(_), Some(bitpos), _) => {
                return Err(Error::new(bitpos.span, "`bitpos` cannot stand beside `value`"));
            }
            (None, Some(bitpos), _) => Value::Bit(bitpos),
            (Some(value), ..) if is_literal(value.text) => Value::Literal(value),
            (Some(value), ..) | (.., Some(value)) => {
                let start = self.cursor.code.start(value.span);
                self.cursor.code.push(value.text, value.span);
                Value::Expression(self.cursor.code.since(start))
            }
            (None, None, None) => return Ok((name, false)),
        };
        if name.text.starts_with("Reserved ") {
            let message = "this is a note that stands in place of a name, and is left out";
            self.cursor.warnings.add(name.span, message);
            return Ok((name, true));
        }
        name.identifier()?;
        self.document.enumerants.push(Enumerant { name, value, suffix, groups, api, block });
        Ok((name, true))
    }

    fn command(&mut self, element: &Element<'a>) -> Result<()> {
        let [suffix, prefix, codes] =
            self.cursor.attributes(element, ["suffix", "prefix", "successcodes"])?;
        let code = |codes: Text<'a>| codes.text.split(',').map(move |text| Text { text, ..codes });
        let successes = codes.into_iter().flat_map(code).map(|code| Ok(code.identifier()?.into()));
        let (successes, affixes) = (successes.collect::<Result<_>>()?, [suffix, prefix]);
        let (mut proto, mut params, mut alias) = (None, Vec::new(), None);
        while let Some(child) = self.cursor.child(element)? {
            match child.name {
                "proto" if proto.is_none() => proto = Some(self.part(&child)?),
                "param" => params.push(self.part(&child)?),
                "alias" => {
                    alias = Some(self.name_of(&child)?);
                    self.cursor.skip(&child)?;
                }
                "glx" | "vecequiv" => self.cursor.skip(&child)?,
                "proto" => return Err(Error::new(child.span, "this command has two `<proto>`s")),
                _ => return Err(child.misplaced(element, &["proto", "param", "alias"])),
            }
        }
        let proto =
            proto.ok_or_else(|| Error::new(element.span, "this command has no `<proto>`"))?;
        self.document.commands.push(Command { proto, params, successes, alias, affixes });
        Ok(())
    }

    fn part(&mut self, element: &Element<'a>) -> Result<Part> {
        Ok(Part { facts: self.cursor.facts(element)?, code: self.cursor.snippet(element)? })
    }

    fn provider(&mut self, element: &Element<'a>) -> Result<()> {
        let mut lists = Vec::new();
        while let Some(child) = self.cursor.child(element)? {
            match child.name {
                "require" | "remove" => self.list(&child, [None; 2], &mut lists, 0)?,
                _ => return Err(child.misplaced(element, &["require", "remove"])),
            }
        }
        self.document.providers.push(Provider { element: *element, lists });
        Ok(())
    }

    /// Adds `element` to `lists`. One that is nested inherits the API and profile in `outer`.
    fn list(
        &mut self,
        element: &Element<'a>,
        outer: [Option<&'a str>; 2],
        lists: &mut Vec<List<'a>>,
        depth: usize,
    ) -> Result<()> {
        if depth >= limits::NESTING {
            return Err(Error::too_deep(element.span, "elements"));
        }
        let [api, profile, comment] =
            self.cursor.attributes(element, ["api", "profile", "comment"])?;
        let api = api.map(Text::identifier).transpose()?.or(outer[0]);
        let profile = profile.map(Text::identifier).transpose()?.or(outer[1]);
        let mut names = Vec::new();
        while let Some(child) = self.cursor.child(element)? {
            names.push(match child.name {
                "type" => (NameKind::Type, self.name_of(&child)?),
                "enum" => (NameKind::Enum, self.enumerant(&child, None)?.0),
                "command" => (NameKind::Command, self.name_of(&child)?),
                name if name == element.name => {
                    self.list(&child, [api, profile], lists, depth + 1)?;
                    continue;
                }
                _ => return Err(child.misplaced(element, &["type", "enum", "command"])),
            });
            self.cursor.skip(&child)?;
        }
        let comment = comment.map_or("", |comment| comment.text);
        lists.push(List { removes: element.name == "remove", api, profile, comment, names });
        Ok(())
    }
}

fn is_literal(text: &str) -> bool {
    let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |digits| (digits, 16));
    !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix))
}
