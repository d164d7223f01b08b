//! What the program and its environment have asked for.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, PoisonError, RwLock, RwLockReadGuard};

pub(super) type Sink = Arc<dyn Fn(&str) + Send + Sync>;

#[derive(Default)]
pub(super) struct Settings {
    printed: String,
    counted: String,
    checks: bool,
    /// Then errors may still be kept, which the program is owed.
    has_checked: bool,
    pub sink: Option<Sink>,
    pub start_sink: Option<Sink>,
}

/// False at first, so that the first call reads the environment.
static IS_QUIET: AtomicBool = AtomicBool::new(false);
/// Tells a [`Mode`] from those of earlier settings.
static EDITION: AtomicU32 = AtomicU32::new(Mode::STEP);

static SETTINGS: LazyLock<RwLock<Settings>> = LazyLock::new(|| {
    let variable = |name| std::env::var_os(name).unwrap_or_default().to_string_lossy().into_owned();
    let checks = !matches!(&*variable("GPU_BINDINGS_CHECK_ERRORS"), "" | "0");
    let mut settings =
        Settings { printed: variable("GPU_BINDINGS_TRACE"), checks, ..Settings::default() };
    settings.publish();
    RwLock::new(settings)
});

/// Whether no call needs to be looked at.
#[inline(always)]
pub(crate) fn is_quiet() -> bool {
    IS_QUIET.load(Relaxed)
}

pub(super) fn settings() -> RwLockReadGuard<'static, Settings> {
    SETTINGS.read().unwrap_or_else(PoisonError::into_inner)
}

/// What `change` gives is dropped after the lock: a closure may own a handle, whose release is a call.
fn change<T>(change: impl FnOnce(&mut Settings) -> T) -> T {
    let mut settings = SETTINGS.write().unwrap_or_else(PoisonError::into_inner);
    let replaced = change(&mut settings);
    settings.publish();
    replaced
}

impl Settings {
    fn publish(&mut self) {
        self.has_checked |= self.checks;
        EDITION.fetch_add(Mode::STEP, Relaxed);
        IS_QUIET.store(
            self.printed.is_empty() && self.counted.is_empty() && !self.has_checked,
            Relaxed,
        );
    }
}

/// Prints the calls of these commands from now on, in place of those of `GPU_BINDINGS_TRACE`.
///
/// `patterns` are C names with `*` for any text, separated by commas. `""` chooses none.
pub fn print(patterns: &str) {
    change(|settings| patterns.clone_into(&mut settings.printed));
}

/// Has the [`summary`](super::summary()) count these commands too, beside those that are printed.
pub fn count(patterns: &str) {
    change(|settings| patterns.clone_into(&mut settings.counted));
}

/// Asks `glGetError` around each call of OpenGL, and prints each call that fails.
///
/// The errors are kept in the table that made the call, whose own `glGetError` then gives them.
pub fn check_errors(is_on: bool) {
    change(|settings| settings.checks = is_on);
}

/// Gives each line to `sink` when its call has returned, in place of standard error.
///
/// It runs on the calling thread, perhaps while the bindings hold a lock, so it should not use them. If it
/// does, those calls are not traced. If it panics, that is reported as usual and goes no further.
pub fn set_sink(sink: impl Fn(&str) + Send + Sync + 'static) {
    change(|settings| settings.sink.replace(Arc::new(sink)));
}

/// As [`set_sink`], for the first half of each line, before the call. That shows a call which crashes or hangs.
pub fn set_start_sink(sink: impl Fn(&str) + Send + Sync + 'static) {
    change(|settings| settings.start_sink.replace(Arc::new(sink)));
}

/// Drops both sinks. The lines go to standard error again.
pub fn remove_sinks() {
    change(|settings| [settings.sink.take(), settings.start_sink.take()]);
}

/// What is to be done with one command's calls: four bits, and above them the edition of the settings.
#[derive(Clone, Copy)]
pub(super) struct Mode(u32);

impl Mode {
    pub const PRINTED: u32 = 1;
    pub const COUNTED: u32 = 2;
    pub const CHECKED: u32 = 4;
    pub const ONCE_CHECKED: u32 = 8;
    const STEP: u32 = 16;

    /// The mode of the command `name`, which is kept in `cache`.
    pub fn of(name: &str, cache: &AtomicU32) -> Self {
        let known = cache.load(Relaxed);
        if known & !(Self::STEP - 1) == EDITION.load(Relaxed) {
            return Self(known);
        }
        let settings = settings();
        let has = |patterns: &str| patterns.split(',').any(|it| matches(it.trim(), name));
        let bits = [
            (Self::PRINTED | Self::COUNTED, has(&settings.printed)),
            (Self::COUNTED, has(&settings.counted)),
            (Self::CHECKED, settings.checks),
            (Self::ONCE_CHECKED, settings.has_checked),
        ];
        let mode = bits.iter().filter(|it| it.1).fold(EDITION.load(Relaxed), |all, it| all | it.0);
        cache.store(mode, Relaxed);
        Self(mode)
    }

    pub fn is(self, bits: u32) -> bool {
        self.0 & bits != 0
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(start).and_then(|it| it.strip_suffix(end));
    between
        .and_then(|text| {
            middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1))
        })
        .is_some()
}
