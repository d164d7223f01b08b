//! The setters of a builder.

use super::Layer;
use crate::emit::code::{Code, indented, word};
use crate::plan::{Array, Builder, Count, FieldTy, Item, Setter, SetterKind, Shape};

impl Layer<'_> {
    pub(super) fn setter(self, builder: &Builder, Setter { name, kind }: &Setter, code: &mut Code) {
        let field = |index: usize| format!("self.{}", word(&builder.fields[index].name));
        let ty = |index: usize| &builder.fields[index].ty;
        let (mut generics, mut docs) = ("", String::new());
        let (params, body) = match kind {
            SetterKind::Value(it) => {
                (format!("value: {}", self.field_text(ty(*it))), format!("{} = value;", field(*it)))
            }
            SetterKind::Switch(it) => {
                ("value: bool".into(), format!("{} = Bool32(value as u32);", field(*it)))
            }
            SetterKind::Text(it) => {
                ("value: &'a CStr".into(), format!("{} = value.as_ptr();", field(*it)))
            }
            SetterKind::Reference(it) => match ty(*it) {
                FieldTy::Pointer { to, is_const: true } => (
                    format!("value: &'a {}", self.field_text(to)),
                    format!("{} = value;", field(*it)),
                ),
                other => {
                    let to =
                        self.field_text(other).replacen("*mut ", "", 1).replace("'static", "'_");
                    (
                        format!("value: &'a mut {to}"),
                        format!("{} = ptr::from_mut(value).cast();", field(*it)),
                    )
                }
            },
            SetterKind::Count { field: it, arrays } => {
                let check = format!(
                    "check_count({name:?}, value as _, {} as _, {});",
                    field(*it),
                    any_set(builder, arrays)
                );
                (
                    format!("value: {}", self.field_text(ty(*it))),
                    format!("{check}\n{} = value;", field(*it)),
                )
            }
            SetterKind::Arrays { arrays, count } => {
                if arrays
                    .iter()
                    .any(|it| matches!(it.item, Item::Value(FieldTy::Of(Shape::Element))))
                {
                    generics = "<T: Element>";
                }
                if count.as_ref().is_some_and(|it| arrays.len() + it.others.len() > 1) {
                    docs = "# Panics\nIf the arrays that share a count differ in length.".into();
                }
                self.arrays(builder, arrays, count.as_ref())
            }
            SetterKind::Bits { getter, setter, shape } => {
                let (ty, (getter, setter)) = (self.shape_text(shape), (word(getter), word(setter)));
                let (raw, read) = match shape {
                    Shape::Group(..) => {
                        ("value.0", format!("{ty}::from_raw(self.as_raw().{getter}())"))
                    }
                    _ => ("value", format!("self.as_raw().{getter}()")),
                };
                code.printed(
                    "",
                    &format!("#[inline]\npub fn get_{name}(&self) -> {ty} {{ {read} }}"),
                );
                docs = "# Panics\nIf the bit-field cannot hold `value`.".into();
                let set = format!(
                    "// SAFETY: any bits are a value of this field.\nunsafe {{ raw_mut(&mut self) }}.{setter}({raw});"
                );
                (
                    format!("value: {ty}"),
                    format!(
                        "{set}\nassert!(self.get_{name}() == value, \"`{name}` has too few bits\");"
                    ),
                )
            }
        };
        let caller =
            if body.contains("check_count(") || body.contains("recount(") || !docs.is_empty() {
                " #[track_caller]"
            } else {
                ""
            };
        let head = format!(
            "#[inline] #[must_use]{caller}\npub fn {}{generics}(mut self, {params}) -> Self {{",
            word(name)
        );
        let method = match body.contains('\n') {
            true => format!("{head}\n{}    self\n}}", indented(&body)),
            false => format!("{head} {body} self }}"),
        };
        code.printed(&docs, &method);
    }

    /// The parameters and the body of their setter.
    fn arrays(
        self,
        builder: &Builder,
        arrays: &[Array],
        count: Option<&Count>,
    ) -> (String, String) {
        let field = |index: usize| format!("self.{}", word(&builder.fields[index].name));
        let (first, mut params, mut lines) = (word(&arrays[0].param), Vec::new(), Vec::new());
        if let Some(Count { field: count, in_bytes, is_optional, others }) = count {
            let len = if *in_bytes {
                format!("mem::size_of_val({first})")
            } else {
                format!("{first}.len()")
            };
            let (count, name, is_shared) =
                (field(*count), &arrays[0].param, any_set(builder, others));
            lines.extend(arrays[1..].iter().map(|it| {
                format!("check_count({:?}, {}.len(), {len}, true);", it.param, word(&it.param))
            }));
            if *is_optional {
                let was_set = any_set(builder, &[arrays[0].field]);
                // A count that was given by itself binds too, unless the driver has written it.
                let is_given = matches!(
                    builder.fields[arrays[0].field].ty,
                    FieldTy::Pointer { is_const: true, .. }
                );
                lines.push(format!(
                    "{count} = recount({name:?}, {len}, {count} as _, {is_shared}, {is_given}, {was_set});"
                ));
            } else {
                lines.extend(
                    (!others.is_empty()).then(|| {
                        format!("check_count({name:?}, {len}, {count} as _, {is_shared});")
                    }),
                );
                lines.push(format!("{count} = convert::count({len});"));
            }
        }
        for Array { field: index, param, item } in arrays {
            let is_const =
                matches!(builder.fields[*index].ty, FieldTy::Pointer { is_const: true, .. });
            let (param, (borrow, start)) =
                (word(param), if is_const { ("", "start") } else { ("mut ", "start_mut") });
            params.push(match item {
                Item::Value(item) => format!("{param}: &'a {borrow}[{}]", self.field_text(item)),
                Item::Reference(item) => {
                    format!("{param}: &'a {borrow}[&{}]", self.field_text(item))
                }
            });
            lines.push(format!("{} = convert::{start}({param});", field(*index)));
        }
        (params.join(", "), lines.join("\n"))
    }
}

/// Whether any of these pointers is not null.
fn any_set(builder: &Builder, fields: &[usize]) -> String {
    let each = Vec::from_iter(
        fields.iter().map(|&it| format!("!self.{}.is_null()", word(&builder.fields[it].name))),
    );
    if each.is_empty() { "false".into() } else { each.join(" || ") }
}
