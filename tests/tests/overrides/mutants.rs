//! Lines of the built-in overrides, changed at random.

use crate::{attempt, check, line_at_fault};
use khronogen::Unit;
use khronogen_registry::BUILT_IN;
use khronogen_tests::{Rng, rng};
use std::collections::BTreeMap;
use toml::{Table, Value};

const ROUNDS: usize = 2;
const LINES: usize = 60;

/// Words that mean something to C, to Rust or to the generated code.
const WORDS: &str = "fn Self self _ std sys Result Vec Box Error T bool str none void float new \
    visit size len clone info info_as enter text Gl Call Buffer<T> Source<'_> 2d é";
const C_TYPES: [&str; 7] =
    ["struct { int a; }", "void *", "int[3]", "char[]", "void (*)(int)", "double", "unsigned char"];
/// The keys that no built-in line has with each of its values.
const KEYS: [(&str, &str); 3] = [
    (
        "params",
        "raw hidden out status nullable null_fails borrowed mutates inert parent blocks elements input",
    ),
    ("handles", "held exclusive"),
    ("typed", "extension_values pointers_are_results"),
];

/// A line of a section.
type Line = (String, String, Value);

struct Mutator<'u> {
    rng: Rng,
    unit: &'u Unit,
    /// The unit's lines, and those of every API, by section.
    own: BTreeMap<String, Vec<(String, Value)>>,
    all: BTreeMap<String, Vec<(String, Value)>>,
}

fn lines_of<'t>(texts: impl Iterator<Item = &'t str>) -> BTreeMap<String, Vec<(String, Value)>> {
    let mut sections = BTreeMap::<_, Vec<_>>::new();
    for (section, lines) in texts.flat_map(|text| text.parse::<Table>().unwrap()) {
        sections
            .entry(section)
            .or_default()
            .extend(lines.as_table().cloned().into_iter().flatten());
    }
    sections.retain(|_, lines| !lines.is_empty());
    sections
}

impl Mutator<'_> {
    fn line(&mut self) -> Line {
        let mut sections = Vec::from_iter(self.all.keys().cloned());
        sections.extend(
            ["params"; 12].into_iter().chain(["names", "commands"].repeat(3)).map(String::from),
        );
        let section = self.rng.choice(sections).unwrap();
        let from =
            self.own.get(&section).filter(|_| self.rng.u8(..4) > 0).unwrap_or(&self.all[&section]);
        let (mut key, mut value) = self.rng.choice(from).unwrap().clone();
        let mut params = Vec::new();
        if !["api", "typed"].contains(&&*section) && self.rng.u8(..3) > 0 {
            (key, params) = self.key(&section);
        }
        if self.rng.u8(..3) > 0 {
            self.change(&section, &mut value, &params);
        }
        let keys = KEYS.iter().filter(|keys| keys.0 == section).flat_map(|keys| keys.1.split(' '));
        match (self.rng.choice(Vec::from_iter(keys)).filter(|_| self.rng.bool()), &mut value) {
            (Some(more), Value::Table(table)) => {
                _ = table.insert(more.into(), self.rng.bool().into())
            }
            (Some(more), _) => (key, value) = (more.into(), self.rng.bool().into()),
            (None, _) => {}
        }
        (section, key, value)
    }

    /// A name of the spec, and if it is about a command, that one's parameters.
    fn key(&mut self, section: &str) -> (String, Vec<String>) {
        let (registry, rng) = (&self.unit.spec.registry, &mut self.rng);
        let command = rng.choice(&registry.commands).unwrap();
        let params = Vec::from_iter(command.signature.params.iter().map(|it| it.name.clone()));
        let key = match (section, rng.u8(..3)) {
            ("params", _) => {
                let part = rng.choice(
                    params.iter().map(String::as_str).chain(["return", "*"]).collect::<Vec<_>>(),
                );
                let subject = if rng.u8(..8) == 0 {
                    format!("{}*", &command.name[..6.min(command.name.len())])
                } else {
                    command.name.clone()
                };
                format!("{subject}.{}", part.unwrap())
            }
            ("commands" | "safe" | "relied_on", _) | ("names", 0) => command.name.clone(),
            ("constants" | "members" | "queries" | "properties", _) | ("names", 1) => {
                rng.choice(&registry.constants).unwrap().name.clone()
            }
            _ => rng.choice(&registry.types).unwrap().name.clone(),
        };
        (key, params)
    }

    fn change(&mut self, section: &str, value: &mut Value, params: &[String]) {
        match value {
            Value::Boolean(flag) => *flag = !*flag,
            Value::Integer(number) => *number = self.rng.choice([0, 1, 2, 40, 1 << 40]).unwrap(),
            Value::String(text) => *text = self.word(section, params),
            Value::Array(items) => {
                items.iter_mut().take(1).for_each(|it| self.change(section, it, params))
            }
            Value::Table(table) => table.iter_mut().for_each(|(_, it)| {
                if self.rng.bool() {
                    self.change(section, it, params);
                }
            }),
            _ => {}
        }
    }

    fn word(&mut self, section: &str, params: &[String]) -> String {
        let (unit, rng) = (self.unit, &mut self.rng);
        let offers =
            unit.templates.all().flat_map(|it| &it.offers).map(|it| it.rsplit(':').next().unwrap());
        match rng.u8(..8) {
            0..3 if !params.is_empty() && section != "names" => rng.choice(params).unwrap().clone(),
            0 | 1 if section == "names" => {
                format!("{}{}", rng.choice(["Mine", "mine"]).unwrap(), rng.u8(..))
            }
            0..=3 => rng.choice(&unit.spec.registry.types).unwrap().name.clone(),
            4 => rng.choice(C_TYPES).unwrap().to_owned(),
            5 => rng.choice(Vec::from_iter(offers)).unwrap().to_owned(),
            6 => rng.choice(&self.own["names"]).unwrap().1.as_str().unwrap().to_owned(),
            _ => rng.choice(Vec::from_iter(WORDS.split_whitespace())).unwrap().to_owned(),
        }
    }
}

/// One line of text for each, in order.
fn text(lines: &[Line]) -> String {
    lines
        .iter()
        .map(|(section, key, value)| {
            format!("{section}.{key:?} = {}\n", value.to_string().replace('\n', " "))
        })
        .collect()
}

fn holds_for(name: &str) {
    let (mut unit, mut rng) = (Unit::built_in(name).unwrap(), rng());
    if name == "gl" {
        unit.selection.extensions = Some(vec!["GL_KHR_*".into()]);
    }
    let own = BUILT_IN.iter().filter(|it| it.name == name).map(|it| it.overrides);
    let (own, all) = (lines_of(own), lines_of(BUILT_IN.iter().map(|it| it.overrides)));
    for _ in 0..ROUNDS {
        let mut mutator =
            Mutator { rng: rng.fork(), unit: &unit, own: own.clone(), all: all.clone() };
        let mut lines = Vec::from_iter((0..LINES).map(|_| mutator.line()));
        // A line that is refused is dropped, and so is one that takes the typed commands away.
        let bindings = loop {
            let lacks_commands = |unit: &mut Unit, lines: &[Line]| {
                attempt(unit, &text(lines)).is_ok_and(|it| {
                    it.warnings.iter().any(|it| it.message().contains("typed commands are left"))
                })
            };
            lines.remove(match attempt(&mut unit, &text(&lines)) {
                Err(error) => line_at_fault(&error) - 1,
                Ok(bindings)
                    if !bindings
                        .warnings
                        .iter()
                        .any(|it| it.message().contains("typed commands are left")) =>
                {
                    break bindings;
                }
                Ok(bindings) => {
                    check(&bindings, name, "")
                        .unwrap_or_else(|error| panic!("{}\n{error}", text(&lines)));
                    Vec::from_iter(1..=lines.len())
                        .partition_point(|&end| !lacks_commands(&mut unit, &lines[..end]))
                        .min(lines.len() - 1)
                }
            });
        };
        assert!(lines.len() > LINES / 4, "nearly all were refused");
        if let Err(error) = check(&bindings, name, "") {
            let mut compiles = |end: &usize| {
                attempt(&mut unit, &text(&lines[..*end]))
                    .is_ok_and(|it| check(&it, name, "").is_ok())
            };
            let first = Vec::from_iter(1..lines.len()).partition_point(&mut compiles);
            panic!(
                "It stops compiling at\n{}\n{error}\nof\n{}",
                text(&lines[first..=first]),
                text(&lines)
            );
        }
    }
}

#[test]
fn opencl() {
    holds_for("opencl");
}

#[test]
fn cuda() {
    holds_for("cuda");
}

#[test]
fn gl() {
    holds_for("gl");
}

#[test]
fn egl() {
    holds_for("egl");
}

#[test]
fn nvrtc() {
    holds_for("nvrtc");
}
