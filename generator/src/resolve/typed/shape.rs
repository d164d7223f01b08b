//! What one C value is in the typed layer.

use super::{Kind, Planner};
use crate::plan::{Bare, Constant, Handle, Shape, TypeArgument, TypeRef};
use khronogen_registry::ir::{Primitive, Type};
use khronogen_registry::overrides::ParamFacts;

impl<'a> Planner<'_, 'a> {
    /// The shape of a `ty`: by the type in the overrides, by its typedefs, or by the spec's group.
    pub(super) fn shape(&self, ty: &Type, facts: &ParamFacts) -> Shape {
        let types = &self.model.types;
        let by_type = self.shape_by_type(ty);
        let group = |name: &str| {
            let room = types.integer(ty)?.bits;
            self.group(name).filter(|it| matches!(it, Shape::Group(_, raw) if raw.bits <= room))
        };
        let Some(given) = facts.ty.as_deref() else {
            let is_plain = matches!(by_type, Shape::Plain(_));
            return facts.group.as_deref().filter(|_| is_plain).and_then(group).unwrap_or(by_type);
        };
        let is_void = types.is(ty, Primitive::Void);
        let shape = match (given, types.bare(ty)) {
            ("bool", _) => self.wrapper(given, ty),
            ("str", Bare::Pointer { .. }) => Some(Shape::Text),
            ("T", _) if is_void => Some(Shape::Element),
            ("T", Bare::Pointer { is_const, .. }) if types.is_void_pointer(ty) => {
                Some(Shape::ElementPointer { is_const })
            }
            _ if self.model.group_id(given).is_some() => group(given),
            _ => self.wrapper(given, ty).or_else(|| {
                let other: Type = given.parse().ok()?;
                let fits = types.has_all(&other)
                    && self.model.value_obstacles(&other).is_empty()
                    && (is_void || types.bare(&other) == types.bare(ty));
                fits.then(|| self.shape_by_type(&other))
            }),
        };
        shape.unwrap_or(by_type)
    }

    /// Whether `constant` is a member of `Error` that a `status` can be compared with.
    pub(super) fn is_error(&self, constant: &Constant, status: &Type) -> bool {
        constant.groups.iter().any(|&group| self.plan.groups[group].id == "Error")
            && self.model.types.bare(&constant.ty) == self.model.types.bare(status)
    }

    pub(super) fn group(&self, name: &str) -> Option<Shape> {
        let index = self.model.group_id(name)?;
        let raw = self.model.types.integer(&self.model.groups[index].raw)?;
        Some(Shape::Group(self.plan.groups[index].id.as_str().into(), raw))
    }

    /// The C type that a template's type of this name stands for.
    pub(super) fn wrapped_by(&self, name: &str) -> Option<&'static str> {
        let (_, c_type) = self.unit.templates.wrappers.iter().find(|it| it.0 == name)?;
        self.offers.contains(&*TypeRef::from(name).id).then_some(c_type)
    }

    /// Whether `name` is `impl` of a template's trait whose types can be passed as a `ty`.
    pub(super) fn takes_any(&self, name: &str, ty: &Type) -> bool {
        let number = self.model.types.number(ty);
        name.starts_with("impl ") && number.is_some() && self.wrapped_by(name) == number
    }

    /// `bool` or a template's type, if that can stand for a `ty`.
    fn wrapper(&self, name: &str, ty: &Type) -> Option<Shape> {
        let types = &self.model.types;
        if name == "bool" {
            return types.integer(ty).map(|_| Shape::Bool);
        }
        let c_name =
            types.def(self.wrapped_by(name).filter(|_| !name.starts_with("impl "))?)?.name.as_str();
        (types.bare(&Type::Named(c_name.to_owned())) == types.bare(ty)).then(|| {
            let handle = self.plan.handles.iter().find(|handle| handle.c_names[0] == c_name);
            handle.map_or_else(
                || Shape::Wrapped(name.into()),
                |it| Shape::Handle(name.into(), it.kind),
            )
        })
    }

    pub(super) fn shape_by_type(&self, ty: &Type) -> Shape {
        let of_name = |name: &str| {
            let wrapper = self.model.overrides.wrappers.get(name);
            wrapper.and_then(|wrapper| self.wrapper(wrapper, ty)).or_else(|| {
                let id = self.ids.get(&(name, Kind::Itself))?.as_str();
                match self.plan.handles.iter().find(|handle| handle.id == id) {
                    Some(handle) => Some(Shape::Handle(id.into(), handle.kind)),
                    None => self.group(name).or_else(|| {
                        let argument =
                            self.lifetimes.contains(id).then_some(TypeArgument::Lifetime("'_"));
                        Some(Shape::Wrapped(TypeRef { id: id.into(), argument }))
                    }),
                }
            })
        };
        let mut names = self.model.types.names_of(ty);
        names.find_map(|def| of_name(&def.name)).unwrap_or_else(|| Shape::Plain(ty.clone()))
    }

    /// As [`shape`](Self::shape), for what stands in memory as a `ty` does: in an array or a struct.
    pub(super) fn shape_in_memory(&self, ty: &Type, facts: &ParamFacts) -> Shape {
        let (model, plain) = (self.model, || Shape::Plain(ty.clone()));
        match self.shape(ty, facts) {
            Shape::Group(_, raw)
                if !model.types.integer(ty).is_some_and(|it| it.is_as_wide_as(raw)) =>
            {
                plain()
            }
            Shape::Bool
                if self.offers.contains("Bool32") && model.types.number(ty) == Some("u32") =>
            {
                Shape::Wrapped("Bool32".into())
            }
            Shape::Bool => model
                .group_of_type(ty)
                .and_then(|it| self.group(model.groups[it].name))
                .unwrap_or_else(plain),
            Shape::Text => plain(),
            shape => shape,
        }
    }

    /// The shape of an answer or of a property's value, if the selection has its type. That may be
    /// a group with no typedef.
    pub(super) fn shape_of_data(&self, ty: &Type, is_in_array: bool) -> Option<Shape> {
        let types = &self.model.types;
        let shape = match ty {
            Type::Named(name) if types.def(name).is_none() => self.group(name)?,
            _ if !types.has_all(ty) || !self.model.value_obstacles(ty).is_empty() => return None,
            _ if is_in_array => self.shape_in_memory(ty, &ParamFacts::default()),
            _ => self.shape_by_type(ty),
        };
        Some(if shape.is_generic() { Shape::Plain(ty.clone()) } else { shape })
    }

    /// The generated handle that `shape` is. A template's type over one is none.
    pub(super) fn handle(&self, shape: &Shape) -> Option<&Handle<'a>> {
        let Shape::Handle(name, _) = shape else { return None };
        self.plan.handles.iter().find(|handle| handle.id == name.id)
    }

    /// Whether a value of this shape can hand the driver an address that nothing vouches for.
    pub(super) fn carries_address(&self, shape: &Shape) -> bool {
        let Shape::Plain(ty) = shape else {
            return matches!(shape, Shape::ElementPointer { .. } | Shape::Text)
                // Anyone can make one of these from a number.
                || self.has_builders() && (shape.handle().is_some() || self.builder(shape).is_some());
        };
        let carries = |ty: &Type| self.carries_address(&Shape::Plain(ty.clone()));
        match self.model.types.bare(ty) {
            Bare::Primitive(_) => false,
            Bare::Array(item) => carries(item),
            Bare::Record(record) => record.fields.iter().any(|field| carries(&field.ty)),
            Bare::Pointer { .. } | Bare::Function(_) | Bare::Varying | Bare::Opaque => true,
        }
    }
}
