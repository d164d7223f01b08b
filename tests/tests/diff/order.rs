//! The order of a spec is no change.

use khronogen_registry::{Source, Spec, ir::Registry};
use khronogen_tests::{Need, Rng, Test, case, paths, rng};
use quick_xml::{Reader, events::Event as Xml};
use std::fs;

pub fn tests() -> [Test; 1] {
    [case!(a_shuffled_spec_differs_in_nothing).needs([Need::Specs])]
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
        assert!(parse(&text) == parse(&shuffled), "{api}");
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
