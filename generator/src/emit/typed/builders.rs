//! Builders: their fields, their traits and their chains. They are many, so are printed as text.

use super::{Layer, NESTED_PRELUDE};
use crate::emit::code::{Code, indented, word};
use crate::emit::layout::any_of;
use crate::emit::rust_type::{cfg_line, copy_impls, record_head};
use crate::plan::{Builder, Chain, FieldTy, SetterKind, Shape, Shown};

impl Layer<'_> {
    pub(super) fn builders(self, builders: &[&Builder]) -> String {
        let mut code = Code::new(NESTED_PRELUDE);
        builders.iter().for_each(|builder| self.builder(builder, &mut code));
        code.finish()
    }

    pub(super) fn field_text(self, ty: &FieldTy) -> String {
        match ty {
            FieldTy::Of(shape) => self.shape_text(shape),
            FieldTy::Array(item, len) => format!("[{}; {len}]", self.field_text(item)),
            FieldTy::Pointer { to, is_const } => {
                format!("*{} {}", if *is_const { "const" } else { "mut" }, self.field_text(to))
            }
            FieldTy::Tag => "Tag<Self>".into(),
            FieldTy::Link => "Link<'a>".into(),
        }
    }

    fn builder(self, builder: &Builder, code: &mut Code) {
        let (name, c_name, cfg) = (
            self.typed.shown(&builder.id),
            &builder.ir.name,
            cfg_line(builder.predicate.as_deref()),
        );
        let (own, any) = if builder.has_lifetime { ("<'a>", "<'_>") } else { ("", "") };
        let is_root = builder.chain.as_ref().is_some_and(|it| it.is_root);
        let mut fields = String::from_iter(builder.fields.iter().map(|it| {
            let ty = if it.ty == FieldTy::Link && is_root {
                "Next<'a>".into()
            } else {
                self.field_text(&it.ty)
            };
            format!("    pub {}: {ty},\n", word(&it.name))
        }));
        if builder.has_lifetime && builder.chain.is_none() {
            fields += "    pub _marker: PhantomData<&'a ()>,\n";
        }
        let mut docs = format!("`{c_name}`. {}", self.docs.origin(c_name));
        let bases = Vec::from_iter(
            builder.chain.iter().flat_map(|it| &it.extends).map(|it| self.typed.shown(&it.1)),
        );
        docs.extend((!bases.is_empty()).then(|| format!("It extends `{}`.", bases.join("`, `"))));
        let derives =
            (!builder.derives.is_empty()).then(|| format!("#[derive({})]\n", builder.derives));
        let head = derives.unwrap_or_default() + &record_head(&builder.record);
        code.printed(
            docs.trim_end(),
            &format!("{cfg}#[doc(alias = \"{c_name}\")]\n{head} {name}{own} {{\n{fields}}}"),
        );

        let mut items = format!(
            "// SAFETY: it has each field of that, with its layout.\n{cfg}unsafe impl Twin for {name}{any} {{ type Raw = sys::{c_name}; }}\n"
        );
        items += &copy_impls(&cfg, &format!("{name}{any}"));
        let has_address = |ty: &FieldTy| match ty.array_item() {
            FieldTy::Of(Shape::Plain(ty)) => self.sys.types.is_pointer(ty),
            other => matches!(other, FieldTy::Pointer { .. }),
        };
        for marker in
            ["Send", "Sync"].iter().filter(|_| builder.fields.iter().any(|it| has_address(&it.ty)))
        {
            items += &format!(
                "// SAFETY: safe code follows none of its pointers.\n{cfg}unsafe impl {marker} for {name}{any} {{}}\n"
            );
        }
        items.extend(builder.chain.iter().map(|chain| self.chain(builder, chain)));
        for (path, method) in
            [("Default", self.default(builder)), ("fmt::Debug", self.debug(builder))]
        {
            items += &format!(
                "{cfg}impl {path} for {name}{any} {{\n    #[inline]\n{}}}\n",
                indented(&method)
            );
        }
        code.printed("", &items);

        let is_extended = builder.chain.as_ref().is_some_and(|it| it.is_extended);
        let views = builder.fields.iter().filter_map(|it| match (&it.shown, &it.ty) {
            (Shown::Counted(count), FieldTy::Array(item, _)) => {
                Some((word(&it.name), word(&builder.fields[*count].name), item))
            }
            _ => None,
        });
        let views = Vec::from_iter(views);
        if !is_extended && views.is_empty() && builder.setters.is_empty() {
            return;
        }
        code.implement_printed(&format!("{cfg}impl{own} {name}{own}"), |code| {
            if is_extended {
                let head = format!("pub fn push_next<'s, 't, T>(self, next: &'s mut T) -> {name}<'s>");
                let bounds = "where 'a: 's, T: Structure<'t> + Extends<Self>";
                let body = format!("// SAFETY: the result borrows `next`.\nunsafe {{ pushed::<{name}<'s>, T>(self, next) }}");
                let method = format!("#[inline] #[must_use] #[track_caller]\n{head}\n{bounds} {{\n{}}}", indented(&body));
                code.printed("Puts `next` first in its chain: see `Next`.", &method);
            }
            for (field, count, item) in &views {
                let head = format!("pub fn {field}(&self) -> &[{}]", self.field_text(item));
                let method = format!("#[inline]\n{head} {{ first(&self.{field}, self.{count} as _) }}");
                code.printed(&format!("As many as `{count}` says."), &method);
            }
            builder.setters.iter().for_each(|setter| self.setter(builder, setter, code));
        });
    }

    fn chain(self, builder: &Builder, Chain { tag, is_root, extends, .. }: &Chain) -> String {
        let (name, cfg) = (self.typed.shown(&builder.id), cfg_line(builder.predicate.as_deref()));
        let root = if *is_root { " const IS_ROOT: bool = true;" } else { "" };
        let mut items = format!(
            "// SAFETY: it starts with this tag, which no other has, and its link.\n\
             {cfg}unsafe impl<'a> Structure<'a> for {name}<'a> {{ const TAG: u32 = {tag};{root} }}\n"
        );
        for (c_name, id) in extends {
            items += "// SAFETY: the registry says so.\n";
            if let Some(gate) = self
                .sys
                .gate_of(c_name)
                .filter(|_| self.sys.gated.get(c_name) != Some(&builder.topic))
            {
                items += &cfg_line(
                    (!gate.features.is_empty()).then(|| any_of(gate.features.iter())).as_deref(),
                );
                items += &cfg_line(gate.platforms.as_deref());
            }
            // A root's link may be followed later, so it must not outlive what it gets to point to.
            let (own, lifetime) = if *is_root { ("<'a>", "<'a>") } else { ("", "<'_>") };
            items += &format!(
                "{cfg}unsafe impl{own} Extends<{}{lifetime}> for {name}{lifetime} {{}}\n",
                self.typed.shown(id)
            );
        }
        items
    }

    fn default(self, builder: &Builder) -> String {
        let inner = builder.fields.iter().filter(|it| it.has_tag).map(|field| {
            let value = std::iter::successors(Some(&field.ty), |ty| {
                if let FieldTy::Array(item, _) = ty { Some(item) } else { None }
            });
            let lens =
                Vec::from_iter(value.filter_map(|ty| {
                    if let FieldTy::Array(_, len) = ty { Some(len) } else { None }
                }));
            let value = lens
                .iter()
                .rev()
                .fold("Default::default()".to_owned(), |item, len| format!("[{item}; {len}]"));
            format!("{}: {value}, ", word(&field.name))
        });
        let (inner, rest) = (
            String::from_iter(inner),
            if builder.chain.is_some() { "tagged()" } else { "zeroed()" },
        );
        match &*inner {
            "" => format!("fn default() -> Self {{ {rest} }}"),
            _ => format!("fn default() -> Self {{ Self {{ {inner}..{rest} }} }}"),
        }
    }

    fn debug(self, builder: &Builder) -> String {
        let fields = builder.fields.iter().filter_map(|it| match it.shown {
            Shown::Whole => Some((&it.name, format!("&self.{}", word(&it.name)))),
            Shown::Counted(_) => Some((&it.name, format!("&self.{}()", word(&it.name)))),
            Shown::Not => None,
        });
        let bits = builder.setters.iter().filter(|it| matches!(it.kind, SetterKind::Bits { .. }));
        let (names, values): (Vec<_>, Vec<_>) =
            fields.chain(bits.map(|it| (&it.name, format!("&self.get_{}()", it.name)))).unzip();
        let names = String::from_iter(names.into_iter().flat_map(|name| [" ", name]));
        let call = format!(
            "debug(f, \"{}{names}\",\n    &[{}])",
            self.typed.shown(&builder.id),
            values.join(", ")
        );
        format!(
            "fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {{\n{}}}",
            indented(&call)
        )
    }
}
