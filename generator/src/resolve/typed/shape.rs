//! What one C value is in the typed layer.

use super::{HandleKind, Typed};
use crate::resolve::GroupId;
use crate::resolve::types::Bare;
use khronogen_registry::ir::Type;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct HandleId(pub usize);

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Shape {
    /// As in `sys`.
    Plain(Type),
    Bool,
    /// The type parameter `T`.
    Element,
    /// A `void *`, as a pointer to `T`.
    ElementPointer {
        is_const: bool,
    },
    /// A C string that the driver owns, copied.
    Text,
    /// A flag or value type.
    Group(GroupId),
    /// A struct's twin or a template's type, with `from_raw` and `as_raw`.
    Wrapped(String),
    /// A handle, under its own name or that of a template's type over it, such as `Buffer<T>`.
    Handle(HandleId, String),
}

impl Shape {
    pub fn handle(&self) -> Option<HandleId> {
        match self {
            Self::Handle(id, _) => Some(*id),
            _ => None,
        }
    }

    /// Whether its Rust type mentions `T`.
    pub fn is_generic(&self) -> bool {
        match self {
            Self::Element | Self::ElementPointer { .. } => true,
            Self::Wrapped(name) | Self::Handle(_, name) => name.ends_with("<T>"),
            _ => false,
        }
    }
}

impl Typed<'_> {
    /// The shape of a `ty`, given the `type` in the overrides and the `group` in the spec.
    pub fn shape(&self, ty: &Type, given: Option<&str>, group: Option<&str>) -> Shape {
        let model = self.model;
        let by_type = self.shape_by_type(ty);
        let group_shape = |name: &str| {
            let id = model.groups.id(name)?;
            let room = model.types.integer(ty)?.bits;
            (model.types.integer(&model.groups[id].raw)?.bits <= room).then_some(Shape::Group(id))
        };
        let Some(given) = given else {
            let is_plain = matches!(by_type, Shape::Plain(_));
            return group.filter(|_| is_plain).and_then(group_shape).unwrap_or(by_type);
        };
        let is_void = model.types.is(ty, khronogen_registry::ir::Primitive::Void);
        match (given, &by_type) {
            ("bool", _) if model.types.integer(ty).is_some() => Shape::Bool,
            ("str", _) if matches!(model.types.bare(ty), Bare::Pointer { .. }) => Shape::Text,
            ("T", _) if is_void => Shape::Element,
            ("T", _) if model.types.is_void_pointer(ty) => Shape::ElementPointer {
                is_const: matches!(ty, Type::Pointer { is_const: true, .. }),
            },
            ("bool" | "str" | "T", _) => by_type,
            _ if model.groups.id(given).is_some() => group_shape(given).unwrap_or(by_type),
            _ if self.is_in_templates(given) => match by_type {
                Shape::Handle(id, _) => Shape::Handle(id, given.to_owned()),
                _ if is_void => Shape::Wrapped(given.to_owned()),
                _ => by_type,
            },
            _ => match given.parse::<Type>() {
                Ok(other)
                    if model.types.has_all(&other)
                        && (is_void || model.types.bare(&other) == model.types.bare(ty)) =>
                {
                    self.shape_by_type(&other)
                }
                _ => by_type,
            },
        }
    }

    /// Whether a template defines this type or function.
    pub fn is_in_templates(&self, name: &str) -> bool {
        self.template_names.contains(&name.split_once('<').map_or(name, |(name, _)| name))
    }

    fn shape_by_type(&self, ty: &Type) -> Shape {
        let of_name = |name: &str| {
            let wrapper = self.model.overrides.wrappers.get(name);
            if let Some(wrapper) =
                wrapper.filter(|wrapper| &***wrapper == "bool" || self.is_in_templates(wrapper))
            {
                return Some(if &**wrapper == "bool" {
                    Shape::Bool
                } else {
                    Shape::Wrapped(wrapper.to_string())
                });
            }
            if let Some(index) = self.handles.iter().position(|handle| handle.c_name == name) {
                return Some(Shape::Handle(HandleId(index), self.handles[index].name.clone()));
            }
            let twin = self.structs.iter().find(|twin| twin.c_name == name);
            twin.map(|twin| Shape::Wrapped(twin.name.clone())).or(self
                .model
                .groups
                .id(name)
                .map(Shape::Group))
        };
        self.model
            .types
            .names_of(ty)
            .find_map(|def| of_name(&def.name))
            .unwrap_or_else(|| Shape::Plain(ty.clone()))
    }

    /// As [`shape`](Self::shape), for what stands in memory as a `ty` does: in an array or a struct.
    pub fn shape_in_memory(&self, ty: &Type, given: Option<&str>, group: Option<&str>) -> Shape {
        let integer = |ty: &Type| self.model.types.integer(ty);
        match self.shape(ty, given, group) {
            Shape::Group(id)
                if integer(&self.model.groups[id].raw)
                    .zip(integer(ty))
                    .is_some_and(|(a, b)| a.is_as_wide_as(b)) =>
            {
                Shape::Group(id)
            }
            Shape::Bool => {
                self.model.group_of_type(ty).map_or_else(|| Shape::Plain(ty.clone()), Shape::Group)
            }
            Shape::Group(_) | Shape::Text => Shape::Plain(ty.clone()),
            shape => shape,
        }
    }

    /// The shape of an answer or of a property's value, if the selection has its type. That may be
    /// a group with no typedef.
    pub(super) fn shape_of_data(&self, ty: &Type, is_in_array: bool) -> Option<Shape> {
        let types = &self.model.types;
        match ty {
            Type::Named(name) if types.def(name).is_none() => {
                self.model.groups.id(name).map(Shape::Group)
            }
            _ if !types.has_all(ty) || types.value_obstacle(ty).is_some() => None,
            _ if is_in_array => Some(self.shape_in_memory(ty, None, None)),
            _ => Some(self.shape(ty, None, None)),
        }
    }

    pub fn handle_kind(&self, shape: &Shape) -> Option<HandleKind> {
        shape.handle().map(|id| self.handles[id.0].kind)
    }

    /// Whether a value of this shape can hand the driver an address that nothing vouches for.
    pub fn carries_address(&self, shape: &Shape) -> bool {
        let Shape::Plain(ty) = shape else {
            return matches!(shape, Shape::ElementPointer { .. } | Shape::Text);
        };
        match self.model.types.bare(ty) {
            Bare::Primitive(_) => false,
            Bare::Array(item) => self.carries_address(&Shape::Plain(item.clone())),
            Bare::Record(record) => record
                .fields
                .iter()
                .any(|field| self.carries_address(&Shape::Plain(field.ty.clone()))),
            Bare::Pointer { .. } | Bare::Function(_) | Bare::Varying | Bare::Opaque => true,
        }
    }
}
