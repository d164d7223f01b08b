//! Shares one set of selection options out among several specs.

use crate::select::{is_of, main_api};
use crate::{Selection, Unit};
use khronogen_registry::{
    Diagnostic, Result,
    ir::{Provider, ProviderKind},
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

impl Request {
    /// Without the version or the extensions that `others` have and `units` lack.
    #[cfg(feature = "cli")]
    pub fn as_far_as(&self, units: &[Unit], others: &[Unit]) -> Self {
        let names = |units: &[Unit], names: fn(&Provider) -> Vec<String>| {
            let of_unit = |Unit { spec, selection, .. }: &Unit| {
                let api =
                    main_api(&spec.registry, selection.api.as_deref().or(self.api.as_deref()));
                let api = api.or_else(|_| main_api(&spec.registry, None)).unwrap_or_default();
                let providers = spec.registry.providers.iter().filter(move |it| is_of(it, &api));
                Vec::from_iter(providers.flat_map(names))
            };
            Vec::from_iter(units.iter().flat_map(of_unit))
        };
        let is_only_theirs = |wanted: &str, of| {
            [units, others].map(|it| names(it, of).iter().any(|name| matches(wanted, name)))
                == [false, true]
        };
        let mut request = self.clone();
        request
            .extensions
            .iter_mut()
            .for_each(|it| it.retain(|it| !is_only_theirs(it, extension_name)));
        if let Some(wanted) = request.version.as_mut().filter(|it| is_only_theirs(it, versions)) {
            let number = |text: &str| text.parse::<khronogen_registry::ir::Version>().ok();
            let older = names(units, versions).into_iter().filter(|it| number(it) < number(wanted));
            *wanted = older.max_by_key(|it| number(it)).unwrap_or(wanted.clone());
        }
        request
    }

    /// Gives each option to the units that have what it names. With `api`, the version and the
    /// profile are that API's.
    pub fn share_out(&self, units: &mut [Unit]) -> Result<()> {
        let is_chosen = |unit: &&mut Unit| self.api.is_none() || unit.selection.api == self.api;
        if let Some(api) = &self.api {
            let is_settled = units.iter().any(|unit| unit.selection.api == self.api);
            let open = units.iter_mut().filter(|unit| !is_settled && unit.selection.api.is_none());
            holders(open, api, api_names, false).for_each(|it| it.api = Some(api.clone()));
            if units.iter().all(|unit| unit.selection.api != self.api) {
                return Err(Diagnostic::error(format!("no spec can be `{api}`: each has its API")));
            }
        }
        if let Some(text) = &self.version {
            let version = text.parse()?;
            holders(units.iter_mut().filter(is_chosen), text, versions, true)
                .for_each(|it| it.version = Some(version));
        }
        if let Some(profile) = &self.profile {
            holders(units.iter_mut().filter(is_chosen), profile, profiles, true)
                .for_each(|it| it.profile = Some(profile.clone()));
        }
        if let Some(patterns) = &self.extensions {
            units.iter_mut().for_each(|unit| unit.selection.extensions = Some(Vec::new()));
            for pattern in patterns {
                for selection in holders(units.iter_mut(), pattern, extension_name, true) {
                    selection.extensions.get_or_insert_default().push(pattern.clone());
                }
            }
        }
        Ok(())
    }
}

/// The selections of the units among whose `names` is `wanted`. If there is none, that of the unit
/// that comes nearest, so that the error has the best suggestion.
fn holders<'u>(
    units: impl Iterator<Item = &'u mut Unit>,
    wanted: &str,
    names: fn(&Provider) -> Vec<String>,
    within_its_api: bool,
) -> impl Iterator<Item = &'u mut Selection> {
    let names_of = |Unit { spec, selection, .. }: &Unit| {
        let api = main_api(&spec.registry, selection.api.as_deref()).unwrap_or_default();
        let providers =
            spec.registry.providers.iter().filter(|it| !within_its_api || is_of(it, &api));
        Vec::from_iter(providers.flat_map(names))
    };
    let mut candidates = Vec::from_iter(units.map(|unit| (names_of(unit), &mut unit.selection)));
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
        ProviderKind::Version { apis, .. } => apis.clone(),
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
