//! The typed form of each command: whose method it is, what it is called, and whether it is safe.

use super::call::Draft;
use super::roles::Role;
use super::{Kind, Planner};
use crate::TodoKind;
use crate::plan::{Dispatch, HandleKind, Name, Safety, Shape, TypeRef};
use crate::resolve::model::Command;
use crate::resolve::params::Params;
use crate::select::vendor;
use heck::ToSnakeCase;
use khronogen_registry::ir::{Primitive, Type};
use khronogen_registry::overrides::Ownership;
use khronogen_templates::Calls;

/// What is decided for a command before its call is planned.
pub(super) struct Outline<'m, 'a> {
    pub command: &'m Command<'a>,
    pub roles: Vec<Role>,
    pub dispatch: Dispatch,
    pub owner: Option<TypeRef>,
    /// The parameter that becomes `self`. Without one, a method's `self` does not go to C.
    pub receiver: Option<usize>,
}

impl<'m, 'a> Planner<'m, 'a> {
    pub(super) fn resolve_functions(&mut self) {
        let model = self.model;
        let releases = |command: &'m Command<'a>| {
            let all = command.params.iter().chain([&command.returns]);
            all.filter_map(|facts| {
                if let Ownership::ReleasedBy(by) = &facts.ownership { Some(&**by) } else { None }
            })
        };
        // `Clone` and `Drop` are the typed form of these.
        let of_handles =
            self.plan.handles.iter().flat_map(|handle| [handle.retain, handle.release]);
        let counting =
            Vec::from_iter(of_handles.flatten().chain(model.described.iter().flat_map(releases)));
        let mut others = Vec::new();
        for command in &model.described {
            let name = command.ir.name.as_str();
            // One that the overrides rename is wanted under that name.
            let in_template = command.facts.template.as_deref().filter(|path| {
                model.namer.chosen(name).is_none_or(|it| path.ends_with(&format!("::{it}")))
            });
            if let Some(&path) = in_template.and_then(|path| self.offers.get(path)) {
                self.plan.in_templates.push((name, path));
            } else if !counting.contains(&name)
                && releases(command).all(|by| model.command(by).is_some())
            {
                let outline = self.outline(command);
                let (owner, names) = (outline.owner.as_ref(), self.method_names(&outline));
                let name = self.claim_method(owner, name, names);
                self.resolve_function(&outline, name.clone());
                if let Some(roles) = self.roles_with_room(&outline.roles) {
                    let names = vec![format!("{}_into", name.rust)];
                    let rust = self.claim_exactly(outline.owner.as_ref(), name.c_name, names);
                    let with_room = Outline { roles, owner: outline.owner.clone(), ..outline };
                    self.resolve_function(&with_room, Name { rust, ..name });
                }
                others.extend(
                    command
                        .other_form()
                        .filter(|_| !self.has_builders())
                        .map(|other| (other, outline.roles)),
                );
            }
        }
        // Their names yield to those of the first functions.
        for (command, first_roles) in &others {
            let outline = self.outline(command);
            let has_closure = first_roles
                .iter()
                .chain(&outline.roles)
                .any(|it| matches!(it, Role::Closure { .. }));
            let returns_nothing = model.types.is(&command.ir.signature.returns, Primitive::Void);
            if outline.dispatch == Dispatch::Table
                && returns_nothing
                && !has_closure
                && outline.roles != *first_roles
            {
                let (c_name, names) = (command.ir.name.as_str(), self.other_names(&outline));
                let rust = self.claim_exactly(outline.owner.as_ref(), c_name, names);
                let known = self.todo.len();
                self.resolve_function(&outline, Name { c_name, rust, is_public: true });
                self.todo.truncate(known);
            }
        }
        self.plan.functions.sort_by_key(|function| function.name.c_name);
    }

    fn resolve_function(&mut self, outline: &Outline<'_, 'a>, name: Name<'a>) {
        let Outline { command, roles, owner, .. } = outline;
        let c_name = command.ir.name.as_str();
        let closure = roles.iter().position(|role| matches!(role, Role::Closure { .. }));
        let is_optional = closure.is_some_and(|index| command.params[index].is_nullable());
        let mut drafts =
            vec![Draft::of(self, outline, name.clone(), closure.is_some() && !is_optional)];
        let mut claim = |suffix| {
            self.claim_exactly(owner.as_ref(), c_name, vec![format!("{}_{suffix}", name.rust)])
        };
        if drafts[0].function.filling.as_ref().is_some_and(|it| it.answers.is_some()) {
            _ = (claim("as"), claim("text"));
        } else if is_optional {
            let name = Name { rust: claim("with_callback"), ..name.clone() };
            drafts.push(Draft::of(self, outline, name, true));
        }

        // No rule makes a command safe: only a line that was judged on these very parameters does.
        let is_judged = self.model.overrides.safe.get(c_name).is_some();
        let has_lapsed = self.model.has_changed(c_name)
            || drafts.iter().any(|draft| draft.lacks_guard)
            || roles.iter().filter_map(Role::input).any(|shape| self.carries_address(shape));
        let contract = self
            .model
            .overrides
            .commands
            .matching(c_name)
            .rev()
            .find_map(|it| it.facts.contract.as_deref());
        let safety = match (is_judged, has_lapsed) {
            (true, false) => Safety::Safe,
            _ => Safety::Unsafe(contract.filter(|_| !is_judged)),
        };
        if safety == Safety::Unsafe(None) {
            self.ask_for_judgement(
                if is_judged { TodoKind::LapsedSafety } else { TodoKind::CommandWithoutFacts },
                command,
            );
        }
        for mut draft in drafts {
            draft.function.safety = safety;
            self.resolve_queries(outline, &mut draft.function);
            self.plan.functions.push(draft.function);
        }
    }

    /// Asks for the safe commands that have changed to be judged again, though none gets a typed form.
    pub(super) fn ask_about_lapses(&mut self) {
        let model = self.model;
        let has_lapsed = |it: &&Command| {
            model.overrides.safe.get(&it.ir.name).is_some() && model.has_changed(&it.ir.name)
        };
        model
            .described
            .iter()
            .filter(has_lapsed)
            .for_each(|it| self.ask_for_judgement(TodoKind::LapsedSafety, it));
    }

    fn ask_for_judgement(&mut self, kind: TodoKind, Command { ir, .. }: &Command) {
        self.add_todo(kind, &ir.name, &ir.signature.declare_params());
    }

    fn outline<'c>(&self, command: &'c Command<'a>) -> Outline<'c, 'a> {
        let signature = &command.ir.signature;
        let returns_status = self.is_status(&signature.returns) && command.returns.ty.is_none();
        let roles =
            self.roles(Params { all: &signature.params, facts: &command.params }, returns_status);
        let index = match command.facts.receiver.as_deref() {
            Some(name) => signature.params.iter().position(|param| param.name == name),
            None => roles.iter().position(|role| !matches!(role, Role::Out(_) | Role::Fill { .. })),
        };
        let first = index.filter(|&it| !command.params[it].is_nullable()).and_then(|index| {
            match &roles[index] {
                Role::Value(shape @ Shape::Handle(name, _)) => {
                    Some((self.handle(shape), name.clone()))
                }
                _ => None,
            }
        });
        let home = |name: &str| self.model.home(name).map(|provider| &provider.name);
        let extension =
            home(&command.ir.name).and_then(|it| self.ids.get(&(&**it, Kind::Extension)));
        let on = self.plan.handles.iter().find(|handle| {
            command
                .facts
                .on
                .as_deref()
                .is_some_and(|on| on == handle.id || on == self.plan.shown(&handle.id))
        });
        let (dispatch, owner, receiver) = match (self.unit.templates.calls, extension, first) {
            (Calls::ThroughLevels(owners), ..) => {
                let table = self.model.table_of(&command.ir.name);
                let owner = owners.iter().find(|it| table.is_some_and(|table| table.name == it.0));
                let handle = table.and_then(|it| it.handle).map(|it| Type::Named(it.into()));
                let is_own = signature.params.first().map(|it| &it.ty) == handle.as_ref()
                    && matches!(roles.first(), Some(Role::Value(Shape::Handle(..))));
                (Dispatch::Table, owner.map(|it| it.1.into()), is_own.then_some(0))
            }
            (Calls::ThroughTableOf(owner), ..) => (Dispatch::Table, Some(owner.into()), None),
            (_, Some(_), Some((Some(handle), name)))
                if handle.kind == HandleKind::Owned
                    && handle.release.and_then(home) == home(&command.ir.name) =>
            {
                (Dispatch::Carried, Some(name), index)
            }
            (_, Some(value), _) => (Dispatch::Carried, Some(value.as_str().into()), None),
            (_, None, Some((_, name))) => (Dispatch::Process, Some(name), index),
            (_, None, None) => (Dispatch::Process, on.map(|it| it.id.as_str().into()), None),
        };
        Outline { command, roles, dispatch, owner, receiver }
    }

    /// The ways in which names spell the receiver's type, longest first.
    pub(super) fn receiver_words(&self, owner: Option<&TypeRef>) -> Vec<String> {
        let id = owner.map_or("", |owner| &owner.id);
        let handle = self.plan.handles.iter().find(|handle| handle.id == id);
        let facts = handle.and_then(|handle| self.model.overrides.handles.get(handle.c_names[0]));
        let words = facts.into_iter().flat_map(|facts| facts.words.iter().cloned());
        words.chain(owner.filter(|it| it.argument.is_none()).map(|_| id.to_snake_case())).collect()
    }

    /// `clGetKernelArgInfo` on a kernel gives `arg_info`, then `get_arg_info`, then the whole.
    fn method_names(&self, outline: &Outline) -> Vec<String> {
        let c_name = &outline.command.ir.name;
        let whole = self.model.namer.snake(c_name);
        let mut name = format!("_{whole}_");
        match (outline.dispatch, self.model.home(c_name)) {
            (Dispatch::Table, _) => return vec![whole],
            (Dispatch::Carried, Some(extension)) => {
                let tag = format!("{}_", vendor(&extension.name).to_lowercase());
                name.truncate(name.strip_suffix(&tag).unwrap_or(&name).len());
            }
            _ => {}
        }
        let is_extension_value =
            outline.dispatch == Dispatch::Carried && outline.receiver.is_none();
        let mut words =
            self.receiver_words(outline.owner.as_ref()).into_iter().map(|it| format!("_{it}_"));
        if let Some(word) = words.find(|word| name.contains(word) && !is_extension_value) {
            name = name.replacen(&word, "_", 1);
        }
        let with_get = name.trim_matches('_');
        [with_get.strip_prefix("get_").unwrap_or(with_get), with_get, &whole]
            .map(str::to_owned)
            .into()
    }
}
