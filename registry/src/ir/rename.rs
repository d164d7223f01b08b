//! Changing names throughout a registry.

use super::{Expr, Record, Registry, Type, TypeKind};
use crate::Map;

impl Registry {
    /// Adds underscores to each name that `is_taken`, until it is free. A command keeps its symbol.
    pub fn avoid_names(&mut self, is_taken: impl Fn(&str) -> bool) {
        let names = (self.types.iter().map(|it| &it.name))
            .chain(self.constants.iter().map(|it| &it.name))
            .chain(self.macros.iter().map(|it| &it.name))
            .chain(self.commands.iter().map(|it| &it.name));
        let mut new = Names::default();
        for name in names.filter(|name| is_taken(name)) {
            let mut free = format!("{name}_");
            while self.declares(&free) || is_taken(&free) {
                free.push('_');
            }
            new.0.insert(name.clone(), free);
        }
        if !new.0.is_empty() {
            self.rename(&new);
        }
    }

    fn rename(&mut self, new: &Names) {
        for definition in &mut self.types {
            new.name(&mut definition.name);
            match &mut definition.kind {
                TypeKind::Alias(ty) => new.ty(ty),
                TypeKind::Record(record) => new.record(record),
                _ => {}
            }
        }
        for constant in &mut self.constants {
            [&mut constant.name]
                .into_iter()
                .chain(&mut constant.groups)
                .for_each(|it| new.name(it));
            new.ty(&mut constant.ty);
        }
        for item in &mut self.macros {
            [&mut item.name].into_iter().chain(&mut item.params).for_each(|it| new.name(it));
            new.expr(&mut item.body);
        }
        for command in &mut self.commands {
            if new.0.contains_key(&command.name) {
                command.symbol.get_or_insert_with(|| command.name.clone());
            }
            new.name(&mut command.name);
            new.ty(&mut command.signature.returns);
            command.signature.params.iter_mut().for_each(|param| new.ty(&mut param.ty));
        }
        for section in self.providers.iter_mut().flat_map(|provider| &mut provider.sections) {
            for list in [&mut section.types, &mut section.constants, &mut section.commands] {
                list.iter_mut().for_each(|name| new.name(name));
                list.sort();
            }
        }
        self.types.sort_by(|a, b| a.name.cmp(&b.name));
        self.constants.sort_by(|a, b| a.name.cmp(&b.name));
        self.macros.sort_by(|a, b| a.name.cmp(&b.name));
        self.commands.sort_by(|a, b| a.name.cmp(&b.name));
    }
}

/// New names by the old.
#[derive(Default)]
struct Names(Map<String, String>);

impl Names {
    fn name(&self, name: &mut String) {
        if let Some(new) = self.0.get(name) {
            name.clone_from(new);
        }
    }

    fn ty(&self, ty: &mut Type) {
        match ty {
            Type::Primitive(_) => {}
            Type::Named(name) => self.name(name),
            Type::Pointer { to: inner, .. } | Type::Array(inner, _) => self.ty(inner),
            Type::Function(signature) => {
                self.ty(&mut signature.returns);
                signature.params.iter_mut().for_each(|param| self.ty(&mut param.ty));
            }
            Type::Record(record) => self.record(record),
        }
    }

    fn record(&self, record: &mut Record) {
        record.fields.iter_mut().for_each(|field| self.ty(&mut field.ty));
    }

    fn expr(&self, expr: &mut Expr) {
        match expr {
            Expr::Int(_) => {}
            Expr::Name(name) => self.name(name),
            Expr::Unary(_, inner) => self.expr(inner),
            Expr::Binary(left, _, right) => [left, right].into_iter().for_each(|it| self.expr(it)),
        }
    }
}
