//! What holds for any spec and any edit.

use khronogen::diff::{Diff, Event, Impact, Kind};
use khronogen_registry::{
    BUILT_IN, Source, Spec,
    ir::{Deprecation, Param, Primitive, ProviderKind, Registry, Type, TypeKind, Value, Version},
};
use khronogen_tests::{Need, Rng, Test, case, paths, rng};
use quick_xml::{Reader, events::Event as Xml};
use std::fs;

const EDITS_PER_API: usize = 40;

pub fn tests() -> [Test; 2] {
    [case!(a_shuffled_spec_differs_in_nothing).needs([Need::Specs]), case!(one_edit_is_one_change)]
}

fn parse(text: &str) -> Registry {
    Spec::parse(&Source::new("spec", text)).unwrap().registry
}

fn a_shuffled_spec_differs_in_nothing() {
    let mut rng = rng();
    for api in ["opencl", "gl", "egl"] {
        let text = fs::read_to_string(paths::pinned_spec(api)).unwrap();
        let shuffled = shuffle(&text[text.find("<registry").unwrap()..], &mut rng);
        assert!(shuffled.matches("<!-- moved -->").count() > 1000);
        let registry = parse(&text);
        assert_eq!(Diff::between(&registry, &registry).unwrap().changes(), []);
        assert_eq!(Diff::between(&registry, &parse(&shuffled)).unwrap().changes(), []);
    }
}

/// `element` with the children of each list in another order, and comments between them.
fn shuffle(element: &str, rng: &mut Rng) -> String {
    const LISTS: [&str; 8] =
        ["registry", "types", "enums", "commands", "feature", "extensions", "extension", "require"];
    let mut reader = Reader::from_str(element);
    let name = match reader.read_event().unwrap() {
        Xml::Start(tag) => LISTS.into_iter().find(|list| tag.name().as_ref() == *list),
        _ => None,
    };
    let Some(name) = name else { return element.to_owned() };
    let position = |reader: &Reader<&[u8]>| reader.buffer_position() as usize;
    let start_tag = &element[..position(&reader)];

    let mut children = Vec::new();
    loop {
        let start = position(&reader);
        match reader.read_event().unwrap() {
            Xml::Start(tag) => drop(reader.read_to_end(tag.name()).unwrap()),
            Xml::Empty(_) => {}
            Xml::End(_) => break,
            _ => continue,
        }
        children.push(shuffle(&element[start..position(&reader)], rng));
    }
    rng.shuffle(&mut children);
    format!("{start_tag}\n{}</{name}>", children.join("\n\t<!-- moved -->  "))
}

/// What an edit must be reported as: its kind, its name and its impact.
type Expected = (Kind, String, Impact);

/// Each gives `None`, and changes nothing, if the item that it drew doesn't suit it.
const EDITS: &[fn(&mut Registry, &mut Rng) -> Option<Expected>] = &[
    |registry, rng| {
        let constant = draw(&mut registry.constants, rng).filter(|c| !c.listed_as_type)?;
        let Value::Int(value) = &mut constant.value else { return None };
        *value ^= 1;
        Some((Kind::Constant, constant.name.clone(), Impact::Abi))
    },
    |registry, rng| {
        let name = draw(&mut registry.constants, rng).filter(|c| !c.listed_as_type)?.name.clone();
        registry.constants.retain(|constant| constant.name != name);
        Some((Kind::Constant, name, Impact::Breaking))
    },
    |registry, rng| {
        let name = draw(&mut registry.commands, rng)?.name.clone();
        registry.commands.retain(|command| command.name != name);
        Some((Kind::Command, name, Impact::Breaking))
    },
    |registry, rng| {
        let command = draw(&mut registry.commands, rng)?;
        let ty = Type::Primitive(Primitive::Int);
        let params = &mut command.signature.params;
        let param = Param { name: "extra".into(), ty, facts: Default::default() };
        params.insert(rng.usize(..=params.len()), param);
        Some((Kind::Command, command.name.clone(), Impact::Abi))
    },
    |registry, rng| {
        let command = draw(&mut registry.commands, rng).filter(|c| c.signature.params.len() > 1)?;
        command.signature.params.swap(0, 1);
        Some((Kind::Command, command.name.clone(), Impact::Abi))
    },
    |registry, rng| {
        let command = draw(&mut registry.commands, rng)?;
        draw(&mut command.signature.params, rng)?.name += "_renamed";
        Some((Kind::Command, command.name.clone(), Impact::Compatible))
    },
    |registry, rng| {
        let command = draw(&mut registry.commands, rng)?;
        command.symbol = Some(format!("{}_v9", command.name));
        Some((Kind::Command, command.name.clone(), Impact::Abi))
    },
    |registry, rng| {
        let command = draw(&mut registry.commands, rng).filter(|c| c.deprecated.is_none())?;
        command.deprecated = Some(Deprecation { since: None });
        Some((Kind::Command, command.name.clone(), Impact::Compatible))
    },
    |registry, rng| {
        let ty = draw(&mut registry.types, rng)?;
        match &mut ty.kind {
            TypeKind::Record(record) => drop(record.fields.pop()?),
            TypeKind::Alias(target) => *target = Type::Array(Box::new(target.clone()), 2),
            _ => return None,
        }
        Some((Kind::Type, ty.name.clone(), Impact::Abi))
    },
    |registry, rng| {
        let provider = draw(&mut registry.providers, rng)?;
        let ProviderKind::Extension(extension) = &mut provider.kind else { return None };
        let had_one = extension.revision.replace(Version { major: 99, minor: 0, patch: None });
        Some((Kind::Extension, provider.name.clone(), Impact::breaking_if(had_one.is_some())))
    },
];

fn draw<'a, T>(items: &'a mut [T], rng: &mut Rng) -> Option<&'a mut T> {
    rng.choice(items.iter_mut())
}

fn one_edit_is_one_change() {
    let mut rng = rng();
    for built_in in BUILT_IN {
        let old = parse(built_in.snapshot);
        let mut edits = 0;
        while edits < EDITS_PER_API {
            let mut new = old.clone();
            let Some(expected) = rng.choice(EDITS).unwrap()(&mut new, &mut rng) else { continue };
            edits += 1;

            let diff = Diff::between(&old, &new).unwrap();
            let [change] = diff.changes() else { panic!("{expected:?}: {diff:#?}") };
            assert_eq!((change.kind, change.name.clone(), change.impact()), expected);
            if let Event::Removed(definition) = &change.event {
                let undone = Diff::between(&new, &old).unwrap();
                let events: Vec<_> = undone.into_iter().map(|change| change.event).collect();
                assert_eq!(events, [Event::Added(definition.clone())]);
            }
        }
    }
}
