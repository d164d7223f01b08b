//! Phrases for messages and documentation.

/// `1 command`, `2 commands`
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a, b and c`. A longer list has an item on each line, so that a new one changes only its own.
pub(crate) fn list(items: &[String]) -> String {
    let space = if items.len() > 3 { "\n" } else { " " };
    match items {
        [rest @ .., last] if !rest.is_empty() => {
            format!("{} and{space}{last}", rest.join(&format!(",{space}")))
        }
        _ => items.concat(),
    }
}
