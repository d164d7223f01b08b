//! A registry's elements as they stand in the file, before any of their C is read.

use super::cursor::{Cursor, Element, Text};
use super::{depends, types::Types};
use crate::c::{Error, Result, Span};
use crate::ir::{Facts, Format};
use crate::{Set, limits};

/// What an extension's number and an `offset` are counted from, and in steps of.
const FIRST_OF_EXTENSIONS: i128 = 1_000_000_000;
const PER_EXTENSION: i128 = 1000;

#[derive(Default)]
pub struct Document<'a> {
    pub types: Types<'a>,
    pub blocks: Vec<Block<'a>>,
    pub enumerants: Vec<Enumerant<'a>>,
    /// Each group of `<groups>`, as older registries have it, with one of its members.
    pub memberships: Vec<(Text<'a>, Text<'a>)>,
    pub commands: Vec<Command<'a>>,
    /// Each command that is only another name, with the one that it stands for.
    pub synonyms: Vec<(Text<'a>, Text<'a>)>,
    pub providers: Vec<Provider<'a>>,
    pub formats: Vec<(Format, Span)>,
}

pub struct Block<'a> {
    pub name: Text<'a>,
    pub is_bitmask: bool,
    pub is_64_bit: bool,
}

#[derive(Clone, Copy)]
pub struct Enumerant<'a> {
    pub name: Text<'a>,
    pub value: Value<'a>,
    /// Its C type, or a suffix for that: `u`, `ull`.
    pub suffix: Option<Text<'a>>,
    pub groups: Option<Text<'a>>,
    pub api: Option<Text<'a>>,
    /// Its place in [`Document::blocks`].
    pub block: Option<usize>,
    /// The enum that it is added to.
    pub extends: Option<Text<'a>>,
    pub is_alias: bool,
    /// As for a [`List`].
    pub is_reserved: bool,
    pub is_deprecated: bool,
}

#[derive(Clone, Copy)]
pub enum Value<'a> {
    /// A bare number, whose type no target changes.
    Literal(Text<'a>),
    /// A string that is only a name, without its quotes.
    Name(&'a str),
    /// From an extension's range.
    Number(i128),
    Bit(Text<'a>),
    Expression(Span),
}

pub struct Command<'a> {
    /// The code of its `<name>`.
    name: Option<Span>,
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
    pub apis: Option<Text<'a>>,
    pub profile: Option<&'a str>,
    pub depends: depends::Alternatives,
    /// Whether it is of a disabled extension, which may name what is yet to be defined.
    pub is_reserved: bool,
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
    let (document, others) = (Document::default(), Vec::new());
    let mut parser = Parser {
        cursor,
        document,
        others,
        extension: None,
        is_disabled: false,
        placeholders: Set::default(),
    };
    parser.registry(&root)?;
    parser.add_commands_of_other_apis();
    match parser.cursor.top_level()? {
        Some(extra) => Err(Error::new(extra.span, "this element stands after `</registry>`")),
        None => Ok(parser.document),
    }
}

pub(super) struct Parser<'c, 'a> {
    pub cursor: &'c mut Cursor<'a>,
    pub document: Document<'a>,
    /// The commands that are outside the lens.
    others: Vec<Command<'a>>,
    /// The number of the extension that is being read.
    extension: Option<Text<'a>>,
    is_disabled: bool,
    /// The constants of disabled extensions.
    placeholders: Set<&'a str>,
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
                "formats" => self.each(&child, "format", Self::format)?,
                // These say nothing of C.
                "kinds"
                | "platforms"
                | "tags"
                | "vendorids"
                | "spirvextensions"
                | "spirvcapabilities"
                | "sync"
                | "videocodecs"
                | "dynamicstates"
                | "interaction_profiles" => self.cursor.skip(&child)?,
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
        let [name, group, ty, width] =
            self.cursor.attributes(element, ["name", "group", "type", "bitwidth"])?;
        let is_64_bit = match width {
            None | Some(Text { text: "32", .. }) => false,
            Some(Text { text: "64", .. }) => true,
            Some(other) => return Err(other.is_not("32 or 64")),
        };
        let block = name.or(group).map(|name| {
            let is_bitmask = ty.is_some_and(|ty| ty.text == "bitmask");
            self.document.blocks.push(Block { name, is_bitmask, is_64_bit });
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
        let keys = [
            "name",
            "value",
            "group",
            "bitpos",
            "alias",
            "type",
            "api",
            "extends",
            "offset",
            "deprecated",
        ];
        let [name, value, groups, bitpos, alias, suffix, apis, extends, offset, deprecated] =
            self.cursor.attributes(element, keys)?;
        let is_alias = alias.is_some() && value.or(bitpos).is_none();
        let name = element.require(name, "name")?;
        let value = match (value, bitpos, alias) {
            (Some(_), Some(bitpos), _) => {
                return Err(Error::new(bitpos.span, "`bitpos` cannot stand beside `value`"));
            }
            (Some(other), ..) | (_, Some(other), _) if offset.is_some() => {
                return Err(Error::new(other.span, "a value cannot stand beside `offset`"));
            }
            _ if offset.is_some() => self.in_range(element)?,
            (Some(value), ..) if quoted_name(value.text).is_some() => {
                Value::Name(quoted_name(value.text).unwrap_or_default())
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
        // Khronos has released reservations that give one name two values.
        if self.is_disabled && !self.placeholders.insert(name.text) {
            return Ok((name, true));
        }
        let is_deprecated = deprecated.is_some_and(|it| it.text != "false");
        let for_all = Enumerant {
            name,
            is_reserved: self.is_disabled,
            value,
            suffix,
            groups,
            api: None,
            block,
            extends,
            is_alias,
            is_deprecated,
        };
        let each = apis.into_iter().flat_map(|apis| apis.split(','));
        self.document.enumerants.extend(each.map(|api| Enumerant { api: Some(api), ..for_all }));
        self.document.enumerants.extend(apis.is_none().then_some(for_all));
        Ok((name, true))
    }

    /// The value of an `<enum>` that has an `offset`.
    fn in_range(&self, element: &Element<'a>) -> Result<Value<'a>> {
        let [offset, number, sign] =
            self.cursor.attributes(element, ["offset", "extnumber", "dir"])?;
        let number = element.require(number.or(self.extension), "extnumber")?;
        let index =
            i128::from(number.parse::<std::num::NonZeroU32>("an extension's number")?.get()) - 1;
        let offset: u32 = element.require(offset, "offset")?.parse("an offset")?;
        let value = FIRST_OF_EXTENSIONS + index * PER_EXTENSION + i128::from(offset);
        match sign {
            None => Ok(Value::Number(value)),
            Some(Text { text: "-", .. }) => Ok(Value::Number(-value)),
            Some(other) => Err(other.is_not("`-`")),
        }
    }

    fn command(&mut self, element: &Element<'a>) -> Result<()> {
        let keys = ["suffix", "prefix", "successcodes", "name", "alias", "api"];
        let [suffix, prefix, codes, name, original, apis] =
            self.cursor.attributes(element, keys)?;
        if let Some(original) = original {
            let name = element.require(name, "name")?;
            name.identifier()?;
            self.document.synonyms.push((name, original));
            return self.cursor.skip(element);
        }
        let code = |codes: Text<'a>| codes.split(',');
        let successes = codes.into_iter().flat_map(code).map(|code| Ok(code.identifier()?.into()));
        let (successes, affixes) = (successes.collect::<Result<_>>()?, [suffix, prefix]);
        let (mut proto, mut params, mut alias, mut name) = (None, Vec::new(), None, None);
        while let Some(child) = self.cursor.child(element)? {
            match child.name {
                "proto" if proto.is_none() => {
                    (proto, name) = (self.part(&child)?, self.cursor.name)
                }
                "param" => params.extend(self.part(&child)?),
                "alias" => {
                    alias = Some(self.name_of(&child)?);
                    self.cursor.skip(&child)?;
                }
                "glx" | "vecequiv" | "implicitexternsyncparams" | "description" => {
                    self.cursor.skip(&child)?
                }
                "proto" => return Err(Error::new(child.span, "this command has two `<proto>`s")),
                _ => return Err(child.misplaced(element, &["proto", "param", "alias"])),
            }
        }
        let proto =
            proto.ok_or_else(|| Error::new(element.span, "this command has no `<proto>`"))?;
        let command = Command { name, proto, params, successes, alias, affixes };
        match apis.map_or(Ok(true), |apis| self.cursor.is_in_lens(apis))? {
            true => self.document.commands.push(command),
            false => self.others.push(command),
        }
        Ok(())
    }

    /// Those that have no definition in the lens.
    fn add_commands_of_other_apis(&mut self) {
        let name = |command: &Command| command.name.map(|it| self.cursor.code.get(it).trim_ascii());
        let mut known = Set::from_iter(self.document.commands.iter().map(name));
        self.others.retain(|command| known.insert(name(command)));
        self.document.commands.append(&mut self.others);
    }

    fn part(&mut self, element: &Element<'a>) -> Result<Option<Part>> {
        let (facts, code) = (self.cursor.facts(element)?, self.cursor.snippet(element)?);
        Ok(facts.map(|facts| Part { facts, code }))
    }

    fn provider(&mut self, element: &Element<'a>) -> Result<()> {
        let ([number, supported], mut lists) =
            (self.cursor.attributes(element, ["number", "supported"])?, Vec::new());
        self.is_disabled = supported.is_some_and(|it| it.text == "disabled");
        self.extension = number.filter(|_| element.name == "extension");
        while let Some(child) = self.cursor.child(element)? {
            match child.name {
                "require" | "remove" => self.list(&child, (None, None), &mut lists, 0)?,
                // What it lists stays in use, and C's headers say nothing of it unless asked.
                "deprecate" => self.cursor.skip(&child)?,
                _ => return Err(child.misplaced(element, &["require", "remove"])),
            }
        }
        (self.extension, self.is_disabled) = (None, false);
        self.document.providers.push(Provider { element: *element, lists });
        Ok(())
    }

    /// Adds `element` to `lists`. One that is nested inherits the APIs and profile in `outer`.
    fn list(
        &mut self,
        element: &Element<'a>,
        outer: (Option<Text<'a>>, Option<&'a str>),
        lists: &mut Vec<List<'a>>,
        depth: usize,
    ) -> Result<()> {
        if depth >= limits::NESTING {
            return Err(Error::too_deep(element.span, "elements"));
        }
        // Older registries have the last two in place of `depends`.
        let keys = ["api", "profile", "comment", "depends", "feature", "extension"];
        let [apis, profile, comment, conditions @ ..] = self.cursor.attributes(element, keys)?;
        let depends = depends::parse(conditions.into_iter().flatten())?;
        let apis = apis.or(outer.0);
        let profile = profile.map(Text::identifier).transpose()?.or(outer.1);
        let mut names = Vec::new();
        while let Some(child) = self.cursor.child(element)? {
            names.extend(match child.name {
                "type" => Some((NameKind::Type, self.name_of(&child)?)),
                "enum" => Some((NameKind::Enum, self.enumerant(&child, None)?.0)),
                "command" => Some((NameKind::Command, self.name_of(&child)?)),
                // What a driver must support, which is no name of C's.
                "feature" | "interaction_profile" | "extend" => None,
                name if name == element.name => {
                    self.list(&child, (apis, profile), lists, depth + 1)?;
                    continue;
                }
                _ => return Err(child.misplaced(element, &["type", "enum", "command"])),
            });
            self.cursor.skip(&child)?;
        }
        // Where enums are types, a comment is only prose.
        let comment = comment.filter(|_| self.document.types.enums.is_empty());
        let (removes, comment) = (element.name == "remove", comment.map_or("", |it| it.text));
        lists.push(List {
            removes,
            apis,
            profile,
            depends,
            is_reserved: self.is_disabled,
            comment,
            names,
        });
        Ok(())
    }
}

fn quoted_name(text: &str) -> Option<&str> {
    text.strip_prefix('"')?.strip_suffix('"').filter(|name| crate::c::is_identifier(name))
}

fn is_literal(text: &str) -> bool {
    let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |digits| (digits, 16));
    !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix))
}
