//! What each parameter of a command adds to its typed function.

use super::Layer;
use super::convert::param_name;
use crate::emit::code::ident;
use crate::resolve::typed::{Function, HandleKind, Receiver, Role, Shape};
use crate::resolve::types::Bare;
use heck::ToSnakeCase;
use khronogen_registry::ir::{Param, Type};
use khronogen_registry::overrides::{ParamFacts, Runs};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

/// The pieces of one typed function.
pub(super) struct Parts<'a> {
    layer: Layer<'a>,
    function: &'a Function<'a>,
    /// Whether the closure is passed, where it may be left out.
    with_closure: bool,
    /// The Rust name of each C parameter.
    names: Vec<Ident>,
    pub generics: Vec<TokenStream>,
    pub receiver: Option<TokenStream>,
    /// The parameters after `self`, each with its index in C.
    pub params: Vec<(usize, Ident, TokenStream)>,
    /// The handles that the call involves.
    pub objects: Vec<TokenStream>,
    /// The handles that what the call makes depends on.
    pub parents: Vec<TokenStream>,
    /// Statements before the call.
    pub setup: Vec<TokenStream>,
    /// The statement after those, in a call that enqueues. It takes the objects as `all_objects`.
    pub last_setup: Option<TokenStream>,
    /// The C arguments.
    pub arguments: Vec<TokenStream>,
    /// For each count, the slice that set it.
    counted: Vec<Option<Ident>>,
}

impl<'a> Parts<'a> {
    pub fn new(layer: Layer<'a>, function: &'a Function<'a>, with_closure: bool) -> Self {
        let is_implicit = function.receiver == Receiver::Implicit;
        let mut parts = Self {
            layer,
            function,
            with_closure,
            names: distinct_names(&function.command.ir.signature.params),
            generics: Vec::new(),
            receiver: is_implicit.then(|| quote!(&self)),
            params: Vec::new(),
            objects: Vec::new(),
            parents: Vec::new(),
            setup: Vec::new(),
            last_setup: None,
            arguments: vec![TokenStream::new(); function.roles.len()],
            counted: vec![None; function.roles.len()],
        };
        if function.is_generic() && !function.owner.is_generic() {
            parts.generics.push(if function.uses_elements() {
                quote!(T: Element)
            } else {
                quote!(T)
            });
        }
        if is_implicit && !function.owner.is_carrier() {
            parts.objects.push(quote!(self));
        }
        // Where slices share a count, one that cannot be left out sets it.
        let (optional, required): (Vec<_>, Vec<_>) =
            function.params().partition(|(_, role, facts)| {
                matches!(role, Role::Slice { .. }) && facts.nullable == Some(true)
            });
        for (index, role, facts) in required.into_iter().chain(optional) {
            parts.add(index, role, facts);
        }
        parts.params.sort_by_key(|(index, ..)| *index);
        parts
    }

    pub fn name(&self, index: usize) -> Ident {
        self.names[index].clone()
    }

    /// Whether the call may wait, whatever its arguments. A closure may be said to prevent that.
    pub fn blocks(&self) -> bool {
        let is_prevented = self.function.params().any(|(_, role, facts)| {
            matches!(role, Role::Closure(_)) && self.with_closure && facts.blocks == Some(false)
        });
        self.function.command.facts.blocks == Some(true) && !is_prevented
    }

    /// The arguments as the caller gave them, but for a closure and a request.
    pub fn given(&self) -> Vec<TokenStream> {
        let is_given = |index: &usize| {
            self.function.roles.get(*index).is_some_and(|role| !matches!(role, Role::Request(_)))
        };
        let params = self.params.iter().filter(|(index, ..)| is_given(index));
        let receiver = self.receiver.as_ref().map(|_| quote!(self));
        receiver.into_iter().chain(params.map(|(_, name, _)| quote!(#name))).collect()
    }

    fn c_type(&self, index: usize) -> &'a Type {
        &self.function.command.ir.signature.params[index].ty
    }

    fn add(&mut self, index: usize, role: &Role, facts: &ParamFacts) {
        let layer = self.layer;
        let name = self.name(index);
        let nullable = facts.nullable == Some(true);
        let writes = matches!(self.c_type(index), Type::Pointer { is_const: false, .. })
            && facts.mutates != Some(false);
        let mutable = writes.then(|| quote!(mut));
        if let Some(check) = layer.hook(facts.check.as_deref()).filter(|_| role.input().is_some()) {
            let is_self = self.function.receiver == Receiver::Param(index);
            let value = if is_self { quote!(self) } else { quote!(#name) };
            self.setup.push(quote!(#check(call.command, #value)?;));
        }
        let (ty, argument) = match role {
            Role::Value(shape) => return self.value(index, shape, facts),
            Role::Slice { .. } => return self.slice(index, role, facts.nullable, writes),
            Role::Closure(callback) => return self.closure(index, *callback),
            Role::Text { count } => {
                let nullable = nullable && layer.typed.is_fallible();
                self.prepare(&name, if nullable { "optional_text" } else { "text" });
                count.inspect(|&count| self.count(count, &name, quote!(#name.len())));
                (optional(nullable, quote!(&str)), quote!(#name.as_ptr()))
            }
            Role::Texts { count } => {
                self.prepare(&name, "texts");
                self.count(*count, &name, quote!(#name.len()));
                (quote!(&[&str]), quote!(#name.as_ptr()))
            }
            Role::Array { item, len } => {
                if let Some(room) =
                    facts.padded_to.filter(|room| room > len && !nullable && !writes)
                {
                    let room = Literal::usize_unsuffixed(room);
                    self.setup.push(quote!(let #name = &convert::padded::<_, #room>(#name);));
                }
                let (item, len) = (layer.shape_type(item), Literal::usize_unsuffixed(*len));
                (
                    optional(nullable, quote!(&#mutable [#item; #len])),
                    address(&name, nullable, writes),
                )
            }
            Role::Reference { item, size } => {
                let item = layer.shape_type(item);
                size.inspect(|&size| {
                    self.arguments[size] = quote!(convert::count(mem::size_of::<#item>()))
                });
                (optional(nullable, quote!(&#mutable #item)), address(&name, nullable, writes))
            }
            Role::List(id) => {
                let group = &layer.typed.groups[id.0];
                if group
                    .keys
                    .iter()
                    .any(|key| key.shape.handle().is_some() && !layer.is_lent(&key.shape))
                {
                    self.objects.push(if nullable { quote!(&#name) } else { quote!(#name) });
                }
                if group.keys.iter().any(|key| key.is_list) && layer.typed.is_fallible() {
                    let flaw = match nullable {
                        true => quote!(#name.and_then(|list| list.flaw())),
                        false => quote!(#name.flaw()),
                    };
                    self.setup.push(quote!(call.refuse(#flaw)?;));
                }
                let list = group.list.as_deref().map(ident);
                let words = if nullable && facts.padded_to.is_some() {
                    quote!(#name.unwrap_or(&#list::new()).as_raw())
                } else if nullable {
                    quote!(#name.map_or(&[], #list::as_raw))
                } else {
                    quote!(#name.as_raw())
                };
                (optional(nullable, quote!(&#list)), quote!(convert::start(#words)))
            }
            Role::Request(request) => {
                let (request, raw) = (ident(request), format_ident!("raw_{name}"));
                self.generics.push(quote!(R: #request));
                self.last_setup = Some(quote!(let mut #raw = call.enqueue(all_objects)?;));
                (quote!(R), quote!(#raw.target(#name)))
            }
            Role::Out(_) | Role::Status => {
                let zero = self.zero(pointee(self.c_type(index)));
                self.setup.push(quote!(let mut #name = #zero;));
                return self.arguments[index] = quote!(&mut #name);
            }
            Role::Fill { room, total, .. } | Role::Answer { room, total, .. } => {
                for index in [index, *room, *total] {
                    let name = self.name(index);
                    self.arguments[index] = quote!(#name);
                }
                return;
            }
            Role::Hidden => return self.arguments[index] = self.zero(self.c_type(index)),
            Role::Derived => return,
        };
        self.params.push((index, name, ty));
        self.arguments[index] = argument;
    }

    fn value(&mut self, index: usize, shape: &Shape, facts: &ParamFacts) {
        let layer = self.layer;
        let name = self.name(index);
        let is_self = self.function.receiver == Receiver::Param(index);
        let value = if is_self { quote!(self) } else { quote!(#name) };
        let nullable = facts.nullable == Some(true) && shape.handle().is_some();
        let mutable = (facts.mutates == Some(true) && layer.is_lent(shape)).then(|| quote!(mut));
        if is_self {
            self.receiver = Some(quote!(&#mutable self));
        } else {
            let ty = layer.shape_type(shape);
            self.params.push((
                index,
                name.clone(),
                optional(nullable, if layer.is_lent(shape) { quote!(&#mutable #ty) } else { ty }),
            ));
        }
        if shape.handle().is_some() {
            let object = if is_self || (layer.is_lent(shape) && !nullable) {
                value.clone()
            } else {
                quote!(&#value)
            };
            if facts.parent == Some(true) {
                self.parents.push(object.clone());
            }
            self.objects.insert(if is_self { 0 } else { self.objects.len() }, object);
        }
        if facts.blocks == Some(true) && *shape == Shape::Bool {
            self.setup.push(quote!(if #name { call.may_block()?; }));
        }
        if facts.elements == Some(true) && self.function.is_generic() {
            self.setup.push(quote!(let #name = call.bytes::<T>(#name)?;));
        }
        let inert = layer.typed.handle_kind(shape).filter(|_| facts.inert == Some(true));
        self.arguments[index] = if nullable {
            quote!(#name.map_or(ptr::null_mut(), |handle| handle.as_raw()))
        } else if inert == Some(HandleKind::Held) {
            quote!(#value.0.peek().cast())
        } else if inert == Some(HandleKind::Counted) {
            quote!(#value.0)
        } else {
            layer.lower(shape, &value, self.c_type(index))
        };
    }

    fn slice(&mut self, index: usize, role: &Role, may_be_null: Option<bool>, writes: bool) {
        let Role::Slice { item: shape, count, in_bytes, stride, of_references } = role else {
            return;
        };
        let name = self.name(index);
        let mut item = self.layer.shape_type(shape);
        if let Some(stride) = stride.map(Literal::usize_unsuffixed) {
            item = quote!([#item; #stride]);
        }
        if shape.handle().is_some() {
            self.objects.push(quote!(&#name));
            if self.function.command.params[index].parent == Some(true) {
                self.parents.push(quote!(#name));
            }
        }
        if *of_references {
            item = quote!(&#item);
            self.setup.push(
                quote!(let #name: Vec<_> = #name.iter().map(|handle| handle.as_raw()).collect();),
            );
        }
        // A slice with a count of its own is null when it is empty.
        let nullable =
            may_be_null == Some(true) && !of_references && self.counted[*count].is_some();
        let mutable = writes.then(|| quote!(mut));
        self.params.push((index, name.clone(), optional(nullable, quote!(&#mutable [#item]))));

        let len = if *in_bytes { quote!(mem::size_of_val(#name)) } else { quote!(#name.len()) };
        self.count(*count, &name, len);
        if nullable && let Some(check) = self.setup.pop() {
            self.setup.push(quote!(if let Some(#name) = &#name { #check }));
        }
        let items = match () {
            _ if *of_references => quote!(&#name),
            _ if nullable => quote!(#name.unwrap_or_default()),
            _ => quote!(#name),
        };
        self.arguments[index] = match (may_be_null, writes) {
            (Some(false), true) if !of_references => quote!(#items.as_mut_ptr().cast()),
            (Some(false), false) if !of_references => quote!(#items.as_ptr().cast_mut().cast()),
            (_, true) => quote!(convert::start_mut(#items)),
            (_, false) => quote!(convert::start(#items)),
        };
    }

    /// Sets the count at `index` to `len`, or checks `len` against what has set it.
    fn count(&mut self, index: usize, of: &Ident, len: TokenStream) {
        let name = self.name(index);
        let Some(first) = &self.counted[index] else {
            self.counted[index] = Some(of.clone());
            self.setup.push(quote!(let #name = #len;));
            return self.arguments[index] = quote!(convert::count(#name));
        };
        let (of, message) = (of.to_string(), format!("`{of}` must be as long as `{first}`"));
        self.setup.push(match self.layer.typed.is_fallible() {
            true => quote!(call.same_len(#of, #len, #name)?;),
            false => quote!(assert_eq!(#len, #name, #message);),
        });
    }

    /// Replaces `name` by what the runtime's function `step` makes of it.
    fn prepare(&mut self, name: &Ident, step: &str) {
        let step = ident(step);
        self.setup.push(match self.layer.typed.is_fallible() {
            true => quote!(let #name = call.#step(#name)?;),
            false => quote!(let #name = #step(#name);),
        });
    }

    fn closure(&mut self, index: usize, callback: usize) {
        let typed = self.layer.typed;
        let user_data = typed
            .user_data(&self.function.command.ir.signature.params, index)
            .expect("a closure has one");
        if !self.with_closure {
            self.arguments[index] = quote!(None);
            return self.arguments[user_data] = quote!(ptr::null_mut());
        }
        let callback = &typed.callbacks[callback];
        let (bound, trampoline) = (ident(callback.name), ident(&callback.name.to_snake_case()));
        let register =
            if callback.facts.runs == Runs::Once { quote!(once) } else { quote!(repeating) };
        self.generics.push(quote!(F: #bound));
        // It goes last, where a closure reads best.
        self.params.push((usize::MAX, ident("closure"), quote!(F)));
        self.setup.push(quote!(let closure = CLOSURES.#register(closure);));
        self.arguments[index] = quote!(Some(#trampoline::<F>));
        self.arguments[user_data] = quote!(closure.token());
    }

    fn zero(&self, ty: &Type) -> TokenStream {
        let types = &self.layer.model.types;
        match types.bare(ty) {
            Bare::Pointer { is_const: true, .. } => quote!(ptr::null()),
            Bare::Pointer { .. } => quote!(ptr::null_mut()),
            _ if types.integer(ty).is_some() => quote!(0),
            _ => quote!(Default::default()),
        }
    }
}

/// `Flags` and `flags` are two names in C, so the later one gets its index.
fn distinct_names(params: &[Param]) -> Vec<Ident> {
    let names: Vec<_> = params.iter().map(|param| param_name(&param.name)).collect();
    let distinct = names.iter().enumerate().map(|(index, name)| {
        if names[..index].contains(name) { format_ident!("{name}_{index}") } else { name.clone() }
    });
    distinct.collect()
}

pub(super) fn pointee(ty: &Type) -> &Type {
    if let Type::Pointer { to, .. } = ty { to } else { ty }
}

fn optional(nullable: bool, ty: TokenStream) -> TokenStream {
    if nullable { quote!(Option<#ty>) } else { ty }
}

fn address(name: &Ident, nullable: bool, writes: bool) -> TokenStream {
    let item = if nullable { quote!(#name) } else { quote!(Some(#name)) };
    if writes { quote!(convert::address_mut(#item)) } else { quote!(convert::address(#item)) }
}
