//! "Breaking" is said exactly when a program that used the old bindings is broken by the new.

use crate::probe;
use khronogen::diff::{Diff, Files, Side};
use khronogen::{Layers, Selection, Unit};
use khronogen_registry::ir::{Deprecation, Param, Primitive, Registry, Type, TypeKind, Value};
use khronogen_registry::{Source, Spec, snapshot};
use khronogen_tests::{Rng, Test, case, compile, rng};

pub fn tests() -> [Test; 3] {
    [case!(of_gles), case!(of_egl), case!(of_opencl)]
}

fn of_gles() {
    check("gles", "gles", "2.0", "GL_{KHR_debug,OES_*texture*,OES_vertex_array_object}");
}

fn of_egl() {
    check("egl", "egl", "1.4", "EGL_{KHR_*,HI_*}");
}

fn of_opencl() {
    check("opencl", "cl", "1.2", "cl_{khr_gl_*,ext_*,khr_semaphore}");
}

/// Draws items, most often of those that the bindings have.
struct Drawer<'a> {
    rng: Rng,
    sys: &'a str,
}

impl Drawer<'_> {
    fn is_bound(&self, name: &str) -> bool {
        [("const", ":"), ("fn", "("), ("type", " "), ("struct", " ")]
            .iter()
            .any(|(kind, end)| self.sys.contains(&format!("{kind} {name}{end}")))
    }

    fn index<T>(&mut self, items: &[T], name: fn(&T) -> &str) -> usize {
        let must_be_bound = self.rng.usize(..6) > 0;
        loop {
            let index = self.rng.usize(..items.len());
            if !must_be_bound || self.is_bound(name(&items[index])) {
                return index;
            }
        }
    }
}

/// An item that is the same on every target, as the compiler judges for one.
macro_rules! draw {
    ($drawer:ident, $items:expr) => {{
        let index = $drawer.index(&$items, |it| &it.name);
        Some(&mut $items[index]).filter(|it| it.condition.is_none())?
    }};
}

/// Gives `None` if what it drew does not suit it; else the name that it edited, and whether it
/// changed the ABI in a way that no compiler can see.
type Edit = fn(&mut Registry, &mut Drawer) -> Option<(String, bool)>;

fn take_out_of_lists(registry: &mut Registry, name: &String) {
    for section in registry.providers.iter_mut().flat_map(|it| &mut it.sections) {
        section.constants.retain(|it| it != name);
        section.commands.retain(|it| it != name);
    }
}

fn some_integer(registry: &Registry, drawer: &mut Drawer) -> Option<Type> {
    let names = "GLenum GLuint GLint GLsizei GLbitfield EGLint EGLenum EGLBoolean cl_uint cl_int \
        cl_bool cl_ulong cl_device_info";
    let names = Vec::from_iter(names.split(' ').filter(|it| registry.type_def(it).is_some()));
    let numbers = [Primitive::Int, Primitive::I32, Primitive::UInt, Primitive::U32];
    let named = names.into_iter().map(|name| Type::Named(name.into()));
    drawer.rng.choice(Vec::from_iter(named.chain(numbers.map(Type::Primitive))))
}

const EDITS: &[(&str, Edit)] = &[
    ("a value", |registry, drawer| {
        let constant = draw!(drawer, registry.constants);
        let (Value::Int(value), Type::Primitive(_)) = (&mut constant.value, &constant.ty) else {
            return None;
        };
        *value ^= 1;
        Some((constant.name.clone(), false))
    }),
    ("a constant goes", |registry, drawer| {
        let name = draw!(drawer, registry.constants).name.clone();
        registry.constants.retain(|it| it.name != name);
        take_out_of_lists(registry, &name);
        Some((name, false))
    }),
    ("a constant leaves a group", |registry, drawer| {
        let constant = draw!(drawer, registry.constants);
        let index = drawer.rng.choice(0..constant.groups.len())?;
        constant.groups.remove(index);
        Some((constant.name.clone(), false))
    }),
    ("a constant joins a group", |registry, drawer| {
        let groups = draw!(drawer, registry.constants).groups.clone();
        let constant = draw!(drawer, registry.constants);
        constant.groups.push(drawer.rng.choice(groups)?);
        constant.groups.sort();
        constant.groups.dedup();
        Some((constant.name.clone(), false))
    }),
    ("a constant moves", |registry, drawer| {
        let name = draw!(drawer, registry.constants).name.clone();
        move_to_another_provider(registry, drawer, name, |it| &mut it.constants)
    }),
    ("a command moves", |registry, drawer| {
        let name = draw!(drawer, registry.commands).name.clone();
        move_to_another_provider(registry, drawer, name, |it| &mut it.commands)
    }),
    ("a command goes", |registry, drawer| {
        let name = draw!(drawer, registry.commands).name.clone();
        registry.commands.retain(|it| it.name != name);
        take_out_of_lists(registry, &name);
        Some((name, false))
    }),
    ("a command comes", |registry, drawer| {
        let mut command = draw!(drawer, registry.commands).clone();
        command.name += "ACME";
        let name = command.name.clone();
        registry.commands.push(command);
        registry.commands.sort_by(|a, b| a.name.cmp(&b.name));
        move_to_another_provider(registry, drawer, name, |it| &mut it.commands)
    }),
    ("a parameter comes", |registry, drawer| {
        let command = draw!(drawer, registry.commands);
        let ty = Type::Primitive(Primitive::Int);
        let params = &mut command.signature.params;
        let index = drawer.rng.usize(..=params.len());
        params.insert(index, Param { name: "extra".into(), ty, facts: Default::default() });
        Some((command.name.clone(), false))
    }),
    ("parameters swap", |registry, drawer| {
        let command = draw!(drawer, registry.commands);
        command.signature.params.get_mut(..2)?.reverse();
        Some((command.name.clone(), true))
    }),
    ("a parameter's name", |registry, drawer| {
        let command = draw!(drawer, registry.commands);
        drawer.rng.choice(&mut command.signature.params)?.name += "_renamed";
        Some((command.name.clone(), false))
    }),
    ("a parameter's type", |registry, drawer| {
        let ty = some_integer(registry, drawer)?;
        let command = draw!(drawer, registry.commands);
        let param = drawer.rng.choice(&mut command.signature.params)?;
        matches!(param.ty, Type::Named(_)).then(|| param.ty = ty)?;
        Some((command.name.clone(), false))
    }),
    ("a parameter's constness", |registry, drawer| {
        let command = draw!(drawer, registry.commands);
        let param = drawer.rng.choice(&mut command.signature.params)?;
        let Type::Pointer { is_const, .. } = &mut param.ty else { return None };
        *is_const ^= true;
        Some((command.name.clone(), false))
    }),
    ("a parameter's facts", |registry, drawer| {
        let command = draw!(drawer, registry.commands);
        let facts = &mut drawer.rng.choice(&mut command.signature.params)?.facts;
        (std::mem::take(facts) != *facts).then(|| (command.name.clone(), false))
    }),
    ("a symbol", |registry, drawer| {
        let command = draw!(drawer, registry.commands);
        command.symbol = Some(format!("{}_v9", command.name));
        Some((command.name.clone(), true))
    }),
    ("a deprecation", |registry, drawer| {
        let command = draw!(drawer, registry.commands);
        command.deprecated = Some(Deprecation { since: None });
        Some((command.name.clone(), false))
    }),
    ("a type", |registry, drawer| {
        let ty = some_integer(registry, drawer)?;
        let def = draw!(drawer, registry.types);
        match &mut def.kind {
            TypeKind::Record(it) if !it.is_union && drawer.rng.bool() => it.fields.reverse(),
            TypeKind::Record(it) if !it.is_union => drawer.rng.choice(&mut it.fields)?.ty = ty,
            TypeKind::Alias(old @ (Type::Named(_) | Type::Primitive(_))) => *old = ty,
            _ => return None,
        }
        Some((def.name.clone(), false))
    }),
];

fn move_to_another_provider(
    registry: &mut Registry,
    drawer: &mut Drawer,
    name: String,
    list: fn(&mut khronogen_registry::ir::Section) -> &mut Vec<String>,
) -> Option<(String, bool)> {
    take_out_of_lists(registry, &name);
    let sections = registry.providers.iter_mut().flat_map(|it| &mut it.sections);
    let must_be_bound = drawer.rng.usize(..4) > 0;
    let lists = sections.filter(|it| !it.removes).map(list);
    let lists =
        lists.filter(|it| !must_be_bound || it.last().is_some_and(|it| drawer.is_bound(it)));
    let lists = Vec::from_iter(lists);
    let list = drawer.rng.choice(lists)?;
    list.push(name.clone());
    list.sort();
    Some((name, false))
}

fn check(api: &str, module: &str, version: &str, extensions: &str) {
    let generate = |registry: Option<&Registry>| {
        let mut unit = Unit::built_in(api).unwrap();
        if let Some(registry) = registry {
            unit.spec = Spec::parse(&Source::new("edited", snapshot::write(registry))).ok()?;
        }
        let (version, extensions) = (version.parse().ok(), Some(vec![extensions.to_owned()]));
        unit.selection = Selection { version, extensions, ..unit.selection };
        let units = [unit];
        Some((khronogen::generate(&units, Layers::Typed).ok()?.source_files(), units))
    };
    let (old_files, old_units) = generate(None).unwrap();
    let probe = probe::of(&old_files, module);
    let compile = |files: &Files| {
        let folder = tempfile::tempdir().unwrap();
        compile::write_files(folder.path(), files);
        let root = format!("#![allow(warnings)]\n{}\nmod probe;\n", files["lib.rs"]);
        compile::write_files(folder.path(), [("lib.rs", &root), ("probe.rs", &probe)]);
        compile::check(&folder.path().join("lib.rs"), &[api])
    };
    compile(&old_files).unwrap_or_else(|errors| panic!("{errors}"));

    let in_sys = old_files.iter().filter(|it| it.0.contains("/sys/"));
    let sys = String::from_iter(in_sys.map(|it| it.1.as_str()));
    let (mut drawer, mut verdicts) = (Drawer { rng: rng(), sys: &sys }, Vec::new());
    for (what, edit) in EDITS {
        let edited = (0..30).find_map(|_| {
            let mut registry = old_units[0].spec.registry.clone();
            Some((edit(&mut registry, &mut drawer)?, generate(Some(&registry))?))
        });
        let Some(((name, is_unseen), (files, units))) = edited else { continue };

        let errors = compile(&files).err();
        assert!(
            errors.as_ref().is_none_or(|it| it.contains("probe.rs")),
            "{what} {name}: {errors:?}"
        );
        let helpers = old_units[0].templates.all().map(|it| format!("{module}/{}.rs", it.name));
        let loses_helper =
            { helpers }.any(|it| old_files.contains_key(&it) && !files.contains_key(&it));
        let breaks = errors.is_some() || loses_helper || is_unseen && drawer.is_bound(&name);

        let old = Side { units: &old_units, files: &old_files };
        let diff = Diff::between(old, Side { units: &units, files: &files }).unwrap();
        let is_reported = diff.changes().iter().any(|change| change.is_breaking());
        assert_eq!(is_reported, breaks, "{what} {name}: {diff:#?}\n{}", errors.unwrap_or_default());
        verdicts.push(breaks);
    }
    assert!(verdicts.contains(&true) && verdicts.contains(&false));
}
