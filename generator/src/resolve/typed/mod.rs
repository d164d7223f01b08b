//! Plans the typed layer. A fact that does not fit what it is about is passed over.

mod builders;
mod call;
mod callbacks;
mod catalogue;
mod forms;
mod functions;
mod hooks;
mod lengths;
mod outputs;
mod queries;
mod renames;
mod roles;
mod setters;
mod shape;
mod tagged_names;
mod types;

use super::Model;
use super::names::{Scope, TAKEN_IN_TYPED, TAKEN_METHODS};
use crate::plan::{Name, Shape, Ty, TypeRef, Typed};
use crate::{Todo, TodoKind, Unit};
use foldhash::{HashMap, HashSet};
use khronogen_registry::ir::{Type, TypeKind};
use khronogen_registry::{Diagnostic, Unmatched};
use khronogen_templates::{Calls, Template, support};

/// What a type is to its C name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Itself,
    /// The property list over that group.
    List,
    /// Its name is the overrides' own.
    Callback,
    /// The value that has the commands of that extension.
    Extension,
}

pub(super) struct Planner<'m, 'a> {
    pub plan: Typed<'a>,
    pub flaws: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    pub todo: Vec<Todo>,
    unit: &'a Unit,
    tagged: Option<tagged_names::TaggedNames<'a>>,
    model: &'m Model<'a>,
    /// The plan without the user's overrides, if there are any.
    base: Option<&'m Planner<'m, 'a>>,
    /// What the templates define, and the C names whose typed forms they use.
    offers: HashSet<&'static str>,
    needs: HashSet<&'a str>,
    /// Each type's id by its C name.
    ids: HashMap<(&'a str, Kind), String>,
    type_names: Scope<'a>,
    /// The index of each builder, by its id; and the ids of those that have a lifetime.
    builders: HashMap<String, usize>,
    lifetimes: HashSet<String>,
    /// The typedefs of each type that has a name.
    aliases: HashMap<&'a str, Vec<&'a str>>,
    /// By the id of the type that has them; free functions by the empty one.
    method_names: HashMap<String, Scope<'a>>,
}

impl<'m, 'a> Planner<'m, 'a> {
    /// With no templates there are flag and value types alone.
    pub fn run(
        unit: &'a Unit,
        model: &'m Model<'a>,
        templates: &[&'static Template],
        base: Option<&'m Self>,
    ) -> Self {
        let offers: HashSet<_> =
            templates.iter().flat_map(|it| it.offers.iter().copied()).collect();
        let mut aliases = HashMap::<_, Vec<_>>::default();
        for def in model.definitions.iter().map(|it| it.ir) {
            if let TypeKind::Alias(Type::Named(of)) = &def.kind {
                aliases.entry(&**of).or_default().push(&*def.name);
            }
        }
        let mut planner = Self {
            aliases,
            plan: Typed {
                introduction: unit.templates.introduction,
                templates: templates.to_vec(),
                bridges: unit.templates.bridges,
                packages: (unit.templates.packages.iter())
                    .filter(|it| templates.iter().any(|template| template.name == it.0))
                    .map(|it| (it.1, it.2))
                    .collect(),
                lists_providers: unit
                    .templates
                    .support
                    .iter()
                    .any(|it| it.name == support::PROVIDER.name),
                has_process_table: !templates.is_empty()
                    && unit.templates.calls == Calls::ThroughProcess,
                ..Typed::default()
            },
            flaws: Vec::new(),
            warnings: Vec::new(),
            todo: Vec::new(),
            type_names: Scope::reserving(offers.iter().copied().chain(TAKEN_IN_TYPED.split(' '))),
            needs: templates.iter().flat_map(|it| it.typed.iter().copied()).collect(),
            ids: HashMap::default(),
            builders: HashMap::default(),
            lifetimes: HashSet::default(),
            method_names: HashMap::default(),
            tagged: tagged_names::TaggedNames::of(model),
            unit,
            model,
            base,
            offers,
        };
        base.inspect(|base| planner.need_what_is_implied(base));
        planner.resolve_groups();
        if templates.is_empty() {
            planner.resolve_synonyms();
            planner.ask_about_lapses();
            return planner;
        }
        planner.resolve_handles();
        planner.resolve_structs();
        planner.resolve_builders();
        planner.resolve_synonyms();
        planner.resolve_catalogue();
        planner.resolve_lists();
        planner.resolve_extensions();
        planner.resolve_providers();
        if unit.templates.infers_extensions {
            planner.resolve_proofs();
        }
        planner.resolve_callbacks();
        planner.resolve_functions();
        base.inspect(|base| planner.keep_for_templates(&base.plan));
        planner
    }

    /// The shared templates that the layer uses.
    pub fn support(&self) -> Vec<&'static Template> {
        let plan = &self.plan;
        let own = self.unit.templates.support.iter().filter(|_| !plan.templates.is_empty());
        let lists = (!plan.lists.is_empty()).then_some(&support::PROPERTIES);
        let structs =
            (!plan.structs.is_empty() || !plan.builders.is_empty()).then_some(&support::TEXT_FIELD);
        own.copied().chain(lists).chain(structs).chain(&support::GROUPS).collect()
    }

    /// The name that the overrides choose, or else the rule's.
    fn type_name(&self, c_name: &str) -> String {
        match &self.tagged {
            Some(names) => {
                self.model.namer.chosen(c_name).unwrap_or_else(|| names.type_name(c_name).into())
            }
            None => self.model.namer.type_name(c_name),
        }
    }

    fn group_by_id(&self, id: &str) -> Option<usize> {
        self.plan.groups.iter().position(|it| it.id == id)
    }

    fn is_status(&self, ty: &Type) -> bool {
        (self.plan.has_process_table || self.has_builders()) && self.model.is_status(ty)
    }

    /// Whether a template has the hook `name` of this `kind`, for these `types`.
    fn has_hook<'t>(
        &mut self,
        kind: &str,
        name: &str,
        types: impl IntoIterator<Item = &'t Ty>,
        command: &str,
    ) -> bool {
        // A hook is written for the kind of handle that the unit's own overrides give.
        let is_as_written = |ty: &Ty| match (ty.shape(), self.base) {
            (Some(Shape::Handle(name, kind)), Some(base)) => {
                base.plan.handles.iter().all(|it| it.id != name.id || it.kind == *kind)
            }
            _ => true,
        };
        let describe = |ty: &Ty| {
            if is_as_written(ty) { ty.to_string() } else { format!("another kind of {ty}") }
        };
        let types = Vec::from_iter(types.into_iter().map(describe)).join(", ");
        let (is_there, wanted) = (self.offers.contains(name), format!("{kind} {name}({types})"));
        let fits = self.unit.templates.hooks.contains(&&*wanted);
        if is_there && !fits {
            let message = format!("`{command}` goes without `{name}`: there is no hook `{wanted}`");
            self.warnings.push(Diagnostic::warning(message));
        }
        is_there && fits
    }

    fn claim(&mut self, c_name: &str, claimed: Result<String, Diagnostic>) -> String {
        claimed.unwrap_or_else(|error| {
            self.flaws.push(error.at(self.model.spec.place_of(c_name)));
            String::new()
        })
    }

    /// Gives a type the name `name`, and returns its id: the name that it has in the base.
    fn claim_type(&mut self, c_name: &'a str, kind: Kind, name: String) -> String {
        if !name.starts_with(char::is_uppercase) {
            self.flaws
                .push(Diagnostic::error(format!("`{name}` is a type, so needs a capital letter")));
        }
        let claimed = self.type_names.claim_alone(c_name, &name);
        let name = self.claim(c_name, claimed);
        let id = match self.base.map(|base| (base.ids.get(&(c_name, kind)), base)) {
            Some((Some(id), _)) if !id.is_empty() => id.clone(),
            Some((_, base)) if base.ids.values().any(|id| *id == name) => format!("{name}#"),
            _ => name.clone(),
        };
        self.ids.insert((c_name, kind), id.clone());
        if id != name {
            if self.needs.contains(c_name) {
                let claimed = self.type_names.claim_alone(c_name, &id);
                let alias = self.claim(c_name, claimed);
                self.plan.aliases.push(alias);
            }
            self.plan.renamed.insert(id.clone(), name);
        }
        id
    }

    /// Gives an item of `owner` the name that the overrides choose, or else one of `candidates`.
    fn claim_method(
        &mut self,
        owner: Option<&TypeRef>,
        c_name: &'a str,
        candidates: Vec<String>,
    ) -> Name<'a> {
        let chosen = self.model.namer.chosen(c_name);
        let rust = self.claim_exactly(
            owner,
            c_name,
            chosen.map_or(candidates, |it| vec![it.to_lowercase()]),
        );
        Name { c_name, rust, is_public: true }
    }

    fn claim_exactly(
        &mut self,
        owner: Option<&TypeRef>,
        c_name: &'a str,
        candidates: Vec<String>,
    ) -> String {
        let id = owner.map_or("", |owner| &owner.id);
        if !self.method_names.contains_key(id) {
            let own = self.offers.iter().filter_map(|offer| {
                let (owner, name) = offer.split_once("::").unwrap_or(("", offer));
                (owner == id).then_some(name)
            });
            self.method_names
                .insert(id.to_owned(), Scope::reserving(own.chain(TAKEN_METHODS.split(' '))));
        }
        let claimed = self.method_names.get_mut(id).expect("it is there").claim(c_name, candidates);
        self.claim(c_name, claimed)
    }

    fn add_todo(&mut self, kind: TodoKind, name: &str, value: &str) {
        let section = match kind {
            TodoKind::UngroupedConstant => "members",
            TodoKind::QueryWithoutType => "queries",
            _ => "safe",
        };
        let judged = self.model.overrides.safe.matching(name).next_back();
        let lapsed = judged.filter(|entry| entry.unmatched == Unmatched::Report);
        let place = lapsed.map(|entry| entry.place.clone());
        self.todo.push(Todo {
            api: self.unit.name.clone(),
            kind,
            name: name.to_owned(),
            section,
            line: format!("{name} = {value:?}"),
            place,
        });
    }
}
