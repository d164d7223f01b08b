//! Shares one set of selection options out among several specs.

use crate::Selection;
use khronogen_registry::{
    Diagnostic, Result,
    ir::{Provider, ProviderKind, Registry},
    nearest,
    overrides::matches,
};

/// The selection options, as the user gave them.
#[derive(Debug, Clone, Default)]
pub(crate) struct Request {
    pub api: Option<String>,
    pub version: Option<String>,
    pub profile: Option<String>,
    pub extensions: Option<Vec<String>>,
}

/// A spec, and its share so far.
type Share<'a> = (&'a Registry, Selection);

impl Request {
    /// The selection of each registry. An option goes to those that have what it names; with
    /// `api`, the version and the profile are that API's.
    pub fn share_out<'a>(
        &self,
        registries: impl Iterator<Item = &'a Registry>,
    ) -> Result<Vec<Selection>> {
        let mut shares: Vec<Share> = registries.map(|r| (r, Selection::default())).collect();
        let is_chosen = |selection: &Selection| selection.api == self.api;
        if let Some(api) = &self.api {
            for selection in holders(shares.iter_mut(), api, api_names) {
                selection.api = Some(api.clone());
            }
        }
        if let Some(text) = &self.version {
            let version = text.parse().map_err(Diagnostic::error)?;
            let chosen = shares.iter_mut().filter(|share| is_chosen(&share.1));
            holders(chosen, text, versions).for_each(|selection| selection.version = Some(version));
        }
        if let Some(profile) = &self.profile {
            let chosen = shares.iter_mut().filter(|share| is_chosen(&share.1));
            for selection in holders(chosen, profile, profiles) {
                selection.profile = Some(profile.clone());
            }
        }
        if let Some(patterns) = &self.extensions {
            shares.iter_mut().for_each(|share| share.1.extensions = Some(Vec::new()));
            for pattern in patterns {
                for selection in holders(shares.iter_mut(), pattern, extension_name) {
                    selection.extensions.get_or_insert_default().push(pattern.clone());
                }
            }
        }
        Ok(shares.into_iter().map(|(_, selection)| selection).collect())
    }
}

/// The selections of the specs among whose `names` is `wanted`. If there is none, that of the spec
/// that comes nearest, so that the error has the best suggestion.
fn holders<'s, 'r: 's>(
    shares: impl Iterator<Item = &'s mut Share<'r>>,
    wanted: &str,
    names: fn(&Provider) -> Vec<String>,
) -> impl Iterator<Item = &'s mut Selection> {
    let mut candidates: Vec<(Vec<_>, _)> = shares
        .map(|(registry, selection)| {
            (registry.providers.iter().flat_map(names).collect(), selection)
        })
        .collect();
    let all = || candidates.iter().flat_map(|(names, _)| names).map(String::as_str);
    let pattern = match all().any(|name| matches(wanted, name)) {
        true => Some(wanted),
        false => nearest(wanted, all()).or(all().next()),
    };
    if let Some(pattern) = pattern.map(str::to_owned) {
        candidates.retain(|(names, _)| names.iter().any(|name| matches(&pattern, name)));
    }
    candidates.into_iter().map(|(_, selection)| selection)
}

fn api_names(provider: &Provider) -> Vec<String> {
    match &provider.kind {
        ProviderKind::Version { api, .. } => vec![api.clone()],
        _ => Vec::new(),
    }
}

fn versions(provider: &Provider) -> Vec<String> {
    match &provider.kind {
        ProviderKind::Version { number, .. } => vec![number.to_string()],
        _ => Vec::new(),
    }
}

fn profiles(provider: &Provider) -> Vec<String> {
    provider.sections.iter().filter_map(|section| section.profile.clone()).collect()
}

fn extension_name(provider: &Provider) -> Vec<String> {
    match provider.kind {
        ProviderKind::Extension(_) => vec![provider.name.clone()],
        _ => Vec::new(),
    }
}
