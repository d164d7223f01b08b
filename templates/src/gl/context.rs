//! The table of one context.

use super::ExtensionNames;
use super::support::closures::{Closures, Registration};
use super::support::convert::{leading_version, text_at};
use super::support::provider::Provider;
use super::sys::{self, Command, Commands};
use std::ffi::{CStr, c_void};
use std::sync::{Mutex, PoisonError};
use std::{cell::Cell, fmt, mem::ManuallyDrop, ptr};

thread_local! {
    static IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

pub(super) static CLOSURES: Closures = Closures::new(&IN_CALLBACK);

/// The commands of one OpenGL or OpenGL ES context, with its version and its extensions.
///
/// It has only the commands that those provide: a window system may give an address for any name.
/// Calling another panics, by name; [`has`](Self::has) tells beforehand.
///
/// # Example
/// ```no_run
/// # use gpu_bindings::gl::{self, *};
/// # fn example(address: fn(&std::ffi::CStr) -> *const std::ffi::c_void) -> Result<(), Box<dyn std::error::Error>> {
/// // SAFETY: a context is current, and `address` gives its functions.
/// unsafe {
///     let gl = Gl::load_with(address)?;
///     gl.clear(ClearBufferMask::COLOR_BUFFER_BIT | ClearBufferMask::DEPTH_BUFFER_BIT);
/// }
/// # Ok(()) }
/// ```
pub struct Gl {
    pub(super) table: Commands,
    offer: Offer,
    /// The driver may call the closure after this table is gone, so dropping leaves it registered.
    debug_closure: Mutex<Option<ManuallyDrop<Registration>>>,
}

/// What a context says that it has.
struct Offer {
    /// The registry's name for its API.
    api: &'static str,
    version: (u32, u32),
    extensions: ExtensionNames,
}

impl Gl {
    /// Fills a table for the current context from a `get_proc_address`, such as
    /// `egl::proc_address`, glutin's or SDL's. A command that the driver has only under an alias is
    /// found under that.
    ///
    /// # Errors
    /// If no context is current.
    ///
    /// # Safety
    /// `address` gives the current context's function for each name, or null.
    pub unsafe fn load_with(
        mut address: impl FnMut(&CStr) -> *const c_void,
    ) -> Result<Self, NoContext> {
        // SAFETY: the caller's promise.
        unsafe {
            Self::load(&mut |name| match address(name) {
                // WGL says "no" in these ways too.
                found if matches!(found.addr(), 1..=3 | usize::MAX) => ptr::null(),
                found => found,
            })
        }
    }

    /// # Safety
    /// As for `load_with`.
    #[inline]
    unsafe fn load(address: &mut dyn FnMut(&CStr) -> *const c_void) -> Result<Self, NoContext> {
        let table = Commands::empty();
        // SAFETY: the caller's promise, so the table is the current context's.
        let offer = unsafe {
            for command in [Command::glGetString, Command::glGetStringi, Command::glGetIntegerv] {
                table.fill_from(command, sys::NAMES[command as usize], address);
            }
            Offer::of(&table)
        };
        let Some(offer) = offer else { return Err(NoContext) };
        if offer.version.0 < 3 {
            // SAFETY: null is no function.
            unsafe { table.set_address(Command::glGetStringi, ptr::null()) };
        }
        #[cfg(feature = "trace")]
        let table = {
            let mut table = table;
            table.errors.is_of_one_context = true;
            table
        };
        // SAFETY: the caller's promise.
        unsafe { table.fill_offered(&|provider| offer.has(provider), |_| true, address) };
        Ok(Self { table, offer, debug_closure: Mutex::new(None) })
    }

    /// The context's major and minor version.
    #[inline]
    pub fn version(&self) -> (u32, u32) {
        self.offer.version
    }

    /// Whether the context is OpenGL ES or SC.
    #[inline]
    pub fn is_embedded(&self) -> bool {
        self.offer.api != "gl"
    }

    /// The names of the context's extensions.
    #[inline]
    pub fn extensions(&self) -> impl Iterator<Item = &str> {
        self.offer.extensions.iter()
    }

    /// Whether the context has the extension called `name`.
    #[inline]
    pub fn has_extension(&self, name: &str) -> bool {
        self.offer.has_extension(name)
    }

    /// Whether `command` may be called.
    #[inline]
    pub fn has(&self, command: Command) -> bool {
        self.table.has(command)
    }

    /// The same table, for calls at the `sys` level.
    #[inline]
    pub fn commands(&self) -> &Commands {
        &self.table
    }

    /// Drops the closure that the driver had before `closure`.
    #[inline]
    pub(super) fn replace_debug_closure(&self, closure: Option<Registration>) {
        let mut held = self.debug_closure.lock().unwrap_or_else(PoisonError::into_inner);
        let replaced = std::mem::replace(&mut *held, closure.map(ManuallyDrop::new));
        drop(held);
        drop(replaced.map(ManuallyDrop::into_inner));
    }
}

#[inline]
pub(super) fn hold_debug_closure(gl: &Gl, closure: Registration) {
    gl.replace_debug_closure(Some(closure));
}

impl Offer {
    /// # Safety
    /// `table` is for the current context, if there is one.
    #[inline]
    unsafe fn of(table: &Commands) -> Option<Self> {
        if !table.has(Command::glGetString) {
            return None;
        }
        // SAFETY: the caller's promise. With no context, drivers give null.
        let text = unsafe { text_at(table.glGetString(sys::GL_VERSION)) };
        let (api, number) = match text.strip_prefix("OpenGL ").and_then(|it| it.split_once(' ')) {
            Some(("ES", number)) => ("gles2", number),
            Some(("SC", number)) => ("glsc2", number),
            Some((_, number)) => ("gles1", number),
            None => ("gl", &*text),
        };
        let version = leading_version(number)?;

        let mut extensions = ExtensionNames::with_room_for(256);
        // SAFETY: each version has the query that it is asked with, and a name is a C string.
        unsafe {
            if version.0 >= 3
                && table.has(Command::glGetStringi)
                && table.has(Command::glGetIntegerv)
            {
                let mut count = 0;
                table.glGetIntegerv(sys::GL_NUM_EXTENSIONS, &mut count);
                for index in 0..count.max(0) as u32 {
                    let name = table.glGetStringi(sys::GL_EXTENSIONS, index);
                    if !name.is_null()
                        && let Ok(name) = CStr::from_ptr(name.cast()).to_str()
                    {
                        extensions.push(name);
                    }
                }
            } else {
                for name in text_at(table.glGetString(sys::GL_EXTENSIONS)).split_ascii_whitespace()
                {
                    extensions.push(name);
                }
            }
        }
        Some(Self { api, version, extensions })
    }

    #[inline]
    fn has(&self, provider: &Provider<Command>) -> bool {
        (provider.api.is_empty() || provider.api == self.api)
            && match provider.version {
                Some(version) => version <= self.version,
                None => self.has_extension(provider.extension),
            }
    }

    #[inline]
    fn has_extension(&self, name: &str) -> bool {
        let lists = |name: &str| self.extensions.contains(name);
        !name.is_empty() && super::support::provider::is_proven(name, super::PROOFS, &lists)
    }
}

impl fmt::Debug for Gl {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Offer { api, version: (major, minor), .. } = self.offer;
        write!(f, "Gl({api} {major}.{minor}, {:?})", self.table)
    }
}

/// No OpenGL context was current.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct NoContext;

impl fmt::Display for NoContext {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("glGetString gave no version: make an OpenGL context current first")
    }
}

// `main` prints the error that it returns through `Debug`.
impl fmt::Debug for NoContext {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for NoContext {}
