//! Joins the selected part of the IR with the overrides, and makes every decision: its result is a
//! [plan](crate::plan).

mod core_feature;
mod exact;
mod gates;
mod groups;
mod imports;
mod layout;
mod model;
mod names;
mod obstacles;
mod params;
mod records;
mod stale;
mod tables;
mod templates;
mod trace;
mod typed;
mod types;

pub(crate) use {
    imports::{drop_broken_bridges, share_types},
    names::is_taken_in_sys,
};

use crate::{Coverage, Layers, Todo, Unit, plan};
use khronogen_registry::{Diagnostic, Overrides, Result, ir::TypeKind};
use khronogen_templates::support;
use model::Model;
use typed::Planner;

/// A unit's plan, and what was noticed on the way.
pub(crate) struct Resolved<'a> {
    pub plan: plan::Api<'a>,
    pub warnings: Vec<Diagnostic>,
    pub todo: Vec<Todo>,
    pub coverage: Coverage,
}

/// Such a spec says by itself which constants go together.
fn has_enums(unit: &Unit) -> bool {
    unit.spec.registry.types.iter().any(|def| matches!(def.kind, TypeKind::Enum(_)))
}

/// Plans `unit`. `overrides` are its own with the user's added, and `taken` other units' modules.
pub(crate) fn unit<'a>(
    unit: &'a Unit,
    overrides: &'a Overrides,
    layers: Layers,
    taken: &[&str],
) -> Result<Resolved<'a>> {
    let is_typed = layers == Layers::Typed && (overrides.typed.is_some() || has_enums(unit));
    let needed = templates::always_needed(unit.templates, is_typed);
    let mut model = Model::new(unit, overrides, &needed)?;
    model.resolve_trace();
    let module = unit.module(overrides);
    let reserved = [plan::SUPPORT, "lib", "std", "core", "libloading", "bytemuck", "default"];
    if plan::is_keyword(module) || reserved.contains(&module) || taken.contains(&module) {
        let error =
            Diagnostic::error(format!("{} cannot have a module called `{module}`", unit.name));
        return Err(error.help(format!(
            "give it another with `--module`, or in an overrides file:\nunit = \"{}\"\n[api]\nmodule = \"<name>\"",
            unit.name
        )));
    }
    let mut warnings = model.warnings_of_dropped();
    let (mut todo, mut flaws) = (Vec::new(), model.flaws.clone());
    let mut sys_templates = model.fitting(unit.templates.sys.iter(), &[], &mut warnings);
    let mut chosen = is_typed.then(|| match overrides.typed {
        Some(_) => model.choose_templates(unit.templates, &mut warnings),
        None => Vec::new(),
    });

    // Templates are written for what the unit's own overrides give.
    let has_templates =
        !sys_templates.is_empty() || chosen.as_ref().is_some_and(|it| !it.is_empty());
    let base = (has_templates && !unit.users_overrides.is_empty())
        .then(|| Model::new(unit, &unit.overrides, &needed))
        .transpose()?;
    let all_templates = sys_templates.iter().chain(chosen.iter().flatten()).copied();
    match base.as_ref().and_then(|base| model.changed_under(all_templates, base)) {
        Some(name) if unit.templates.give_way => {
            let reason = format!("they were written for another `{name}`");
            warnings.push(model.left_out("typed commands and helpers", &reason));
            (sys_templates, chosen) = (Vec::new(), None);
        }
        name => flaws.extend(name.as_deref().map(templates::changed_under_templates)),
    }

    let is_kept = |name: &&str| chosen.iter().flatten().any(|it| it.name == *name);
    let extras = unit.templates.extras.iter().filter(|_| chosen.is_some()).map(|it| it.name);
    let helpers_left_out = extras.filter(|name| !is_kept(name)).collect();

    let mut support = Vec::from_iter(model.library.as_ref().map(|_| &support::LIBRARY));
    let mut typed = None;
    if let Some(chosen) = chosen.filter(|_| flaws.is_empty()) {
        let base = base.as_ref().filter(|_| !chosen.is_empty());
        let base = base.map(|base| Planner::run(unit, base, &chosen, None));
        let mut planner = Planner::run(unit, &model, &chosen, base.as_ref());
        support.extend(planner.support());
        flaws.append(&mut planner.flaws);
        warnings.append(&mut planner.warnings);
        (typed, todo) = (Some(planner.plan), planner.todo);
    }
    if let Some(flaw) = flaws.into_iter().next() {
        return Err(flaw);
    }
    typed.iter_mut().for_each(|typed| model.divide_by_core(unit, typed));
    todo.extend(stale::stale_overrides(unit, overrides));
    let sys = plan::Sys { templates: sys_templates, ..model.sys };
    Ok(Resolved {
        plan: plan::Api { feature: &unit.name, module, sys, typed, support },
        warnings,
        todo,
        coverage: Coverage { helpers_left_out, ..model.coverage },
    })
}
