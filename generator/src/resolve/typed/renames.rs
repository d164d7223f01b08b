//! Keeps what templates use as they know it, whatever a user's overrides say. What was renamed gets
//! its old name too, privately; what was reshaped is an error.

use super::Planner;
use crate::plan::{Name, Safety, TypeRef, Typed};
use crate::resolve::templates::changed_under_templates;
use foldhash::HashSet;
use khronogen_registry::Diagnostic;

impl<'a> Planner<'_, 'a> {
    /// A template rests on the types of what it calls, though it may never name them.
    pub(super) fn need_what_is_implied(&mut self, base: &Self) {
        let functions = base.plan.functions.iter().map(|it| (&it.name, &it.signature));
        let all = functions.chain(base.plan.queries.iter().map(|it| (&it.name, &it.signature)));
        for (_, signature) in all.filter(|it| base.needs.contains(it.0.c_name)) {
            let types = signature.params.iter().map(|it| &it.1).chain(&signature.results);
            let named = types.filter_map(|ty| Some(&ty.shape()?.named()?.id));
            for id in named.chain(signature.generics.iter().flat_map(|it| &it.1)) {
                self.needs.extend(base.ids.iter().filter(|it| it.1 == id).map(|it| it.0.0));
            }
        }
    }

    pub(super) fn keep_for_templates(&mut self, base: &Typed<'a>) {
        let (mut plan, base_model) =
            (std::mem::take(&mut self.plan), self.base.map_or(self.model, |it| it.model));
        let mut changed = Vec::new();
        changed.extend(
            base.structs.iter().filter(|it| !plan.structs.contains(it)).map(|it| it.c_name),
        );
        changed.extend(
            base.handles
                .iter()
                .filter(|it| !plan.handles.iter().any(|ours| ours.is_like(it)))
                .map(|it| it.c_names[0]),
        );
        let builders = HashSet::from_iter(plan.builders.iter().map(|it| &it.id));
        changed.extend(
            base.builders.iter().filter(|it| !builders.contains(&it.id)).map(|it| &*it.ir.name),
        );
        let extensions = HashSet::from_iter(plan.extensions.iter().map(|it| &it.id));
        changed.extend(
            base.extensions
                .iter()
                .filter(|it| !extensions.contains(&it.id))
                .map(|it| &*it.provider.name),
        );
        for theirs in &base.callbacks {
            let ours = plan.callbacks.iter().find(|it| it.id == theirs.id);
            let is_same = ours.is_some_and(|it| {
                (it.signature, it.runs_once, &it.arguments, &it.returns)
                    == (theirs.signature, theirs.runs_once, &theirs.arguments, &theirs.returns)
            });
            changed.extend((!is_same).then_some(theirs.id));
        }
        for (theirs, group) in base.groups.iter().zip(&base_model.groups) {
            let index = self.model.group_id(group.name).filter(|&index| {
                let ours = &self.model.groups[index];
                ours.is_flags == group.is_flags
                    && self.model.types.number(&ours.raw) == base_model.types.number(&group.raw)
            });
            match index.map(|index| &mut plan.groups[index].members) {
                Some(ours) if self.needs.contains(group.name) => self.keep(
                    ours,
                    &theirs.members,
                    |it| &mut it.name,
                    |_, _| true,
                    |_| Some(theirs.id.as_str().into()),
                ),
                Some(_) => {}
                None => changed.push(group.name),
            }
        }
        for theirs in &base.lists {
            match plan.lists.iter_mut().find(|it| it.id == theirs.id) {
                Some(ours) => self.keep(
                    &mut ours.keys,
                    &theirs.keys,
                    |it| &mut it.name,
                    |a, b| (&a.shape, a.is_list) == (&b.shape, b.is_list),
                    |_| Some(theirs.id.as_str().into()),
                ),
                None => changed.push(base_model.groups[theirs.group].name),
            }
        }
        let is_callable =
            |ours: Safety, theirs: Safety| ours == Safety::Safe || theirs != Safety::Safe;
        self.keep(
            &mut plan.functions,
            &base.functions,
            |it| &mut it.name,
            |a, b| {
                a.signature == b.signature
                    && is_callable(a.safety, b.safety)
                    && a.answers().is_some() == b.answers().is_some()
            },
            |it| it.signature.owner.clone(),
        );
        self.keep(
            &mut plan.queries,
            &base.queries,
            |it| &mut it.name,
            |a, b| a.signature == b.signature && is_callable(a.safety, b.safety),
            |it| it.signature.owner.clone(),
        );
        let statuses = [self.model, base_model]
            .map(|it| it.overrides.typed.as_ref().and_then(|it| it.status.as_deref()));
        let status = statuses[1].filter(|_| statuses[0] != statuses[1]);
        self.flaws.extend(
            changed
                .into_iter()
                .find(|name| self.needs.contains(name))
                .or(status)
                .map(changed_under_templates),
        );
        self.refuse_shadows(&plan, base);
        self.plan = plan;
    }

    /// Makes sure that `ours` has each of `theirs` that templates use, under its name there.
    fn keep<T: Clone>(
        &mut self,
        ours: &mut Vec<T>,
        theirs: &[T],
        name_of: for<'t> fn(&'t mut T) -> &'t mut Name<'a>,
        fits: impl Fn(&T, &T) -> bool,
        owner_of: impl Fn(&T) -> Option<TypeRef>,
    ) {
        for mut wanted in theirs.iter().cloned() {
            let old = name_of(&mut wanted).clone();
            if !self.needs.contains(old.c_name) {
                continue;
            }
            let Some(index) = ours
                .iter_mut()
                .position(|it| name_of(it).c_name == old.c_name && fits(it, &wanted))
            else {
                return self.flaws.push(changed_under_templates(old.c_name));
            };
            let owner = owner_of(&wanted);
            match ours
                .iter_mut()
                .position(|it| name_of(it).rust == old.rust && owner_of(it) == owner)
            {
                Some(holder) if holder == index => {}
                Some(holder) => self.flaws.push(match name_of(&mut ours[holder]) {
                    same if same.c_name == old.c_name => changed_under_templates(old.c_name),
                    other => taken(other),
                }),
                None => {
                    let mut twin = ours[index].clone();
                    for suffix in ["", "_as", "_text"] {
                        self.claim_exactly(
                            owner.as_ref(),
                            old.c_name,
                            vec![old.rust.clone() + suffix],
                        );
                    }
                    *name_of(&mut twin) = Name { is_public: false, ..old };
                    ours.push(twin);
                }
            }
        }
    }

    /// A new method must not stand in the way of one that templates reach through a trait or `Deref`.
    fn refuse_shadows(&mut self, plan: &Typed<'a>, base: &Typed<'a>) {
        let methods = |plan: &Typed<'a>| -> Vec<(Name<'a>, String)> {
            let functions = plan.functions.iter().map(|it| (&it.name, &it.signature.owner));
            let all =
                functions.chain(plan.queries.iter().map(|it| (&it.name, &it.signature.owner)));
            all.filter_map(|(name, owner)| Some((name.clone(), owner.as_ref()?.id.clone())))
                .collect()
        };
        let known = HashSet::from_iter(methods(base).into_iter().map(|it| (it.0.rust, it.1)));
        let known_names = HashSet::from_iter(known.iter().map(|it| &it.0));
        let is_new = |it: &(Name, String)| !known.contains(&(it.0.rust.clone(), it.1.clone()));
        for (name, owner) in methods(plan).into_iter().filter(is_new) {
            let is_wrapper = self.offers.contains(&*owner) && plan.has_process_table;
            let is_offered = |offer: &&str| {
                offer
                    .split_once("::")
                    .is_some_and(|it| it.1 == name.rust && (is_wrapper || it.0 == "*"))
            };
            if self.offers.iter().any(is_offered) || is_wrapper && known_names.contains(&name.rust)
            {
                self.flaws.push(taken(&name));
            }
        }
    }
}

fn taken(name: &Name) -> Diagnostic {
    Diagnostic::error(format!("`{}` becomes `{}` in Rust, which is taken", name.c_name, name.rust))
}
