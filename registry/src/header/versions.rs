//! When each symbol came, and which older ones it replaced.
//!
//! Beside `cuda.h`, NVIDIA ships `cudaTypedefs.h`. For each generation of a function it has a
//! typedef, `PFN_<name>_v<driver version>`. In the order of those versions the generations are
//! exported as `name`, `name_v2`, `name_v3`, and so on. A function that has a flavour for the
//! per-thread default stream adds `_ptds` or `_ptsz` to both, and may lack the oldest generations.

use super::files::Files;
use crate::c::{Kind, Parser, Preprocessor, Result, Scope, Span, Target, Token};
use crate::equivalence::same_signature;
use crate::ir::{Command, Registry, Signature, Type, TypeKind, Version};
use crate::{Map, limits};
use std::collections::BTreeMap;

/// The generations of each function and flavour, by the driver version that brought them.
type Generations<'s> = Map<(&'s str, &'s str), BTreeMap<u32, &'s Signature>>;

/// Fills in `since` and `fallbacks`. `preprocessor` has read the headers for Windows, which has
/// the functions of the other systems and its own.
pub fn add<'a>(
    registry: &mut Registry,
    files: &mut Files<'a>,
    mut preprocessor: Preprocessor<'a>,
) -> Result<()> {
    let companions = files.all.iter().filter_map(|file| {
        let path = file.path.as_deref()?;
        Some(path.with_file_name(format!("{}Typedefs.h", path.file_stem()?.to_str()?)))
    });
    let companions: Vec<_> = companions.filter(|path| path.is_file()).collect();
    // The typedefs of generations that can no longer be called are behind this.
    let one = Token::new(Kind::Number, "1", Span::default());
    preprocessor.define_object("__CUDA_API_VERSION_INTERNAL", vec![one]);
    let mut tokens = Vec::new();
    for path in companions {
        preprocessor.run(&files.load(&path, Span::default())?, &mut (), &mut tokens)?;
    }
    let mut scope = Scope::new(Target::Windows64, &[]);
    Parser::new(&tokens, Span::default(), &mut scope).whole(Parser::declarations)?;

    let mut generations = Generations::default();
    for definition in scope.items.types.iter().map(|entry| &entry.item) {
        if let TypeKind::Alias(Type::Function(signature)) = &definition.kind
            && let Some((name, Some(version), flavour)) =
                definition.name.strip_prefix("PFN_").map(split)
        {
            generations.entry((name, flavour)).or_default().insert(version, signature);
        }
    }
    for index in 0..registry.commands.len() {
        if let Some((since, fallbacks)) = history(&registry.commands[index], &generations, registry)
        {
            let command = &mut registry.commands[index];
            (command.since, command.fallbacks) = (Some(since), fallbacks);
        }
    }
    Ok(())
}

/// Splits `name_v2_ptsz` into its name, number and flavour.
fn split(symbol: &str) -> (&str, Option<u32>, &str) {
    let flavour = ["_ptds", "_ptsz"].into_iter().find(|end| symbol.ends_with(end)).unwrap_or("");
    let rest = &symbol[..symbol.len() - flavour.len()];
    match rest.rsplit_once("_v").and_then(|(name, number)| Some((name, number.parse().ok()?))) {
        Some((name, number)) => (name, Some(number), flavour),
        None => (rest, None, flavour),
    }
}

/// The oldest driver that can serve `command`, and the older symbols through which it does.
fn history(
    command: &Command,
    generations: &Generations,
    registry: &Registry,
) -> Option<(Version, Vec<String>)> {
    let (name, own, flavour) = split(command.symbol.as_deref().unwrap_or(&command.name));
    let own = own.unwrap_or(1) as usize;
    let newest = generations.get(&(name, ""))?.len();
    let numbered = (1..=newest).rev().zip(generations.get(&(name, flavour))?.iter().rev());
    let mut alike = numbered
        .take(limits::ALIASES)
        .filter(|&(number, (_, signature))| {
            number <= own && same_signature(registry, &command.signature, signature)
        })
        .map(|(number, (&version, _))| (number, version));
    // If the symbol's own typedef disagrees with its declaration, the numbering is not as assumed.
    let (_, mut since) = alike.next().filter(|&(number, _)| number == own)?;
    let mut fallbacks = Vec::new();
    // A generation that programs must ask for by its number differs in meaning from the others.
    for (number, version) in alike.filter(|_| name == command.name) {
        let generation = if number == 1 { String::new() } else { format!("_v{number}") };
        fallbacks.push(format!("{name}{generation}{flavour}"));
        since = version;
    }
    let (major, minor) = (u16::try_from(since / 1000).ok()?, (since % 1000 / 10) as u16);
    Some((Version { major, minor, patch: None }, fallbacks))
}
