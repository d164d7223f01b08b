//! Looks for calls of a command that succeed, and tries each constant in each of them.

use crate::bindings::{Bindings, Group};
use crate::{call::Caller, world::World};
use gpu_bindings::gl::sys;
use khronogen_registry::ir::{Command, Param, Type};
use khronogen_tests::Rng;
use std::collections::{BTreeMap, BTreeSet};

/// No constant has this value, and none this bit.
const NO_CONSTANT: u64 = 0x7FF3;
const NO_BIT: u64 = 0x0800_0000;
/// Below this, many constants that have nothing in common share each value.
const DISTINCT: u32 = 0x200;
/// How many calls are tried for each enum parameter, and how many of them each constant is put in.
const SEARCHES: usize = 1500;
const CALLS: usize = 24;

/// Numbers that are not from a list of constants. In the last, NVIDIA takes internal formats too, which the
/// specification forbids; `glClearBufferData` is judged in its place.
const OPEN_ENDED: [&str; 3] =
    ["binaryFormat", "glSampleMaski.mask", "glClearNamedBufferData.format"];

/// Numbers that drivers accept, and that only constants with other meanings have here.
const NAMELESS: [(&str, &[u32]); 6] = [
    // Counts of components, as in OpenGL 1.0.
    ("InternalFormat", &[1, 2, 3, 4]),
    ("SizedInternalFormat", &[1, 2, 3, 4]),
    // NVIDIA's own.
    ("BlendEquationModeEXT", &[0]),
    ("BufferStorageMask", &[0x400, 0x800]),
    ("MemoryBarrierMask", &[0x10]),
    ("SyncBehaviorFlags", &[4]),
];

/// The type of the value for each name that has a constant for a value.
const VALUES: [(u32, &str); 11] = [
    (sys::GL_TEXTURE_MIN_FILTER, "TextureMinFilter"),
    (sys::GL_TEXTURE_MAG_FILTER, "TextureMagFilter"),
    (sys::GL_TEXTURE_WRAP_S, "TextureWrapMode"),
    (sys::GL_TEXTURE_WRAP_R, "TextureWrapMode"),
    (sys::GL_TEXTURE_COMPARE_MODE, "TextureCompareMode"),
    (sys::GL_TEXTURE_COMPARE_FUNC, "DepthFunction"),
    (sys::GL_TEXTURE_SWIZZLE_R, "TextureSwizzle"),
    (sys::GL_DEPTH_STENCIL_TEXTURE_MODE, "DepthStencilTextureMode"),
    (sys::GL_TEXTURE_SRGB_DECODE_EXT, "TextureSrgbDecode"),
    (sys::GL_TEXTURE_REDUCTION_MODE_ARB, "TextureReductionMode"),
    (sys::GL_TEXTURE_TILING_EXT, "TextureTiling"),
];

#[derive(Default)]
pub struct Verdict {
    /// Each constant with the group that lacks it, and a parameter that accepts it.
    pub missing: BTreeMap<(String, String), String>,
    /// The names that give many numbers, and are not known to give lists.
    pub lists: Vec<String>,
    pub judged: usize,
    pub unjudged: Vec<String>,
}

type Arguments = Vec<u64>;

struct Trial<'a> {
    bindings: &'a Bindings,
    command: &'a Command,
    is_blank: bool,
    world: Option<World>,
    caller: Caller,
    /// What each parameter may be.
    choices: Vec<Vec<u64>>,
    rng: Rng,
}

pub fn all(bindings: &Bindings, is_wanted: impl Fn(&str) -> bool) -> Verdict {
    let mut verdict = Verdict::default();
    for name in bindings.commands.keys().filter(|name| is_wanted(name)) {
        let command = bindings.registry.command(name).unwrap();
        let params = command.signature.params.iter().enumerate();
        let subjects =
            Vec::from_iter(params.filter(|it| is_enum(bindings, name, it.1)).map(|it| it.0));
        let (mut judged, mut is_there) = (BTreeSet::new(), false);
        for is_blank in [false, true].into_iter().filter(|_| !subjects.is_empty()) {
            let Some(mut trial) = Trial::new(bindings, command, is_blank) else { break };
            is_there = true;
            let calls = trial.search(&subjects);
            for &index in &subjects {
                let group = bindings.group_of(name, &command.signature.params[index]);
                judged.extend(trial.judge(index, group, &calls, &mut verdict).then_some(index));
            }
            if name == "glTexParameteri" {
                for (pname, group) in VALUES {
                    let group = &bindings.groups[group];
                    let member = group.members.values().next().copied().unwrap();
                    let call = vec![sys::GL_TEXTURE_2D.into(), pname.into(), member.into()];
                    trial.judge(2, Some(group), &[call], &mut verdict);
                }
            }
        }
        verdict.judged += judged.len();
        let rest = subjects.iter().filter(|it| is_there && !judged.contains(it));
        verdict
            .unjudged
            .extend(rest.map(|&it| format!("{name}.{}", command.signature.params[it].name)));
    }
    verdict
}

fn is_enum(bindings: &Bindings, command: &str, param: &Param) -> bool {
    let is_input = !matches!(param.ty, Type::Pointer { is_const: false, .. });
    let (ty, place) = (param.ty.to_string(), format!("{command}.{}", param.name));
    let is_typed = bindings.group_of(command, param).is_some() && param.name != "attrib_list";
    (is_typed || ty.contains("GLenum") || ty.contains("GLbitfield"))
        && is_input
        && !OPEN_ENDED.iter().any(|it| place.ends_with(it))
}

/// What a parameter that is no enum and no object may be, by its name.
fn numbers_for(command: &str, name: &str) -> Vec<u64> {
    let values = [
        0,
        1,
        4,
        sys::GL_LINEAR,
        sys::GL_REPEAT,
        sys::GL_RED,
        sys::GL_LEQUAL,
        sys::GL_MIN,
        sys::GL_DEPTH_COMPONENT,
        sys::GL_DECODE_EXT,
        sys::GL_OPTIMAL_TILING_EXT,
        sys::GL_LOWER_LEFT,
    ];
    let numbers: &[u32] = match name {
        "param" | "params" | "value" if command.contains("Parameter") => &values,
        "param" | "value" => &[1, 4],
        "count" | "instancecount" | "primcount" if command.contains("Draw") => &[0],
        "width" | "height" => &[4],
        "depth" => &[1, 6],
        "size" | "length" => &[4, 48],
        "imageSize" => &[8, 16, 48, 96],
        "writeOffset" => &[256],
        "samples" => &[1, 4],
        "bufSize" => &[4096],
        "count" | "n" | "numAttachments" | "propCount" | "uniformCount" | "levels"
        | "numlevels" | "numlayers" | "srcWidth" | "srcHeight" | "srcDepth"
        | "numTextureBarriers" => &[1],
        "namelen" | "stringlen" => &[2],
        "timeout" if command == "glWaitSync" => return vec![u64::MAX],
        _ => &[0],
    };
    numbers.iter().map(|&number| number.into()).collect()
}

impl<'a> Trial<'a> {
    fn new(bindings: &'a Bindings, command: &'a Command, is_blank: bool) -> Option<Self> {
        let world = World::new(bindings.is_embedded, is_blank, command);
        let choices = command.signature.params.iter().map(|param| {
            match (bindings.group_of(&command.name, param), world.objects(&param.name)) {
                (Some(group), _) if param.name != "attrib_list" => {
                    let members =
                        group.members.values().copied().chain(group.is_flags.then_some(0));
                    Vec::from_iter(BTreeSet::from_iter(members.map(u64::from)))
                }
                (_, Some(objects)) => objects.to_vec(),
                _ => numbers_for(&command.name, &param.name),
            }
        });
        let (choices, caller, rng) = (choices.collect(), Caller::new(command), Rng::with_seed(1));
        let world = Some(world).filter(|world| !world.function.is_null())?;
        Some(Self { bindings, command, is_blank, world: Some(world), caller, choices, rng })
    }

    fn error_of(&mut self, arguments: &[u64]) -> u32 {
        self.world.as_ref().unwrap().call(&mut self.caller, arguments)
    }

    /// The error of a call. After one that cannot be made twice, the world is made again.
    fn attempt(&mut self, arguments: &mut [u64]) -> u32 {
        let takes_sync = self.command.signature.params.iter().position(|it| it.name == "sync");
        takes_sync.inspect(|&it| {
            arguments[it] = self.world.as_ref().unwrap().objects("sync").unwrap()[0]
        });
        let error = self.error_of(arguments);
        if error == 0 && (self.error_of(arguments) != 0 || self.command.name.contains("Push")) {
            self.world = None;
            self.world = Some(World::new(self.bindings.is_embedded, self.is_blank, self.command));
        }
        error
    }

    fn draw(&mut self) -> Arguments {
        self.choices.iter().map(|all| all[self.rng.usize(..all.len())]).collect()
    }

    /// Calls that succeed, each with a value that none before it has.
    fn search(&mut self, subjects: &[usize]) -> Vec<Arguments> {
        let (mut calls, mut seen) = (Vec::new(), BTreeSet::new());
        let constants = Vec::from_iter(self.bindings.constants.keys().copied());
        let rounds = SEARCHES * subjects.len().pow(2);
        for round in 0..rounds + 4 * constants.len() {
            let mut call = self.draw();
            if round >= rounds && !calls.is_empty() || calls.len() > 2 * CALLS {
                break;
            } else if round >= rounds {
                // No member will do.
                call[subjects[self.rng.usize(..subjects.len())]] =
                    constants[round % constants.len()].into();
            }
            // A long list of names would crowd out the rest.
            let counts = |it: &(usize, u64)| self.choices[it.0].len() <= 2 * CALLS;
            let news = Vec::from_iter(call.iter().copied().enumerate().filter(counts));
            if (calls.is_empty() || news.iter().any(|it| !seen.contains(it)))
                && self.attempt(&mut call) == 0
            {
                seen.extend(news);
                calls.push(call);
            }
        }
        calls
    }

    /// Whether the parameter at `index` could be judged in any of `calls`.
    fn judge(
        &mut self,
        index: usize,
        group: Option<&Group>,
        calls: &[Arguments],
        verdict: &mut Verdict,
    ) -> bool {
        let param = &self.command.signature.params[index];
        let is_flags = group.map_or(param.ty.to_string() == "GLbitfield", |it| it.is_flags);
        let mut lacking = lacking(self.bindings, group, is_flags);
        let (mut accepted, mut suspects, mut seen, mut is_judged) =
            (Vec::new(), BTreeSet::new(), BTreeSet::new(), false);
        for call in calls {
            let (mut call, known) = (call.clone(), seen.len());
            seen.extend(call.iter().copied().enumerate().filter(|it| it.0 != index));
            // A bit may be valid only beside those that the call has.
            let kept = if is_flags { call[index] } else { 0 };
            call[index] = kept | if is_flags { NO_BIT } else { NO_CONSTANT };
            let refusal = self.attempt(&mut call);
            if refusal == 0 || is_judged && seen.len() == known && !is_flags {
                continue;
            }
            is_judged = true;
            lacking.retain(|&value, names| {
                call[index] = kept | u64::from(value);
                let error = self.attempt(&mut call);
                suspects.extend((error != refusal).then_some(value));
                accepted.extend((error == 0).then(|| names.clone()));
                error != 0
            });
            if let Some(group) =
                group.filter(|_| self.bindings.commands[&self.command.name].answers)
            {
                self.measure(index, group, &mut call, verdict);
            }
        }
        // The driver knows these, and wants something else beside them.
        for (&value, names) in lacking.iter().filter(|it| suspects.contains(it.0)) {
            let is_accepted = (0..SEARCHES / 4).any(|_| {
                let mut call = self.draw();
                call[index] = value.into();
                self.attempt(&mut call) == 0 && {
                    call[index] = if is_flags { NO_BIT } else { NO_CONSTANT };
                    self.attempt(&mut call) != 0
                }
            });
            accepted.extend(is_accepted.then(|| names.clone()));
        }
        for name in accepted.into_iter().flatten() {
            let key = (name, group.map_or("?", |it| &it.c_name).to_owned());
            verdict.missing.entry(key).or_insert(format!("{}.{}", self.command.name, param.name));
        }
        is_judged
    }

    /// Notes the members that have more written than a matrix has.
    fn measure(&mut self, index: usize, group: &Group, call: &mut [u64], verdict: &mut Verdict) {
        let (world, params) = (self.world.as_ref().unwrap(), &self.command.signature.params);
        let is_wide = params[params.len() - 1].ty.to_string().contains("64")
            || self.command.name.contains("Double");
        let is_a_name =
            params[index].name == "pname" || self.command.name.contains("i_v") && index == 0;
        for (name, value) in
            group.members.iter().filter(|it| is_a_name && !group.lists.contains(it.1))
        {
            call[index] = (*value).into();
            let bytes = self.caller.measure(|caller| _ = world.call(caller, call));
            if bytes > if is_wide { 128 } else { 64 } {
                verdict.lists.push(format!("{name} in {}", self.command.name));
            }
        }
    }
}

/// The values that `group` lacks, each with the names that it would need. For a small one, or a
/// bit, any of its names will do, and they are given as one.
fn lacking(
    bindings: &Bindings,
    group: Option<&Group>,
    is_flags: bool,
) -> BTreeMap<u32, Vec<String>> {
    let has_name = |name: &String| group.is_some_and(|it| it.members.contains_key(name));
    let mut values = BTreeSet::from_iter(group.iter().flat_map(|it| it.members.values().copied()));
    let nameless = NAMELESS.iter().filter(|it| group.is_some_and(|group| group.c_name == it.0));
    values.extend(nameless.flat_map(|it| it.1));
    let is_in_run = |value: u32| {
        group
            .iter()
            .flat_map(|it| &it.runs)
            .any(|[first, len]| (*first..first + len).contains(&value))
    };
    let lacks = |(&value, names): (&u32, &Vec<String>)| {
        let names =
            names.iter().filter(|name| name.split('_').any(|word| word == "BIT") == is_flags);
        let names = Vec::from_iter(names.filter(|name| !has_name(name)).cloned());
        match is_flags || value < DISTINCT {
            _ if names.is_empty() || is_in_run(value) => None,
            true => (!values.contains(&value)).then(|| (value, vec![names.join("|")])),
            false => Some((value, names)),
        }
    };
    bindings.constants.iter().filter_map(lacks).collect()
}
