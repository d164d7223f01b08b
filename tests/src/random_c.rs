//! Random C, for a compiler to judge.

use crate::Rng;
use std::fmt::Write;

const LITERALS: &[&str] = &[
    "0",
    "1",
    "2",
    "3",
    "7",
    "31",
    "63",
    "255",
    "017",
    "'a'",
    r"'\x7f'",
    r"'\377'",
    "'ab'",
    r#"sizeof "a\101""#,
    "1u",
    "5L",
    "9UL",
    "4ll",
    "6ull",
    "2147483647",
    "2147483648",
    "0x7FFFFFFF",
    "0x80000000",
    "0xFFFFFFFF",
    "0x100000000",
    "0x7FFFFFFFFFFFFFFF",
    "0xFFFFFFFFFFFFFFFF",
    "0.1",
    "0.1f",
    "2.5e3",
    "0x1.8p-3f",
    "sizeof(long)",
    "sizeof(struct S)",
    "_Alignof(union U)",
];
/// What expressions refer to.
pub const DECLARATIONS: &str =
    "union U { short a[3]; char b; }; struct S { char a; double b; union U c; };\n";
const TYPES: &[&str] = &[
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned",
    "long",
    "unsigned long",
    "long long",
    "unsigned long long",
    "_Bool",
    "float",
    "double",
];
const INFIX: &[&str] = &[
    "+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "<", "<=", ">", ">=", "==", "!=", "&&",
    "||",
];

/// A constant expression, which may overflow.
pub fn expression(rng: &mut Rng, depth: u32) -> String {
    let mut pick = |choices: &[&'static str]| *rng.choice(choices).unwrap();
    let (literal, ty, infix, prefix) =
        (pick(LITERALS), pick(TYPES), pick(INFIX), pick(&["-", "+", "~", "!"]));
    let form = if depth == 0 { 0 } else { rng.u32(0..10) };
    let mut inner = || expression(rng, depth - 1);
    match form {
        0 => literal.into(),
        1 => format!("{prefix} {}", inner()),
        2 | 3 => format!("({ty}) {}", inner()),
        4 => format!("({} ? {} : {})", inner(), inner(), inner()),
        5 | 6 => format!("{} {infix} {}", inner(), inner()),
        _ => format!("({} {infix} {})", inner(), inner()),
    }
}

const INTEGERS: &[(&str, u32)] = &[
    ("char", 8),
    ("unsigned char", 8),
    ("_Bool", 1),
    ("short", 16),
    ("unsigned short", 16),
    ("int", 32),
    ("unsigned", 32),
    ("long", 32),
    ("long long", 64),
    ("unsigned long long", 64),
];

/// `count` typedefs of numbers, enums, structs and unions, each of which may use those before it.
pub fn declarations(rng: &mut Rng, count: usize) -> String {
    let others = ["float", "double", "void *"];
    let types = INTEGERS.iter().map(|it| it.0).chain(others).map(|name| (name.to_owned(), true));
    let (mut writer, mut text) = (Writer { rng, types: types.collect(), fields: 0 }, String::new());
    for index in 0..count {
        text += &writer.typedef(format!("T{index}"));
    }
    text
}

struct Writer<'r> {
    rng: &'r mut Rng,
    /// Each with whether there can be an array of it.
    types: Vec<(String, bool)>,
    fields: usize,
}

impl Writer<'_> {
    fn typedef(&mut self, name: String) -> String {
        let (kind, tag) = (
            self.rng.u32(0..10),
            ["", &name, &format!("{name}_tag")][self.rng.usize(0..3)].to_owned(),
        );
        let text = match kind {
            0 => {
                let (ty, align) = (self.rng.choice(INTEGERS).unwrap().0, self.alignment(1));
                format!("typedef {ty} {name}{align};\n")
            }
            1 => {
                let values = [
                    "0",
                    "1",
                    "-1",
                    "200",
                    "40000",
                    "-40000",
                    "0x7FFFFFFF",
                    "0x80000000",
                    "1ll << 40",
                ];
                let mut member =
                    |index| format!("{name}_{index} = {},", self.rng.choice(values).unwrap());
                let members = String::from_iter((0..2).map(&mut member));
                format!("typedef enum{} {tag} {{ {members} }} {name};\n", self.packed(4))
            }
            2 | 3 => {
                let (pack, record) = (1 << self.rng.u32(0..4), self.record(&tag, 2));
                format!("#pragma pack(push, {pack})\ntypedef {record} {name};\n#pragma pack(pop)\n")
            }
            _ => format!("typedef {} {name};\n", self.record(&tag, 2)),
        };
        self.types.push((name, kind != 0));
        text
    }

    fn record(&mut self, tag: &str, depth: u32) -> String {
        let keyword = if self.rng.u32(0..5) == 0 { "union" } else { "struct" };
        let mut text = format!("{keyword}{}{} {tag} {{", self.packed(6), self.alignment(12));
        let has_bits = self.rng.bool();
        for index in 0..self.rng.u32(1..7) {
            self.fields += 1;
            let name = format!("f{}", self.fields);
            let field = match self.rng.u32(0..10) {
                0 if depth > 0 => {
                    format!("{} {}", self.record("", depth - 1), ["", &name][self.rng.usize(0..2)])
                }
                1..6 if has_bits => {
                    let &(ty, most) = self.rng.choice(INTEGERS).unwrap();
                    match self.rng.u32(0..8) {
                        0 if index > 0 => format!("{ty} : 0"),
                        1 if index > 0 => format!("{ty} : {}", self.rng.u32(1..=most)),
                        _ => format!("{ty} {name} : {}{}", self.rng.u32(1..=most), self.packed(40)),
                    }
                }
                kind => {
                    // Mostly numbers, or few records would be free of what compilers disagree on.
                    let choices = if self.rng.u32(0..4) == 0 { self.types.len() } else { 13 };
                    let (ty, can_repeat) = self.types[self.rng.usize(0..choices)].clone();
                    let length = if can_repeat && kind == 9 { "[3]" } else { "" };
                    format!("{ty} {name}{length}{}{}", self.packed(15), self.alignment(15))
                }
            };
            write!(text, " {field};").unwrap();
        }
        text + " }"
    }

    fn packed(&mut self, one_in: u32) -> &'static str {
        if self.rng.u32(0..one_in) == 0 { " __attribute__((packed))" } else { "" }
    }

    fn alignment(&mut self, one_in: u32) -> String {
        let attribute = format!(" __attribute__((aligned({})))", 1 << self.rng.u32(0..6));
        if self.rng.u32(0..one_in) == 0 { attribute } else { String::new() }
    }
}
