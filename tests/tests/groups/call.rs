//! Calls any command of OpenGL by its signature in the registry.

use khronogen_registry::ir::{Command, Type};
use std::ffi::c_void;

/// Room for any image, list or string of the sizes that are asked for.
const BUFFER_WORDS: usize = 1 << 16;
const UNWRITTEN: u64 = 0xABAB_ABAB_ABAB_ABAB;

/// How one number becomes an argument.
#[derive(Clone, Copy, PartialEq)]
enum Passing {
    Integer,
    Float,
    Double,
    /// The address of an array of it.
    Integers,
    Floats,
    /// The address of zeros, whatever the number.
    Zeros,
    Text,
    Texts,
    Output,
}

pub struct Caller {
    passings: Vec<Passing>,
    /// An array for each parameter.
    cells: Vec<[u32; 16]>,
    zeros: Vec<u64>,
    output: Vec<u64>,
    texts: [*const u8; 4],
}

impl Caller {
    pub fn new(command: &Command) -> Self {
        let passing = |param: &khronogen_registry::ir::Param| {
            let is_offset =
                ["indices", "indirect", "pointer", "attrib_list"].contains(&&*param.name);
            match (&*param.ty.to_string(), &param.ty) {
                ("GLfloat" | "GLclampf", _) => Passing::Float,
                ("GLdouble" | "GLclampd", _) => Passing::Double,
                ("const void *", _) if is_offset => Passing::Integer,
                ("const GLenum *" | "const GLint *" | "const GLuint *", _) => Passing::Integers,
                ("const GLfloat *", _) => Passing::Floats,
                ("const GLchar *", _) => Passing::Text,
                (text, _) if text.starts_with("const GLchar *") => Passing::Texts,
                (_, Type::Pointer { is_const: true, .. }) => Passing::Zeros,
                (text, Type::Pointer { .. }) if !text.contains("_cl_") => Passing::Output,
                _ => Passing::Integer,
            }
        };
        let passings = Vec::from_iter(command.signature.params.iter().map(passing));
        let (cells, texts) = (vec![[0; 16]; passings.len()], [c"/u".as_ptr().cast(); 4]);
        Self { passings, cells, zeros: vec![0; BUFFER_WORDS], output: vec![0; BUFFER_WORDS], texts }
    }

    /// # Safety
    /// `function` is the command's, its context is current, and counts and sizes are small.
    pub unsafe fn call(&mut self, function: *const c_void, arguments: &[u64]) {
        #[rustfmt::skip]
        type Any = unsafe extern "C" fn(
            f64, f64, f64, f64, f64, f64, f64, f64,
            u64, u64, u64, u64, u64, u64, u64, u64, u64, u64, u64, u64, u64, u64, u64, u64,
        );
        let (mut f, mut i, mut floats, mut integers) = ([0.0; 8], [0; 16], 0, 0);
        for (index, &number) in arguments.iter().enumerate() {
            let mut array_of = |item: u32| {
                self.cells[index] = [item; 16];
                self.cells[index].as_ptr() as u64
            };
            i[integers] = match self.passings[index] {
                Passing::Float | Passing::Double => {
                    let is_double = self.passings[index] == Passing::Double;
                    let single = f64::from_bits((number as f32).to_bits().into());
                    f[floats] = if is_double { number as f64 } else { single };
                    floats += 1;
                    continue;
                }
                Passing::Integer => number,
                Passing::Integers => array_of(number as u32),
                Passing::Floats => array_of((number as f32).to_bits()),
                Passing::Zeros => self.zeros.as_ptr() as u64,
                Passing::Text => self.texts[0] as u64,
                Passing::Texts => self.texts.as_ptr() as u64,
                Passing::Output => self.output.as_mut_ptr() as u64,
            };
            integers += 1;
        }
        assert!(std::env::consts::OS == "linux" && size_of::<usize>() == 8);
        // SAFETY: the caller's promise. There, floats and integers are passed apart, each integer
        // in a word, and a function does not see those that it lacks.
        #[rustfmt::skip]
        unsafe {
            std::mem::transmute::<*const c_void, Any>(function)(
                f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7],
                i[0], i[1], i[2], i[3], i[4], i[5], i[6], i[7],
                i[8], i[9], i[10], i[11], i[12], i[13], i[14], i[15],
            )
        };
    }

    /// How many bytes `call` writes, to the nearest eight.
    pub fn measure(&mut self, call: impl FnOnce(&mut Self)) -> usize {
        self.output[..512].fill(UNWRITTEN);
        call(self);
        self.output[..512].iter().rposition(|&it| it != UNWRITTEN).map_or(0, |last| 8 * last + 8)
    }
}
