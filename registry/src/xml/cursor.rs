//! Walks the elements of a registry, and gathers the C that is spread over their text.

use crate::c::{Arena, Error, Result, Span, Warnings, is_identifier};
use crate::ir::{Facts, Length};
use crate::{limits, validate::is_plain_text};
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesRef, Event, attributes::Attributes};
use quick_xml::{Reader, XmlVersion, errors::Error as XmlError};
use std::{borrow::Cow, collections::BTreeSet};

const CUT_SHORT: &str = "the file may have been cut short; get it again";

/// A start tag.
#[derive(Clone, Copy)]
pub struct Element<'a> {
    pub name: &'a str,
    /// That of its name.
    pub span: Span,
    /// The name and the attributes.
    tag: &'a str,
    is_empty: bool,
}

/// An attribute's value, trimmed, or a name in C text.
#[derive(Debug, Clone, Copy)]
pub struct Text<'a> {
    pub text: &'a str,
    pub span: Span,
}

/// C text that has been put together from pieces of the file. Its offsets follow the file's.
pub struct Code {
    base: usize,
    text: String,
    /// For each piece, its start in `text` and in the file.
    pieces: Vec<(u32, u32)>,
}

pub struct Cursor<'a> {
    file: &'a str,
    reader: Reader<&'a [u8]>,
    arena: &'a Arena,
    pub code: Code,
    pub warnings: Warnings,
    /// The facts of each `<member>` that has been gathered, until they are taken.
    pub members: Vec<Facts>,
    /// The code of the last `<name>` that stood directly in what was gathered.
    pub name: Option<Span>,
    pub lens: Lens<'a>,
}

/// The one of a registry's APIs that definitions are read for.
#[derive(Default)]
pub struct Lens<'a> {
    /// The first that a definition names, unless it was chosen.
    pub api: Option<&'a str>,
    /// All that definitions name.
    pub named: BTreeSet<&'a str>,
}

enum Content<'a> {
    Element(Element<'a>),
    Text(Text<'a>),
    End,
    EndOfFile,
}

impl<'a> Cursor<'a> {
    pub fn new(file: &'a str, arena: &'a Arena, api: Option<&'a str>) -> Self {
        let code = Code { base: file.len() + 1, text: String::new(), pieces: Vec::new() };
        Self {
            file,
            reader: Reader::from_str(file),
            arena,
            code,
            warnings: Warnings::default(),
            members: Vec::new(),
            name: None,
            lens: Lens { api, ..Lens::default() },
        }
    }

    /// The next element that has no parent.
    pub fn top_level(&mut self) -> Result<Option<Element<'a>>> {
        loop {
            match self.content()? {
                Content::Element(element) => return Ok(Some(element)),
                Content::Text(text) => self.stray(text)?,
                Content::End | Content::EndOfFile => return Ok(None),
            }
        }
    }

    /// The next child of `parent`, whose earlier children have been read to their ends.
    pub fn child(&mut self, parent: &Element) -> Result<Option<Element<'a>>> {
        loop {
            // The reader is much quicker at passing over indentation than at reporting it.
            self.reader.config_mut().trim_text_start = true;
            let content = self.inside(parent);
            self.reader.config_mut().trim_text_start = false;
            match content? {
                Some(Content::Element(comment)) if comment.name == "comment" => {
                    self.skip(&comment)?
                }
                Some(Content::Element(element)) => return Ok(Some(element)),
                Some(Content::Text(text)) => self.stray(text)?,
                _ => return Ok(None),
            }
        }
    }

    /// Passes over all that is in `element`.
    pub fn skip(&mut self, element: &Element) -> Result<()> {
        self.skip_at(element, 0)
    }

    fn skip_at(&mut self, element: &Element, depth: usize) -> Result<()> {
        if depth >= limits::NESTING {
            return Err(Error::too_deep(element.span, "elements"));
        }
        while let Some(content) = self.inside(element)? {
            if let Content::Element(child) = content {
                self.skip_at(&child, depth + 1)?;
            }
        }
        Ok(())
    }

    /// Whether an element with this `api` attribute holds in the lens's API.
    pub fn is_in_lens(&mut self, apis: Text<'a>) -> Result<bool> {
        for api in apis.split(',') {
            self.lens.api.get_or_insert(api.identifier()?);
            self.lens.named.insert(api.text);
        }
        Ok(apis.split(',').any(|api| Some(api.text) == self.lens.api))
    }

    /// What the attributes of a `<proto>`, `<param>` or `<member>` say, if it is in the lens.
    pub fn facts(&mut self, element: &Element<'a>) -> Result<Option<Facts>> {
        let keys = ["group", "len", "altlen", "optional", "noautovalidity", "values", "api"];
        let [group, len, formula, optional, conditional, value, api] =
            self.attributes(element, keys)?;
        if !api.map_or(Ok(true), |api| self.is_in_lens(api))? {
            return Ok(None);
        }
        let name = |name: Option<Text>| {
            name.filter(|it| !it.text.is_empty())
                .map(|it| it.identifier().map(String::from))
                .transpose()
        };
        Ok(Some(Facts {
            group: name(group)?,
            len: formula.or(len).map(length).transpose()?,
            // A list goes on to say the same of what is pointed to.
            is_optional: optional.is_some_and(|optional| optional.text.starts_with("true")),
            is_conditional: conditional.is_some_and(|it| it.text == "true"),
            value: name(value.filter(|it| !it.text.contains(',')))?,
        }))
    }

    /// Appends the text of `element` and its children to the code. Each `<member>` becomes a
    /// field, and the result tells whether there was one; a `<proto>` begins a function pointer.
    pub fn gather(&mut self, element: &Element, depth: usize) -> Result<bool> {
        if depth >= limits::NESTING {
            return Err(Error::too_deep(element.span, "elements"));
        }
        let (mut has_members, mut params) = (false, None);
        while let Some(content) = self.inside(element)? {
            let child = match content {
                Content::Element(child) => child,
                Content::Text(text) => {
                    self.code.push(text.text, text.span);
                    continue;
                }
                Content::End | Content::EndOfFile => continue,
            };
            let is_listed = matches!(child.name, "member" | "param");
            let facts = if is_listed { self.facts(&child)? } else { None };
            let (before, after) = match (child.name, &mut params) {
                _ if child.name == "comment" || is_listed && facts.is_none() => {
                    self.skip(&child)?;
                    continue;
                }
                ("member", _) => (" ", ";"),
                ("proto", None) => (" typedef ", "("),
                ("param", Some(count)) => {
                    (if std::mem::replace(count, 1) == 0 { " " } else { "," }, " ")
                }
                ("name", _) if element.name == "proto" && depth > 0 => ("(*", ")"),
                // The parameters of a macro follow its name at once.
                ("name", _) => (" ", ""),
                _ => (" ", " "),
            };
            self.code.push(before, child.span);
            let start = self.code.end();
            self.gather(&child, depth + 1)?;
            match child.name {
                "name" if depth == 0 => self.name = Some(self.code.since(start)),
                "member" => {
                    self.members.extend(facts);
                    has_members = true;
                }
                "proto" => params = Some(0),
                _ => {}
            }
            self.code.push(after, child.span);
        }
        params.inspect(|&count| {
            self.code.push(if count == 0 { "void);" } else { ");" }, element.span)
        });
        Ok(has_members)
    }

    /// The text of the last `<name>`, which is then forgotten.
    pub fn take_name(&mut self) -> Option<&'a str> {
        Some(self.arena.alloc_str(self.code.get(self.name.take()?).trim_ascii()))
    }

    /// The C text of `element`.
    pub fn snippet(&mut self, element: &Element) -> Result<Span> {
        let start = self.code.start(element.span);
        self.gather(element, 0)?;
        Ok(self.code.since(start))
    }

    /// The values of the attributes `keys`.
    pub fn attributes<const N: usize>(
        &self,
        element: &Element<'a>,
        keys: [&str; N],
    ) -> Result<[Option<Text<'a>>; N]> {
        let mut values = [None; N];
        for attribute in Attributes::new(element.tag, element.name.len()).with_checks(false) {
            let attribute = attribute.map_err(|_| {
                Error::new(element.span, "an attribute of this element is malformed")
                    .help("attributes are written name=\"value\"")
            })?;
            let key: &str = attribute.key.as_ref();
            let Some(index) = keys.iter().position(|&wanted| wanted == key) else { continue };
            let span = self.span_of(attribute.value.trim_ascii());
            let text = match attribute.normalized_value(XmlVersion::Implicit1_0) {
                Ok(Cow::Borrowed(text)) => text,
                Ok(Cow::Owned(text)) => self.arena.alloc_str(&text),
                Err(_) => return Err(unknown_entity(span)),
            };
            if values[index].replace(Text { text: text.trim_ascii(), span }).is_some() {
                return Err(Error::new(span, format!("the attribute `{key}` is given twice")));
            }
        }
        Ok(values)
    }

    /// What comes next in `parent`, or `None` at its end.
    #[inline]
    fn inside(&mut self, parent: &Element) -> Result<Option<Content<'a>>> {
        if parent.is_empty {
            return Ok(None);
        }
        match self.content()? {
            Content::End => Ok(None),
            Content::EndOfFile => {
                let message = format!("this `<{}>` is never closed", parent.name);
                Err(Error::new(parent.span, message).help(CUT_SHORT))
            }
            content => Ok(Some(content)),
        }
    }

    #[inline]
    fn content(&mut self) -> Result<Content<'a>> {
        loop {
            let event = self.reader.read_event().map_err(|error| self.malformed(&error))?;
            return Ok(match &event {
                Event::Start(start) | Event::Empty(start) => {
                    let tag = self.in_file(start).text;
                    let name = &tag[..start.name().as_ref().len()];
                    let is_empty = matches!(event, Event::Empty(_));
                    Content::Element(Element { name, span: self.span_of(name), tag, is_empty })
                }
                Event::Text(text) => Content::Text(self.in_file(text)),
                Event::CData(text) => Content::Text(self.in_file(text)),
                Event::GeneralRef(reference) => {
                    let span = self.span_of(reference);
                    Content::Text(Text { text: self.resolve(reference, span)?, span })
                }
                Event::End(_) => Content::End,
                Event::Eof => Content::EndOfFile,
                Event::Comment(_) | Event::Decl(_) | Event::PI(_) | Event::DocType(_) => continue,
            });
        }
    }

    /// Only XML's own five entities are known, so none can read a file or grow.
    fn resolve(&self, reference: &BytesRef, span: Span) -> Result<&'a str> {
        match reference.resolve_char_ref() {
            Ok(Some(character)) => Ok(self.arena.alloc_str(character.encode_utf8(&mut [0; 4]))),
            Ok(None) => resolve_xml_entity(reference).ok_or_else(|| unknown_entity(span)),
            Err(_) => Err(unknown_entity(span)),
        }
    }

    fn in_file(&self, part: &str) -> Text<'a> {
        let span = self.span_of(part);
        Text { text: &self.file[span.range()], span }
    }

    /// Where `part`, which the reader has borrowed from the file, stands in it.
    fn span_of(&self, part: &str) -> Span {
        let start = part.as_ptr().addr().wrapping_sub(self.file.as_ptr().addr());
        if start <= self.file.len() {
            Span::new(start..start + part.len())
        } else {
            Span::default()
        }
    }

    fn malformed(&self, error: &XmlError) -> Error {
        let at = self.reader.error_position() as usize;
        let span = Span::new(at..at + 1);
        match error {
            XmlError::Syntax(cause) => Error::new(span, cause.to_string()).help(CUT_SHORT),
            XmlError::IllFormed(cause) => Error::new(span, cause.to_string()),
            other => Error::new(span, other.to_string()),
        }
    }

    /// Text between elements means nothing, unless it is an element that has lost its `<`.
    fn stray(&mut self, Text { text, span }: Text) -> Result<()> {
        let words = text.trim_ascii_start();
        if words.is_empty() {
            return Ok(());
        }
        let start = span.start as usize + text.len() - words.len();
        let span = Span::new(start..start + words.trim_ascii_end().len());
        if words.contains("/>") {
            return Err(Error::new(span, "this element has lost its start").help("add the `<`"));
        }
        self.warnings.add(span, "this text between elements is ignored");
        Ok(())
    }
}

/// The first of a list of lengths; the others are those of what is pointed to.
fn length(len: Text) -> Result<Length> {
    if len.text.starts_with("latexmath:") {
        return Ok(Length::Formula("a formula".into()));
    }
    let first =
        len.text.split_once(',').filter(|it| !it.0.contains('(')).map_or(len.text, |it| it.0);
    let text = first.replace("->", ".").replace("::", ".");
    Text { text: &text, ..len }.plain("a length").map(Into::into)
}

fn unknown_entity(span: Span) -> Error {
    Error::new(span, "this has an entity that is not one of XML's own")
        .help("entities that a file declares are never expanded; write the text itself")
}

impl<'a> Element<'a> {
    pub fn require(&self, value: Option<Text<'a>>, key: &str) -> Result<Text<'a>> {
        value.ok_or_else(|| Error::new(self.span, format!("this `<{}>` has no `{key}`", self.name)))
    }

    /// Leaving out what is not understood could change what the rest means.
    pub fn misplaced(&self, parent: &Element, expected: &[&'static str]) -> Error {
        let message = format!("`<{}>` cannot stand in `<{}>`", self.name, parent.name);
        Error::new(self.span, message).suggest(self.name, expected.iter().copied())
    }
}

impl<'a> Text<'a> {
    pub fn identifier(self) -> Result<&'a str> {
        if is_identifier(self.text) { Ok(self.text) } else { Err(self.is_not("a C identifier")) }
    }

    /// The text, if it can be quoted in documentation as it is.
    pub fn plain(self, what: &str) -> Result<&'a str> {
        if is_plain_text(self.text) { Ok(self.text) } else { Err(self.is_not(what)) }
    }

    pub fn parse<N: std::str::FromStr>(self, what: &str) -> Result<N> {
        self.text.parse().map_err(|_| self.is_not(what))
    }

    pub fn is_not(self, what: &str) -> Error {
        let shown: String = self.text.escape_debug().take(limits::NAME_BYTES).collect();
        Error::new(self.span, format!("`{shown}` is not {what}"))
    }

    /// The parts between `separator`s that are not empty.
    pub fn split(self, separator: char) -> impl Iterator<Item = Self> {
        let parts = self.text.split(separator).map(str::trim_ascii).filter(|part| !part.is_empty());
        parts.map(move |text| Self { text, ..self })
    }
}

impl Code {
    /// Begins a snippet that belongs to what stands at `origin`.
    pub fn start(&mut self, origin: Span) -> usize {
        let start = self.end();
        self.mark(origin);
        self.separate();
        start
    }

    fn end(&self) -> usize {
        self.base + self.text.len()
    }

    pub fn since(&self, start: usize) -> Span {
        Span::new(start..self.end())
    }

    pub fn push(&mut self, text: &str, origin: Span) {
        // No message points at blanks, so they need no piece.
        if !text.trim_ascii_start().is_empty() {
            self.mark(origin);
        }
        self.text += text;
    }

    fn mark(&mut self, origin: Span) {
        self.pieces.push((self.text.len() as u32, origin.start));
    }

    fn separate(&mut self) {
        self.text.push(' ');
    }

    pub fn get(&self, span: Span) -> &str {
        &self.text[span.start as usize - self.base..span.end as usize - self.base]
    }

    /// Where `span`, of the file or of this code, stands in the file.
    pub fn origin(&self, span: Span) -> Span {
        let Some(start) = (span.start as usize).checked_sub(self.base) else { return span };
        let piece = self.pieces.partition_point(|&(at, _)| at as usize <= start).saturating_sub(1);
        let (at, origin) = self.pieces.get(piece).copied().unwrap_or_default();
        let start = origin + (start as u32 - at);
        Span { start, end: start + span.end.saturating_sub(span.start) }
    }
}
