//! Reads the C of a registry: its types and values for each target, and its commands.

use super::cursor::{Code, Text};
use super::document::{self, Document, Enumerant, Value};
use crate::c::{
    self, Arena, Class, Declared, Error, Kind, Operand, Parser, Preprocessor, Result, Scope, Span,
    Target, Token,
};
use crate::ir::{
    self, Command, Constant, Deprecation, Primitive, Registry, Signature, Type, TypeKind,
};
use crate::merge::{merge, unique};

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
pub fn read<'a>(
    document: &Document<'a>,
    code: &'a Code,
    arena: &'a Arena,
) -> Result<(Registry, Vec<String>)> {
    let (mut literals, mut expressions) =
        (Vec::with_capacity(document.enumerants.len()), Vec::new());
    for enumerant in &document.enumerants {
        let operand = match enumerant.value {
            Value::Literal(Text { text, span }) => {
                c::number(&Token::new(Kind::Number, text, span), Target::Linux64)?
            }
            Value::Bit(position) => bit(position)?,
            Value::Expression(span) => {
                expressions.push((enumerant, tokens(code, span)?));
                continue;
            }
        };
        literals.push(constant(enumerant, operand)?);
    }
    let literals = unique(literals)?;
    let definitions = document.definitions.iter().map(|&span| definition_tokens(code, span));
    let definitions = definitions.collect::<Result<Vec<_>>>()?;

    let (mut readings, mut commands, mut names) = (Vec::new(), Vec::new(), Vec::new());
    let mut mentioned = Vec::new();
    for &target in Target::ALL {
        let mut reading = Reading::new(target, &literals, arena)?;
        reading.types(document, &definitions, &expressions)?;
        reading.constants(&expressions)?;
        if readings.is_empty() {
            // A prototype is the same everywhere, and so are the types that only prototypes name.
            check_bit_positions(document, &reading.scope)?;
            let known = reading.scope.items.types.len();
            for command in &document.commands {
                let (name, item) = reading.command(command, code)?;
                names.push(item.name.clone());
                commands.push(Declared { item, span: name.span });
            }
            mentioned = reading.scope.items.types.split_off(known);
        }
        readings.push(reading.scope.items);
    }
    let mut registry = merge(Target::ALL, readings)?;
    registry.commands = unique(commands)?;
    mentioned.retain(|entry| registry.type_def(&entry.item.name).is_none());
    registry.types.extend(mentioned.into_iter().map(|entry| entry.item));
    registry.types.sort_by(|a, b| a.name.cmp(&b.name));
    add_literals(&mut registry, literals, document)?;
    Ok((registry, names))
}

fn tokens(code: &Code, span: Span) -> Result<Vec<Token<'_>>> {
    let mut tokens = Vec::new();
    c::lex(code.get(span), span.start as usize, &mut tokens)?;
    Ok(tokens)
}

fn definition_tokens(code: &Code, span: Span) -> Result<Vec<Token<'_>>> {
    let mut tokens = tokens(code, span)?;
    // A tool that indents XML may break the line of a lone `#define` anywhere.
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
    Ok(tokens)
}

fn bit(position: Text) -> Result<Operand> {
    use Primitive::{Int, UInt, ULongLong};
    let index: u32 = position.text.parse().map_err(|_| position.is_not("a bit's position"))?;
    1u64.checked_shl(index)
        .and_then(|value| c::integer(value.into(), &[Int, UInt, ULongLong], Target::Linux64))
        .ok_or_else(|| Error::new(position.span, format!("no integer type has a bit {index}")))
}

/// Checks each `bitpos` in a block that is named after a type.
fn check_bit_positions(document: &Document, scope: &Scope) -> Result<()> {
    for enumerant in &document.enumerants {
        let (Value::Bit(position), Some(block)) = (&enumerant.value, enumerant.block) else {
            continue;
        };
        let ty = Type::Named(document.blocks[block].name.text.into());
        if let Class::Int { bits, .. } = scope.class_of(&ty)
            && position.text.parse().is_ok_and(|index: u32| index >= bits)
        {
            let message = format!("`{ty}` has {bits} bits, so it has no bit {}", position.text);
            return Err(Error::new(position.span, message));
        }
    }
    Ok(())
}

fn constant(enumerant: &Enumerant, mut operand: Operand) -> Result<Declared<Constant>> {
    let name = enumerant.name;
    if let Some(suffix) = enumerant.suffix {
        let ty = match suffix.text {
            "i" => Primitive::Int,
            "u" => Primitive::UInt,
            "ull" => Primitive::ULongLong,
            _ => return Err(suffix.is_not("a type of constants").help("use `i`, `u` or `ull`")),
        };
        let converted = match operand.value {
            ir::Value::Int(value) => c::integer(value, &[ty], Target::Linux64),
            _ => None,
        };
        operand = converted.ok_or_else(|| {
            Error::new(
                name.span,
                format!("the value of `{}` does not fit `{}`", name.text, ty.c_name()),
            )
        })?;
    }
    let api = enumerant.api.map(Text::identifier).transpose()?.map(String::from);
    let item = Constant { api, ..Constant::new(name.text, operand.value, operand.ty) };
    Ok(Declared { item, span: name.span })
}

/// Joins the constants that needed no evaluation with those that did.
fn add_literals(
    registry: &mut Registry,
    mut literals: Vec<Constant>,
    document: &Document,
) -> Result<()> {
    let mut computed = std::mem::take(&mut registry.constants);
    let twin = |constant: &Constant| {
        let twins = &literals[ir::entries(&literals, &constant.name)];
        twins.iter().find(|twin| twin.api == constant.api)
    };
    if let Some(clash) =
        computed.iter().find(|&constant| twin(constant).is_some_and(|twin| twin != constant))
    {
        let names = document.enumerants.iter().map(|enumerant| enumerant.name);
        let last = names.rev().find(|name| name.text == clash.name);
        return Err(Error::defined_twice(
            last.map_or(Span::default(), |name| name.span),
            &clash.name,
        ));
    }
    computed.retain(|constant| twin(constant).is_none());
    literals.append(&mut computed);
    literals.sort_by(|a, b| (&a.name, &a.api).cmp(&(&b.name, &b.api)));
    registry.constants = literals;
    Ok(())
}

type Expressions<'e, 'a> = [(&'e Enumerant<'a>, Vec<Token<'a>>)];

/// The state of reading for one target.
struct Reading<'a> {
    preprocessor: Preprocessor<'a>,
    scope: Scope<'a>,
    /// Buffers for one snippet's tokens, as written and expanded.
    written: Vec<Token<'a>>,
    expanded: Vec<Token<'a>>,
}

impl<'a> Reading<'a> {
    fn new(target: Target, literals: &'a [Constant], arena: &'a Arena) -> Result<Self> {
        let mut preprocessor = Preprocessor::new(target, arena);
        for line in PRELUDE {
            let mut tokens = Vec::new();
            c::lex(line, 0, &mut tokens)?;
            preprocessor.predefine(&tokens)?;
        }
        let scope = Scope::new(target, literals);
        Ok(Self { preprocessor, scope, written: Vec::new(), expanded: Vec::new() })
    }

    fn types(
        &mut self,
        document: &Document<'a>,
        definitions: &[Vec<Token<'a>>],
        expressions: &Expressions<'_, 'a>,
    ) -> Result<()> {
        for name in document.foreign.iter().filter(|name| c::can_name_type(name.text)) {
            self.scope.mention(name.text, TypeKind::Foreign, name.span);
        }
        // As macros, enumerants can be used before they are defined.
        for (enumerant, value) in expressions {
            let mark = |text| Token::new(Kind::Punctuation, text, enumerant.name.span);
            let body = [&[mark("(")], &value[..], &[mark(")")]].concat();
            self.preprocessor.define_object(enumerant.name.text, body);
        }
        for definition in definitions {
            self.expanded.clear();
            self.preprocessor.run(definition, &mut (), &mut self.expanded)?;
            // Khronos has released typedefs without their semicolon.
            if let Some(last) = self.expanded.last() {
                self.expanded.push(Token::new(Kind::Punctuation, ";", last.span));
            }
            Parser::new(&self.expanded, Span::default(), &mut self.scope)
                .whole(Parser::declarations)?;
        }
        Ok(())
    }

    fn constants(&mut self, expressions: &Expressions<'_, 'a>) -> Result<()> {
        let macros = &mut self.preprocessor.macros;
        for (enumerant, value) in expressions {
            let operand = c::evaluate_value(value, enumerant.name.span, macros, &mut self.scope)?;
            self.scope.items.constants.push(constant(enumerant, operand)?);
        }
        c::declare_macros(macros, &mut self.scope, |_| false)
    }

    fn command(
        &mut self,
        command: &document::Command<'a>,
        code: &'a Code,
    ) -> Result<(Token<'a>, Command)> {
        let (name, returns) = self.parser(code, command.proto.code)?.whole(Parser::named_type)?;
        let mut params = Vec::with_capacity(command.params.len());
        for part in &command.params {
            let param =
                self.parser(code, part.code)?.whole(|parser| parser.parameter(params.len()))?;
            let (group, len) = (part.group.map(String::from), part.len.map(String::from));
            params.push(ir::Param { group, len, ..param });
        }
        if matches!(&params[..], [only] if only.ty == Type::Primitive(Primitive::Void)) {
            params.clear();
        }
        let signature =
            Signature { returns, returns_group: command.proto.group.map(String::from), params };
        let is_deprecated =
            command.affixes.iter().flatten().any(|affix| affix.text.ends_with("_DEPRECATED"));
        let deprecated = is_deprecated.then_some(Deprecation { since: None });
        Ok((name, Command { deprecated, ..Command::new(name.text, signature) }))
    }

    fn parser(&mut self, code: &'a Code, span: Span) -> Result<Parser<'_, 'a>> {
        self.written.clear();
        self.expanded.clear();
        c::lex(code.get(span), span.start as usize, &mut self.written)?;
        self.preprocessor.macros.expand(&self.written, &mut self.expanded)?;
        Ok(Parser::new(&self.expanded, Span { end: span.start + 1, ..span }, &mut self.scope))
    }
}
