//! Which versions and extensions a selection means.

use super::Selection;
use foldhash::{HashMap, HashSet};
use khronogen_registry::ir::{Extension, Provider, ProviderKind, Registry, Section, Version};
use khronogen_registry::overrides::{is_pattern, matches};
use khronogen_registry::{Diagnostic, Result};
use std::collections::{BTreeMap, BTreeSet};

/// Whose extensions are preferred as an item's home and for a value's name, in order.
const STANDARD_VENDORS: [&str; 4] = ["khr", "arb", "oes", "ext"];

/// A checked [`Selection`].
pub(crate) struct Choice<'a> {
    pub api: String,
    pub providers: Vec<&'a Provider>,
    /// Whether nothing of the API was ruled out.
    pub is_everything: bool,
    profile: Option<String>,
    /// Those of `providers`.
    names: HashSet<&'a str>,
}

impl<'a> Choice<'a> {
    pub fn new(registry: &'a Registry, selection: &Selection) -> Result<Self> {
        let api = main_api(registry, selection.api.as_deref())?;
        let mut choice = Self {
            providers: choose_versions(registry, &api, selection.version)?,
            is_everything: selection.version.is_none()
                && selection.profile.is_none()
                && selection.extensions.is_none(),
            profile: selection.profile.clone(),
            names: HashSet::default(),
            api,
        };
        choice.check_profile(registry)?;
        let mut extensions = choice.choose_extensions(registry, selection.extensions.as_deref())?;
        extensions.sort_by_key(|extension| {
            let is_vendor =
                |standard: &&str| standard.eq_ignore_ascii_case(vendor(&extension.name));
            STANDARD_VENDORS.iter().position(is_vendor).unwrap_or(STANDARD_VENDORS.len())
        });
        choice.providers.extend(extensions);
        choice.providers.extend(
            registry.providers.iter().filter(|provider| provider.kind == ProviderKind::Header),
        );
        choice.names.extend(choice.providers.iter().map(|it| &*it.name));
        Ok(choice)
    }

    /// The names that the chosen providers give, each with those that give it.
    pub fn provided(&self) -> HashMap<&'a str, Vec<&'a Provider>> {
        let mut provided: HashMap<_, Vec<&Provider>> = HashMap::default();
        for &provider in &self.providers {
            for section in provider.sections.iter().filter(|section| self.applies(section)) {
                for name in names_in(section) {
                    if section.removes {
                        provided.remove(name);
                        continue;
                    }
                    let providers = provided.entry(name).or_default();
                    if providers.last().is_none_or(|last| !std::ptr::eq(*last, provider)) {
                        providers.push(provider);
                    }
                }
            }
        }
        provided
    }

    pub fn applies(&self, section: &Section) -> bool {
        let in_profile = match (&section.profile, &self.profile) {
            (None, _) => true,
            (Some(only), Some(chosen)) => only == chosen,
            (Some(_), None) => !section.removes,
        };
        let is_met = |all: &Vec<String>| all.iter().all(|name| self.names.contains(&**name));
        in_profile
            && section.api.as_ref().is_none_or(|api| *api == self.api)
            && (section.depends.is_empty() || section.depends.iter().any(is_met))
    }

    fn check_profile(&self, registry: &Registry) -> Result<()> {
        let Some(profile) = &self.profile else { return Ok(()) };
        let sections = versions(registry)
            .filter(|(api, ..)| *api == self.api)
            .flat_map(|(.., provider)| &provider.sections);
        let known = sections.filter_map(|section| section.profile.clone()).collect();
        one_of(&format!("a profile of {}", self.api), profile, &known)
    }

    fn choose_extensions(
        &self,
        registry: &'a Registry,
        wanted: Option<&[String]>,
    ) -> Result<Vec<&'a Provider>> {
        let supports =
            |extension: &Extension, api: &str| extension.supported.iter().any(|name| name == api);
        let available: BTreeMap<_, _> = extensions(registry)
            .filter(|(provider, _)| is_of(provider, &self.api))
            .map(|(provider, extension)| (provider.name.as_str(), (provider, extension)))
            .collect();
        // A registry may say which extensions fit a profile, as gl.xml does with `glcore`.
        let tag = self.profile.as_ref().map(|profile| format!("{}{profile}", self.api));
        let tag =
            tag.filter(|tag| available.values().any(|(_, extension)| supports(extension, tag)));
        let fits = |extension: &Extension| tag.as_ref().is_none_or(|tag| supports(extension, tag));

        let mut chosen = BTreeSet::new();
        for pattern in wanted.unwrap_or(&["*".to_owned()]) {
            let found = available.iter().filter(|(name, (_, extension))| {
                if is_pattern(pattern) {
                    fits(extension) && matches(pattern, name)
                } else {
                    *name == pattern
                }
            });
            let found: Vec<_> = found.map(|(name, _)| *name).collect();
            if found.is_empty() && wanted.is_some() {
                let error =
                    Diagnostic::error(format!("`{pattern}` matches no extension of {}", self.api));
                return Err(error.suggest(pattern, available.keys().copied()));
            }
            chosen.extend(found);
        }

        Ok(with_dependencies(chosen, &available, &self.providers))
    }

    /// Its versions, with those of its extensions that match `patterns` and what they depend on.
    pub fn narrowed<'p>(
        &self,
        patterns: impl Iterator<Item = &'p String> + Clone,
    ) -> Vec<&'a Provider> {
        let as_extension = |provider: &&'a Provider| match &provider.kind {
            ProviderKind::Extension(extension) => Some((&*provider.name, (*provider, extension))),
            _ => None,
        };
        let available = Available::from_iter(self.providers.iter().filter_map(as_extension));
        let mut all =
            Vec::from_iter(self.providers.iter().copied().filter(|it| as_extension(it).is_none()));
        let chosen =
            available.keys().copied().filter(|name| patterns.clone().any(|it| matches(it, name)));
        all.extend(with_dependencies(chosen.collect(), &available, &all));
        all
    }
}

type Available<'a> = BTreeMap<&'a str, (&'a Provider, &'a Extension)>;

/// Versions are never added: the newest one was the user's choice.
fn with_dependencies<'a>(
    mut chosen: BTreeSet<&'a str>,
    available: &Available<'a>,
    versions: &[&Provider],
) -> Vec<&'a Provider> {
    let mut unvisited: Vec<_> = chosen.iter().copied().collect();
    while let Some(name) = unvisited.pop() {
        let has = |name: &String| {
            chosen.contains(name.as_str()) || versions.iter().any(|it| it.name == *name)
        };
        let cost = |needs: &&Vec<String>| -> (usize, usize) {
            let missing = || needs.iter().filter(|name| !has(name));
            (
                missing().filter(|name| !available.contains_key(name.as_str())).count(),
                missing().count(),
            )
        };
        let cheapest = available[name].1.depends.iter().min_by_key(cost);
        for needed in cheapest.into_iter().flatten() {
            if available.contains_key(needed.as_str()) && chosen.insert(needed) {
                unvisited.push(needed);
            }
        }
    }
    chosen.into_iter().map(|name| available[name].0).collect()
}

pub(crate) fn main_api(registry: &Registry, wanted: Option<&str>) -> Result<String> {
    let mut known: BTreeSet<_> = versions(registry).map(|(api, ..)| api.to_owned()).collect();
    if known.is_empty() {
        known.insert(registry.api.clone());
    }
    match wanted {
        Some(api) => one_of(&format!("an API of the {} registry", registry.api), api, &known)
            .map(|()| api.to_owned()),
        None => Ok(known.take(&registry.api).or(known.pop_first()).unwrap_or_default()),
    }
}

/// Whether `provider` is a version of `api`, or can be had with it.
pub(crate) fn is_of(provider: &Provider, api: &str) -> bool {
    match &provider.kind {
        ProviderKind::Version { apis, .. } => apis.iter().any(|it| it == api),
        ProviderKind::Extension(it) => {
            it.supported.is_empty() || it.supported.iter().any(|it| it == api)
        }
        ProviderKind::Header => true,
    }
}

fn choose_versions<'a>(
    registry: &'a Registry,
    api: &str,
    newest: Option<Version>,
) -> Result<Vec<&'a Provider>> {
    let mut all =
        Vec::from_iter(versions(registry).filter(|it| it.0 == api).map(|it| (it.1, it.2)));
    // One that is built on another comes after all, so that what it removes stays away.
    let base_of = |provider: &'a Provider| match &provider.kind {
        ProviderKind::Version { base, .. } => base.as_deref(),
        _ => None,
    };
    all.sort_by_key(|&(number, provider)| (base_of(provider).is_some(), number));
    if let Some(mut newest) = newest {
        let known = all.iter().map(|it| it.0.to_string()).collect();
        one_of(&format!("a version of {api}"), &newest.to_string(), &known)?;
        all.retain(|it| it.0 <= newest || base_of(it.1).is_none());
        let bases = Vec::from_iter(all.iter().filter_map(|it| base_of(it.1)));
        newest =
            all.iter().filter(|it| bases.contains(&&*it.1.name)).fold(newest, |a, b| a.max(b.0));
        all.retain(|it| it.0 <= newest);
    }
    Ok(all.into_iter().map(|it| it.1).collect())
}

fn one_of(what: &str, name: &str, known: &BTreeSet<String>) -> Result<()> {
    if known.contains(name) {
        return Ok(());
    }
    let known: Vec<_> = known.iter().map(String::as_str).collect();
    let help = match khronogen_registry::nearest(name, known.iter().copied()) {
        _ if known.is_empty() => "there is none to choose".to_owned(),
        // Any number is a slip of one digit from another.
        Some(nearest) if !name.starts_with(|c: char| c.is_ascii_digit()) => {
            format!("did you mean `{nearest}`? The choices are {}", known.join(", "))
        }
        _ => format!("the choices are {}", known.join(", ")),
    };
    Err(Diagnostic::error(format!("`{name}` is not {what}")).help(help))
}

fn versions(registry: &Registry) -> impl Iterator<Item = (&str, Version, &Provider)> {
    let each = registry.providers.iter().filter_map(|provider| match &provider.kind {
        ProviderKind::Version { apis, number, .. } => {
            Some(apis.iter().map(move |api| (api.as_str(), *number, provider)))
        }
        _ => None,
    });
    each.flatten()
}

fn extensions(registry: &Registry) -> impl Iterator<Item = (&Provider, &Extension)> {
    registry.providers.iter().filter_map(|provider| match &provider.kind {
        ProviderKind::Extension(extension) => Some((provider, extension)),
        _ => None,
    })
}

pub(crate) fn names_in(section: &Section) -> impl Iterator<Item = &str> {
    section.types.iter().chain(&section.constants).chain(&section.commands).map(String::as_str)
}

/// The second word of an extension's name: `khr`, `ARB`.
pub(crate) fn vendor(extension: &str) -> &str {
    extension.split('_').nth(1).unwrap_or_default()
}
