//! The items that another API of a registry defines in its own way, as Vulkan SC does.

use super::{Named, Registry, entries};

impl Registry {
    /// Records what is different in `whole`, which is this registry as it is for `api`.
    pub(crate) fn add_variant(&mut self, api: &str, whole: Self) {
        fn differing<T: Named + PartialEq + Clone>(ours: &[T], theirs: &[T]) -> Vec<T> {
            let names = theirs.chunk_by(|a, b| a.name() == b.name());
            names
                .filter(|it| ours[entries(ours, it[0].name())] != **it)
                .flatten()
                .cloned()
                .collect()
        }
        let mut variant = Self {
            types: differing(&self.types, &whole.types),
            constants: differing(&self.constants, &whole.constants),
            macros: differing(&self.macros, &whole.macros),
            commands: differing(&self.commands, &whole.commands),
            ..Self::default()
        };
        if variant != Self::default() {
            api.clone_into(&mut variant.api);
            self.variants.push(variant);
        }
    }

    /// Puts the items of the variant for `api`, if there is one, in the place of the usual ones.
    pub(crate) fn take_variant(&mut self, api: &str) {
        fn replace<T: Named>(ours: &mut Vec<T>, theirs: Vec<T>) {
            ours.retain(|it| entries(&theirs, it.name()).is_empty());
            ours.extend(theirs);
            ours.sort_by(|a, b| a.name().cmp(b.name()));
        }
        for variant in std::mem::take(&mut self.variants).into_iter().filter(|it| it.api == api) {
            replace(&mut self.types, variant.types);
            replace(&mut self.constants, variant.constants);
            replace(&mut self.macros, variant.macros);
            replace(&mut self.commands, variant.commands);
        }
    }
}
