//! Reads the C of a registry: its types and values for each target, and its commands.

use super::document::{self, Document, Enumerant, Value};
use super::{cursor::Code, enumerants};
use crate::c::{
    self, Arena, Cause, Declared, Error, Kind, Parser, Preprocessor, Result, Scope, Span, Target,
    Token, Warnings,
};
use crate::ir::{
    self, Command, Constant, Deprecation, Primitive, Registry, Signature, Type, TypeKind,
};
use crate::limits;
use crate::merge::{self, merge, unique};

/// What the headers around a registry define, and the registry uses.
const PRELUDE: &[&str] = &[
    "APIENTRY",
    "CL_API_CALL",
    "CL_API_ENTRY",
    "CL_CALLBACK",
    "EGLAPIENTRY",
    "GL_APIENTRY",
    "GLAPIENTRY",
    "KHRONOS_APIENTRY",
    "WINAPI",
    "CONST const",
    "DECLARE_HANDLE(name) typedef struct name##__ *name",
    "EGL_CAST(type, value) ((type)(value))",
];

/// The registry's types, constants, macros and commands. The commands' names come with it, in
/// the order of the document.
pub fn read(
    document: &Document,
    code: &Code,
    base: &Registry,
    warnings: &mut Warnings,
) -> Result<(Registry, Vec<String>)> {
    let literals = enumerants::literals(document)?;
    let snippets = Snippets::lex(document, code)?;
    let arena = Arena::new();
    let (mut readings, mut commands, mut mentioned) = (Vec::new(), Vec::new(), Vec::new());
    for &target in Target::OF_REGISTRIES {
        let mut reading = Reading::new(target, &literals, base, &arena)?;
        let passed_over = reading.types(document, &snippets)?;
        reading.constants(&snippets)?;
        if readings.is_empty() {
            if let Some((&first, others)) = passed_over.split_first() {
                let more = format!(", as are {} more", others.len());
                let more = if others.is_empty() { "" } else { &more };
                warnings.add(
                    first,
                    format!("this definition for one API is left out, for the general one{more}"),
                );
            }
            enumerants::check_bit_positions(document, &reading.scope)?;
            // A prototype is the same everywhere, and so are the types that only prototypes name.
            let known = reading.scope.items.types.len();
            commands.reserve(document.commands.len());
            for command in &document.commands {
                commands.push(reading.command(command, code, warnings)?);
            }
            mentioned = reading.scope.items.types.split_off(known);
        }
        readings.push(merge::Reading { targets: vec![target], items: reading.scope.items });
    }
    let names = commands.iter().map(|command| command.item.name.clone()).collect();
    let mut registry = merge(readings)?;
    registry.commands = unique(commands)?;
    mentioned.retain(|entry| registry.type_def(&entry.item.name).is_none());
    registry.types.extend(mentioned.into_iter().map(|entry| entry.item));
    registry.types.sort_by(|a, b| a.name.cmp(&b.name));
    enumerants::add_literals(&mut registry, literals, document)?;
    Ok((registry, names))
}

/// The tokens of the C that is read once for each target.
struct Snippets<'a> {
    definitions: Vec<Vec<Token<'a>>>,
    api_definitions: Vec<Vec<Token<'a>>>,
    values: Vec<(&'a Enumerant<'a>, Vec<Token<'a>>)>,
}

impl<'a> Snippets<'a> {
    fn lex(document: &'a Document<'a>, code: &'a Code) -> Result<Self> {
        let mut count = 0;
        let mut lex = |span: Span| {
            let mut tokens = Vec::new();
            c::lex(code.get(span), span.start as usize, &mut tokens)?;
            count += tokens.len();
            if count > limits::TOKENS { Err(Error::too_many_tokens(span)) } else { Ok(tokens) }
        };
        let [definitions, api_definitions] = [&document.definitions, &document.api_definitions]
            .map(|spans| {
                spans.iter().map(|&span| lex(span).map(rejoin_define)).collect::<Result<_>>()
            });
        let mut values = Vec::new();
        for enumerant in &document.enumerants {
            if let Value::Expression(span) = enumerant.value {
                values.push((enumerant, lex(span)?));
            }
        }
        Ok(Self { definitions: definitions?, api_definitions: api_definitions?, values })
    }
}

/// A tool that indents XML may break the line of a lone `#define` anywhere.
fn rejoin_define(mut tokens: Vec<Token>) -> Vec<Token> {
    if let [Token { text: "#", .. }, Token { text: "define", .. }, name, rest @ ..] =
        &mut tokens[..]
        && !rest.iter().any(Token::starts_directive)
    {
        name.starts_line = false;
        let lists_names = matches!(
            rest,
            [_, Token { kind: Kind::Word, .. }, Token { text: "," | ")", .. }, _, ..]
        );
        if let Some(open) = rest.first_mut().filter(|open| open.starts_line && lists_names) {
            open.follows_space = false;
        }
        rest.iter_mut().for_each(|token| token.starts_line = false);
    }
    tokens
}

/// The state of reading for one target.
struct Reading<'a> {
    preprocessor: Preprocessor<'a>,
    scope: Scope<'a>,
    /// Buffers for one snippet's tokens, as written and expanded.
    written: Vec<Token<'a>>,
    expanded: Vec<Token<'a>>,
}

impl<'a> Reading<'a> {
    fn new(
        target: Target,
        literals: &'a [Constant],
        base: &'a Registry,
        arena: &'a Arena,
    ) -> Result<Self> {
        let mut preprocessor = Preprocessor::new(target, arena);
        for line in PRELUDE {
            let mut tokens = Vec::new();
            c::lex(line, 0, &mut tokens)?;
            preprocessor.predefine(&tokens)?;
        }
        let mut scope = Scope::new(target, literals);
        scope.inherited = &base.constants;
        base.types
            .iter()
            .for_each(|it| scope.mention(&it.name, TypeKind::Foreign, Span::default()));
        Ok(Self { preprocessor, scope, written: Vec::new(), expanded: Vec::new() })
    }

    /// Returns where the definitions are that hold in one API and differ from the general one.
    fn types(&mut self, document: &Document<'a>, snippets: &Snippets<'a>) -> Result<Vec<Span>> {
        for name in document.foreign.iter().filter(|name| c::can_name_type(name.text)) {
            self.scope.mention(name.text, TypeKind::Foreign, name.span);
        }
        // As macros, enumerants can be used before they are defined.
        for (enumerant, value) in &snippets.values {
            let mark = |text| Token::new(Kind::Punctuation, text, enumerant.name.span);
            let body = [&[mark("(")], &value[..], &[mark(")")]].concat();
            self.preprocessor.define_object(enumerant.name.text, body);
        }
        snippets.definitions.iter().try_for_each(|definition| self.define(definition))?;
        let mut passed_over = Vec::new();
        for definition in &snippets.api_definitions {
            match self.define(definition) {
                Err(error) if error.cause == Cause::Redefinition => passed_over.push(error.span),
                result => result?,
            }
        }
        for Declared { item, span } in std::mem::take(&mut self.scope.items.commands) {
            self.scope.skip(&item.name, "a function that is declared among the types", span);
        }
        Ok(passed_over)
    }

    fn define(&mut self, definition: &[Token<'a>]) -> Result<()> {
        self.expanded.clear();
        self.preprocessor.run(definition, &mut (), &mut self.expanded)?;
        // Khronos has released typedefs without their semicolon.
        if let Some(last) = self.expanded.last() {
            self.expanded.push(Token::new(Kind::Punctuation, ";", last.span));
        }
        Parser::new(&self.expanded, Span::default(), &mut self.scope).whole(Parser::declarations)
    }

    fn constants(&mut self, snippets: &Snippets<'a>) -> Result<()> {
        let macros = &mut self.preprocessor.macros;
        for (enumerant, value) in &snippets.values {
            let operand = c::evaluate_value(value, enumerant.name.span, macros, &mut self.scope)?;
            self.scope.items.constants.push(enumerants::constant(enumerant, operand)?);
        }
        let enumerants = self.scope.items.constants.len();
        c::declare_macros(macros, &mut self.scope, |_| false)?;
        for define in &mut self.scope.items.constants[enumerants..] {
            define.item.listed_as_type = true;
        }
        Ok(())
    }

    fn command(
        &mut self,
        command: &document::Command<'a>,
        code: &'a Code,
        warnings: &mut Warnings,
    ) -> Result<Declared<Command>> {
        let (name, returns) = self.parser(code, command.proto.code)?.whole(Parser::named_type)?;
        let mut params: Vec<ir::Param> = Vec::with_capacity(command.params.len());
        for part in &command.params {
            let mut param =
                self.parser(code, part.code)?.whole(|parser| parser.parameter(params.len()))?;
            if params.iter().any(|earlier| earlier.name == param.name) {
                let message = format!("`{}` has two parameters called `{}`", name.text, param.name);
                param.name += &format!("_{}", params.len());
                warnings.add(name.span, format!("{message}; the second is now `{}`", param.name));
            }
            params.push(ir::Param { facts: part.facts.clone(), ..param });
        }
        if matches!(&params[..], [only] if only.ty == Type::Primitive(Primitive::Void)) {
            params.clear();
        }
        let signature =
            Signature { returns, returns_group: command.proto.facts.group.clone(), params };
        let is_deprecated =
            command.affixes.iter().flatten().any(|affix| affix.text.ends_with("_DEPRECATED"));
        let deprecated = is_deprecated.then_some(Deprecation { since: None });
        let item = Command {
            deprecated,
            successes: command.successes.clone(),
            ..Command::new(name.text, signature)
        };
        Ok(Declared { item, span: name.span })
    }

    fn parser(&mut self, code: &'a Code, span: Span) -> Result<Parser<'_, 'a>> {
        self.written.clear();
        self.expanded.clear();
        c::lex(code.get(span), span.start as usize, &mut self.written)?;
        self.preprocessor.macros.expand(&self.written, &mut self.expanded)?;
        Ok(Parser::new(&self.expanded, Span { end: span.start + 1, ..span }, &mut self.scope))
    }
}
