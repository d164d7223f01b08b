//! The typed form of each command: whose method it is, what it returns, and whether it is safe.

use super::roles::Params;
use super::{HandleId, HandleKind, Query, Role, Shape, Typed};
use crate::TodoKind;
use crate::resolve::{Command, is_as_recorded};
use crate::select::vendor;
use heck::ToSnakeCase;
use khronogen_registry::Result;
use khronogen_registry::ir::Primitive;
use khronogen_registry::overrides::ParamFacts;

pub(crate) struct Function<'a> {
    pub command: &'a Command<'a>,
    pub name: String,
    pub owner: Owner,
    pub receiver: Receiver,
    pub roles: Vec<Role>,
    pub returns: Returns,
    pub safety: Safety<'a>,
    /// For a command that answers queries, those whose type is known.
    pub queries: Vec<Query>,
}

/// The type that has the function as a method.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Owner {
    Free,
    /// The call goes through the process's table.
    Type(String),
    /// The call goes through the table that the value carries.
    Carrier(String),
}

impl Owner {
    pub fn is_carrier(&self) -> bool {
        matches!(self, Self::Carrier(_))
    }

    pub fn is_generic(&self) -> bool {
        self.name().ends_with("<T>")
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Free => "",
            Self::Type(name) | Self::Carrier(name) => name,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Receiver {
    None,
    /// `self` is this parameter.
    Param(usize),
    /// `self` is not passed to C.
    Implicit,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Returns {
    Nothing,
    Status,
    Value(Shape),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Safety<'a> {
    Safe,
    /// With what the caller must uphold, if the overrides say.
    Unsafe(Option<&'a str>),
    /// It was judged safe, on other parameters than it has now.
    Lapsed,
}

impl Function<'_> {
    /// Whether its types mention `T`.
    pub fn is_generic(&self) -> bool {
        self.shapes().any(Shape::is_generic)
    }

    /// Whether `T` is more than what a raw pointer points to, so must be an element.
    pub fn uses_elements(&self) -> bool {
        self.command.params.iter().any(|facts| facts.elements == Some(true))
            || self
                .shapes()
                .any(|shape| shape.is_generic() && !matches!(shape, Shape::ElementPointer { .. }))
    }

    fn shapes(&self) -> impl Iterator<Item = &Shape> {
        let params = self.roles.iter().filter_map(|role| {
            if let Role::Out(shape) = role { Some(shape) } else { role.input() }
        });
        params.chain(if let Returns::Value(shape) = &self.returns { Some(shape) } else { None })
    }

    pub fn answers_queries(&self) -> bool {
        self.selector().is_some()
    }

    /// For a command that answers queries, the parameter that says which one.
    pub fn selector(&self) -> Option<usize> {
        self.roles.iter().find_map(|role| match role {
            Role::Answer { query, .. } => Some(*query),
            _ => None,
        })
    }

    pub fn params(&self) -> impl Iterator<Item = (usize, &Role, &ParamFacts)> {
        self.roles
            .iter()
            .zip(&self.command.params)
            .enumerate()
            .map(|(index, (role, facts))| (index, role, facts))
    }
}

impl<'a> Typed<'a> {
    pub(super) fn resolve_functions(&mut self) -> Result<()> {
        // `Clone` and `Drop` are the typed form of these.
        let params = self.model.commands.iter().flat_map(|command| &command.params);
        let counting: Vec<_> = self
            .handles
            .iter()
            .flat_map(|handle| [&handle.facts.retain, &handle.facts.release])
            .chain(params.map(|facts| &facts.release))
            .filter_map(Option::as_deref)
            .collect();
        for command in &self.model.commands {
            let name = command.ir.name.as_str();
            let mut releases = command.params.iter().filter_map(|facts| facts.release.as_deref());
            if counting.contains(&name)
                || self.template_for(command).is_some()
                || releases.any(|by| self.model.command(by).is_none())
            {
                continue;
            }
            let signature = &command.ir.signature;
            let roles = self.roles(Params { all: &signature.params, facts: &command.params });
            let (owner, receiver) = self.owner(command, &roles);
            if !self.is_fallible() && receiver != Receiver::Implicit {
                continue;
            }
            let returns = self.returns(command, &roles);
            let mut function = Function {
                command,
                name: String::new(),
                owner,
                receiver,
                roles,
                returns,
                safety: Safety::Lapsed,
                queries: Vec::new(),
            };
            function.name =
                self.claim_method(function.owner.name(), name, self.method_names(&function))?;
            function.safety = self.safety(&function);
            let kind = match function.safety {
                Safety::Lapsed => Some(TodoKind::LapsedSafety),
                Safety::Unsafe(None) => Some(TodoKind::CommandWithoutFacts),
                _ => None,
            };
            if let Some(kind) = kind {
                self.ask_for_judgement(kind, command);
            }
            self.functions.push(function);
        }
        Ok(())
    }

    /// Asks for `name` to be judged again, though it gets no typed form for now.
    pub fn add_lapse(&mut self, name: &str) {
        if let Some(command) =
            self.model.command(name).filter(|_| self.model.overrides.safe.get(name).is_some())
        {
            self.ask_for_judgement(TodoKind::LapsedSafety, command);
        }
    }

    fn ask_for_judgement(&mut self, kind: TodoKind, Command { ir, .. }: &Command) {
        self.add_todo(
            kind,
            &ir.name,
            format!("[safe] {} = \"{}\"", ir.name, ir.signature.declare_params()),
        );
    }

    fn owner(&self, command: &Command, roles: &[Role]) -> (Owner, Receiver) {
        let params = &command.ir.signature.params;
        let index = match command.facts.receiver.as_deref() {
            Some(name) => params.iter().position(|param| param.name == name),
            None => roles.iter().position(|role| !matches!(role, Role::Out(_) | Role::Fill { .. })),
        };
        let handle = index.and_then(|index| match &roles[index] {
            Role::Value(Shape::Handle(id, name))
                if command.params[index].nullable != Some(true) =>
            {
                Some((index, *id, name.clone()))
            }
            _ => None,
        });
        let home = |name: &str| self.model.home(name).map(|provider| &provider.name);
        let extension = self
            .extensions
            .iter()
            .find(|value| Some(&value.provider.name) == home(&command.ir.name));
        let carries_its_table = |id: HandleId| {
            let handle = &self.handles[id.0];
            handle.kind == HandleKind::Held
                && handle.facts.release.as_deref().and_then(home) == home(&command.ir.name)
        };
        match (extension, handle, &command.facts.on) {
            (Some(_), Some((index, id, name)), _) if carries_its_table(id) => {
                (Owner::Carrier(name), Receiver::Param(index))
            }
            (Some(value), ..) => (Owner::Carrier(value.name.clone()), Receiver::Implicit),
            (None, Some((index, _, name)), _) => (Owner::Type(name), Receiver::Param(index)),
            (None, None, Some(name)) if &**name != "none" => {
                (Owner::Type(name.to_string()), Receiver::Implicit)
            }
            (None, None, _) => (Owner::Free, Receiver::None),
        }
    }

    fn returns(&self, command: &Command, roles: &[Role]) -> Returns {
        let signature = &command.ir.signature;
        let given = command.returns.ty.as_deref();
        if self.model.types.is(&signature.returns, Primitive::Void) {
            Returns::Nothing
        } else if self.is_status(&signature.returns)
            && given.is_none()
            && !roles.contains(&Role::Status)
        {
            Returns::Status
        } else if command.returns.raw == Some(true) {
            Returns::Value(Shape::Plain(signature.returns.clone()))
        } else {
            Returns::Value(self.shape(
                &signature.returns,
                given,
                signature.returns_group.as_deref(),
            ))
        }
    }

    /// The ways in which names spell the receiver's type, longest first.
    pub(super) fn receiver_words(&self, function: &Function) -> Vec<String> {
        let handle = self.handles.iter().find(|handle| handle.name == function.owner.name());
        let words = handle.into_iter().flat_map(|handle| handle.facts.words.iter().cloned());
        words.chain([function.owner.name().to_snake_case()]).collect()
    }

    /// `clGetKernelArgInfo` on a kernel gives `arg_info`, then `get_arg_info`, then the whole.
    fn method_names(&self, function: &Function) -> Vec<String> {
        let c_name = &function.command.ir.name;
        let whole = self.model.namer.snake(c_name);
        if !self.is_fallible() {
            return vec![whole];
        }
        let mut name = format!("_{whole}_");
        if let (Owner::Carrier(_), Some(extension)) = (&function.owner, self.model.home(c_name)) {
            let tag = format!("{}_", vendor(&extension.name).to_lowercase());
            name = name.strip_suffix(&tag).map_or(name.clone(), str::to_owned);
        }
        let mut spellings =
            self.receiver_words(function).into_iter().map(|word| format!("_{word}_"));
        let is_extension_value =
            function.owner.is_carrier() && function.receiver == Receiver::Implicit;
        if let Some(word) = spellings.find(|word| name.contains(word) && !is_extension_value) {
            name = name.replacen(&word, "_", 1);
        }
        let with_get = name.trim_matches('_');
        let names = [with_get.strip_prefix("get_").unwrap_or(with_get), with_get, &whole];
        names
            .into_iter()
            .filter(|name| name.starts_with(|c: char| c.is_ascii_alphabetic()))
            .map(str::to_owned)
            .collect()
    }

    /// No rule makes a command safe: only a line that was judged on these very parameters does.
    fn safety(&self, function: &Function<'a>) -> Safety<'a> {
        let command = function.command;
        let Some(judged) = self.model.overrides.safe.get(&command.ir.name) else {
            return Safety::Unsafe(command.facts.contract.as_deref());
        };
        let takes_address =
            function.roles.iter().filter_map(Role::input).any(|shape| self.carries_address(shape));
        let lacks_check = command
            .params
            .iter()
            .filter_map(|facts| facts.check.as_ref())
            .chain(&command.facts.check)
            .any(|check| !self.is_in_templates(check));
        if takes_address || lacks_check || !is_as_recorded(&command.ir.signature, judged) {
            Safety::Lapsed
        } else {
            Safety::Safe
        }
    }
}
