//! Reads a header for each target, and finds out which targets it is for.

use super::{declare, files::Files};
use crate::c::{self, Arena, Cause, Error, Preprocessor, Result, Span, Target, Token, Warnings};
use crate::ir::Condition;
use crate::merge::Reading;
use std::rc::Rc;

pub struct Found<'a> {
    /// No target is in two.
    pub readings: Vec<Reading>,
    pub supported: Vec<Target>,
    /// As it was when the header ended on 64-bit Windows.
    pub on_windows: Option<Preprocessor<'a>>,
}

/// All that a reading depends on, so that targets which agree in it can share one.
struct Inputs<'a> {
    target: Target,
    tokens: Vec<Token<'a>>,
    macros: Vec<(Span, Vec<&'a str>)>,
}

impl Inputs<'_> {
    fn is_like(&self, other: &Self) -> bool {
        let facts = [Condition::WINDOWS, Condition::POINTER_32];
        let has_linux_arm = [self.target, other.target].contains(&Target::LinuxArm);
        let means_another = |text: &str| {
            // There, `char` is unsigned, and bit-fields without names align.
            has_linux_arm && (text == ":" || text.starts_with("'\\"))
                || c::system_type(text, self.target) != c::system_type(text, other.target)
        };
        let in_macros = self.macros.iter().flat_map(|it| it.1.iter().copied());
        facts.iter().all(|&fact| self.target.meets(fact) == other.target.meets(fact))
            && self.tokens.iter().map(|it| it.text).eq(other.tokens.iter().map(|it| it.text))
            && self.macros == other.macros
            && !self.tokens.iter().map(|token| token.text).chain(in_macros).any(means_another)
    }
}

/// A header that fails on some targets is not for those. A fault on 64-bit Linux is the header's,
/// unless it says so itself with `#error`.
pub fn read<'a>(
    root: &[Token<'a>],
    defines: &[Rc<Vec<Token<'a>>>],
    files: &mut Files<'a>,
    arena: &'a Arena,
    warnings: &mut Warnings,
) -> Result<Found<'a>> {
    let mut found = Found { readings: Vec::new(), supported: Vec::new(), on_windows: None };
    let (mut inputs, mut failures) = (Vec::<Inputs>::new(), Vec::<(Vec<Target>, Error)>::new());
    let (mut has_gl, mut is_cuda) = (false, false);
    for &target in Target::ALL {
        // NVIDIA has dropped 32-bit targets, though cuda.h still has their types.
        if is_cuda && target.meets(Condition::POINTER_32) {
            continue;
        }
        let mut preprocessor = Preprocessor::new(target, arena);
        defines.iter().try_for_each(|line| preprocessor.predefine(line))?;
        // On ARM, NVIDIA leaves it to the program to include <GL/gl.h> first.
        if has_gl && target.meets(Condition::AARCH64) {
            preprocessor.provide("GL_VERSION 0x1F02");
        }
        let mut tokens = Vec::with_capacity(inputs.last().map_or(0, |it| it.tokens.len()));
        let outcome = preprocessor.run(root, files, &mut tokens).and_then(|()| {
            let new = Inputs { target, tokens, macros: c::expansions(&mut preprocessor.macros) };
            if let Some(index) = inputs.iter().position(|known| known.is_like(&new)) {
                found.readings[index].targets.push(target);
                found.supported.push(target);
                return Ok(());
            }
            let scope = declare(&new.tokens, target, &mut preprocessor, files, arena)?;
            found.supported.extend(scope.has_system_convention().then_some(target));
            // What overflows only where `long` is narrow is no fault of the header's.
            if found.readings.is_empty() {
                *warnings = scope.warnings;
            }
            found.readings.push(Reading { targets: vec![target], items: scope.items });
            inputs.push(new);
            Ok(())
        });
        has_gl |= preprocessor.has_gl;
        is_cuda |= preprocessor.macros.get("CUDA_VERSION").is_some();
        match outcome {
            Ok(()) if target == Target::Windows64 => found.on_windows = Some(preprocessor),
            Ok(()) => {}
            Err(error) if target == Target::Linux64 && error.cause != Cause::Refusal => {
                return Err(error);
            }
            Err(error) => match failures.iter_mut().find(|known| known.1.span == error.span) {
                Some(known) => known.0.push(target),
                None => failures.push((vec![target], error)),
            },
        }
    }
    if found.readings.is_empty() {
        return Err(failures.swap_remove(0).1);
    }
    for (targets, error) in failures {
        let conditions = Condition::cover(|target| targets.contains(&target));
        let names = Vec::from_iter(conditions.iter().map(Condition::to_string)).join(", or ");
        warnings.add(error.span, format!("there are no bindings for {names}: {}", error.message()));
    }
    Ok(found)
}
