//! Reads the C of a registry: its types and values for each target, and its commands.

use super::document::{self, Document, Enumerant, Value};
use super::types::{Apis, Definition};
use super::{cursor::Code, enumerants, enums};
use crate::c::{
    self, Arena, Cause, Declared, Error, Kind, Parser, Preprocessor, Result, Scope, Span, Target,
    Token, Warnings,
};
use crate::ir::{
    self, Command, Constant, Deprecation, Primitive, Registry, Signature, Type, TypeDef, TypeKind,
};
use crate::merge::{self, merge, unique};
use crate::{Map, Set, limits};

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
    // The switches that make such a handle one type on all targets, with the same ABI.
    "VK_DEFINE_NON_DISPATCHABLE_HANDLE(name) typedef uint64_t name;",
    "VK_USE_64_BIT_PTR_DEFINES 0",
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
    let (arena, enums) = (Arena::new(), enums::definitions(document));
    let inherited =
        Set::from_iter(snippets.tokens().filter_map(|it| Some(&*base.type_def(it.text)?.name)));
    // Each registry like vk.xml has a macro of its own for the calling convention.
    let definitions = snippets.definitions.iter().flat_map(|it| &it.0);
    let conventions =
        Set::from_iter(definitions.map(|it| it.text).filter(|it| it.ends_with("API_PTR")));
    let mut all = Vec::new();
    for &target in Target::OF_REGISTRIES {
        let mut reading = Reading::new(target, &literals, base, &conventions, &arena)?;
        inherited
            .iter()
            .for_each(|name| reading.scope.mention(name, TypeKind::Foreign, Span::default()));
        enums.iter().try_for_each(|it| reading.scope.define(it.0, it.1.clone(), it.2))?;
        let passed_over = reading.types(document, &snippets)?;
        if let Some((&first, others)) = passed_over.split_first().filter(|_| all.is_empty()) {
            let more = format!(", as are {} more", others.len());
            let more = if others.is_empty() { "" } else { &more };
            let message =
                format!("this definition for one API is left out, for the general one{more}");
            warnings.add(first, message);
        }
        all.push(reading);
    }
    // Records are most of the work, and nearly always are the same everywhere, as prototypes are.
    let are_alike = snippets.has_records_alike(&all);
    let mut readings = Vec::new();
    for reading in &mut all {
        if !are_alike {
            reading.records(&snippets)?;
        }
        reading.constants(&snippets)?;
        let (targets, items) = (vec![reading.scope.target], &mut reading.scope.items);
        let items = if readings.is_empty() { items.clone() } else { std::mem::take(items) };
        readings.push(merge::Reading { targets, items });
    }
    let mut first = all.swap_remove(0);
    if are_alike {
        first.records(&snippets)?;
    }
    enumerants::check_bit_positions(document, &first.scope)?;
    let commands = document.commands.iter().map(|command| first.command(command, code, warnings));
    let mut commands = commands.collect::<Result<Vec<_>>>()?;
    let names = commands.iter().map(|command| command.item.name.clone()).collect();
    add_synonyms(&mut commands, base, document)?;
    let mut registry = merge(readings)?;
    registry.commands = unique(commands)?;
    let is_unsettled = |def: &TypeDef| {
        matches!(def.kind, TypeKind::Foreign | TypeKind::Opaque) && def.condition.is_none()
    };
    let mut later = Vec::from_iter(first.scope.items.types.into_iter().map(|entry| entry.item));
    later.retain(|def| registry.type_def(&def.name).is_none_or(is_unsettled));
    registry.types.retain(|def| !is_unsettled(def));
    registry.types.append(&mut later);
    registry.types.sort_by(|a, b| a.name.cmp(&b.name));
    enumerants::add_literals(&mut registry, literals, document)?;
    Ok((registry, names))
}

/// Adds the commands that are only other names.
fn add_synonyms(
    commands: &mut Vec<Declared<Command>>,
    base: &Registry,
    document: &Document,
) -> Result<()> {
    if document.synonyms.is_empty() {
        return Ok(());
    }
    let originals = Map::from_iter(document.synonyms.iter().map(|it| (it.0.text, it.1.text)));
    let known = base.commands.iter().chain(commands.iter().map(|it| &it.item));
    let known = Map::from_iter(known.map(|it| (&*it.name, it)));
    let synonyms = document.synonyms.iter().map(|&(name, original)| {
        let chain = std::iter::successors(Some(original.text), |it| originals.get(it).copied());
        let found = chain.take(limits::ALIASES).find_map(|it| known.get(it)).ok_or_else(|| {
            original
                .is_not("a command of this registry")
                .suggest(original.text, known.keys().copied())
        })?;
        let item = Command {
            successes: found.successes.clone(),
            ..Command::new(name.text, found.signature.clone())
        };
        Ok(Declared { item, span: name.span })
    });
    let synonyms = synonyms.collect::<Result<Vec<_>>>()?;
    commands.extend(synonyms);
    Ok(())
}

/// The tokens of the C that may be read once for each target.
struct Snippets<'a> {
    /// Those of other APIs come last.
    definitions: Vec<(Vec<Token<'a>>, Apis)>,
    records: Vec<(Vec<Token<'a>>, Apis)>,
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
        let mut lex_all = |all: &mut dyn Iterator<Item = &Definition>| {
            let all = all.map(|it| Ok((rejoin_define(lex(it.code)?), it.apis)));
            let mut all = all.collect::<Result<Vec<_>>>()?;
            all.sort_by_key(|it| it.1 == Apis::Others);
            Ok(all)
        };
        let definitions = lex_all(&mut document.types.definitions.iter())?;
        let records = lex_all(&mut document.types.records.iter().map(|it| &it.definition))?;
        let mut values = Vec::new();
        for enumerant in &document.enumerants {
            if let Value::Expression(span) = enumerant.value {
                values.push((enumerant, lex(span)?));
            }
        }
        Ok(Self { definitions, records, values })
    }

    fn tokens(&self) -> impl Iterator<Item = &Token<'a>> {
        let types = self.definitions.iter().chain(&self.records).map(|it| &it.0);
        types.chain(self.values.iter().map(|it| &it.1)).flatten()
    }

    /// Whether no record depends on the target, and no constant on a record.
    fn has_records_alike(&self, readings: &[Reading<'a>]) -> bool {
        let of_records = || self.records.iter().flat_map(|it| &it.0);

        let measures = |token: &Token| token.text == "sizeof" || token.text.contains("lignof");
        if self.tokens().any(measures) || of_records().any(|it| it.text == "#") {
            return false;
        }
        let words =
            Set::from_iter(of_records().filter(|it| it.kind == Kind::Word).map(|it| it.text));
        let is_number = |it: &Token| it.kind == Kind::Number && !it.text.contains(['l', 'L']);
        words.into_iter().all(|word| {
            let mut bodies =
                readings.iter().map(|it| it.preprocessor.macros.get(word).map(|it| &it.body));
            let first = bodies.next().flatten();
            first.into_iter().flatten().all(|it| is_number(it) || it.kind == Kind::Punctuation)
                && bodies.all(|other| {
                    let texts = |body: Option<&Vec<Token<'a>>>| {
                        body.map(|it| Vec::from_iter(it.iter().map(|it| it.text)))
                    };
                    texts(other) == texts(first)
                })
        })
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
        empty_macros: &Set<&'a str>,
        arena: &'a Arena,
    ) -> Result<Self> {
        let mut preprocessor = Preprocessor::new(target, arena);
        for line in PRELUDE.iter().chain(empty_macros) {
            let mut tokens = Vec::new();
            c::lex(line, 0, &mut tokens)?;
            preprocessor.predefine(&tokens)?;
        }
        let mut scope = Scope::new(target, literals);
        scope.inherited = &base.constants;
        Ok(Self { preprocessor, scope, written: Vec::new(), expanded: Vec::new() })
    }

    /// Returns where the definitions are that hold in one API and differ from the general one.
    fn types(&mut self, document: &Document<'a>, snippets: &Snippets<'a>) -> Result<Vec<Span>> {
        for name in document.types.foreign.iter().filter(|name| c::can_name_type(name.text)) {
            self.scope.mention(name.text, TypeKind::Foreign, name.span);
        }
        for record in &document.types.records {
            self.scope.mention(record.name.text, TypeKind::Foreign, record.name.span);
        }
        // As macros, enumerants can be used before they are defined.
        for (enumerant, value) in &snippets.values {
            let mark = |text| Token::new(Kind::Punctuation, text, enumerant.name.span);
            let body = [&[mark("(")], &value[..], &[mark(")")]].concat();
            self.preprocessor.define_object(enumerant.name.text, body);
        }
        let passed_over = self.define_all(&snippets.definitions)?;
        for Declared { item, span } in std::mem::take(&mut self.scope.items.commands) {
            self.scope.skip(&item.name, "a function that is declared among the types", span);
        }
        Ok(passed_over)
    }

    fn records(&mut self, snippets: &Snippets<'a>) -> Result<()> {
        self.define_all(&snippets.records).map(drop)
    }

    /// Other APIs' definitions are expected to differ where the lens's API has its own.
    fn define_all(&mut self, definitions: &[(Vec<Token<'a>>, Apis)]) -> Result<Vec<Span>> {
        let (mut passed_over, has_own) =
            (Vec::new(), definitions.iter().any(|it| it.1 == Apis::Lens));
        for (definition, apis) in definitions {
            match self.define(definition) {
                Err(error) if error.cause == Cause::Redefinition && *apis != Apis::All => {
                    passed_over.extend((*apis == Apis::Lens || !has_own).then_some(error.span));
                }
                result => result?,
            }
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
