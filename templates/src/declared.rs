//! Reads an API's `declared.txt`, which says what each of its templates needs and offers.
//!
//! `cargo xtask declare` writes that file from what the compiler finds, and a test keeps it true.

use crate::Template;

/// Gives each of `templates` its lines: a `[name]`, then lines of a key and some names.
pub(crate) fn with_declarations<const N: usize>(
    mut templates: [Vec<Template>; N],
    text: &'static str,
) -> [Vec<Template>; N] {
    for section in text.split("\n[").skip(1) {
        let (name, lines) = section.split_once(']').unwrap_or_default();
        let Some(template) = templates.iter_mut().flatten().find(|it| it.name == name) else {
            continue;
        };
        for (key, names) in lines.lines().filter_map(|line| line.split_once(':')) {
            let list = match key {
                "sys" => &mut template.sys,
                "typed" => &mut template.typed,
                "fellows" => &mut template.fellows,
                _ => &mut template.offers,
            };
            list.extend(names.split_whitespace());
        }
    }
    templates
}
