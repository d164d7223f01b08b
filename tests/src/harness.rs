//! A test harness that, unlike the built-in one, can skip a test at run time and give it a process
//! of its own.

use crate::foreign::{self, Machine};
use crate::{Need, process};
use libtest_mimic::{Arguments, Completion, Failed, Trial};
use std::{
    env,
    ffi::OsString,
    iter,
    process::{Command, ExitCode, Output},
    sync::{Arc, OnceLock},
};

/// A child's first argument. The second is the name of the test to run.
const CHILD_FLAG: &str = "--child";

/// What a child prints last. Its exit status is no proof, since a driver may call `exit(0)`.
const RETURNED: &str = "the test's body has returned";

/// If set, only the tests of the light set are there.
pub const LIGHT_VARIABLE: &str = "KHRONOGEN_LIGHT";
/// If set, a suite prints `needs NAME` for each need of its chosen tests, and runs none.
pub const NEEDS_VARIABLE: &str = "KHRONOGEN_LIST_NEEDS";

static NEEDS_OF_CHILD: OnceLock<Vec<Need>> = OnceLock::new();

/// The `main` of a test file, from a list of [`Test`]s and of iterators over them.
#[macro_export]
macro_rules! suite {
    ($($tests:expr),* $(,)?) => {
        fn main() -> ::std::process::ExitCode {
            $crate::run(::std::iter::empty()$(.chain($tests))*)
        }
    };
}

/// The [`Test`] that calls the function of this name.
#[macro_export]
macro_rules! case {
    ($function:path) => {
        $crate::Test::new(stringify!($function), $function)
    };
}

/// One test, and the conditions under which it runs.
#[derive(Clone)]
pub struct Test {
    name: String,
    body: Arc<dyn Fn() + Send + Sync>,
    needs: Vec<Need>,
    is_isolated: bool,
    is_portable: bool,
    environment: Vec<(OsString, OsString)>,
    judge: Option<fn(&Output)>,
}

impl Test {
    /// A test that passes if `body` returns.
    pub fn new(name: impl Into<String>, body: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
            name: name.into(),
            body: Arc::new(body),
            needs: Vec::new(),
            is_isolated: false,
            is_portable: false,
            environment: Vec::new(),
            judge: None,
        }
    }

    /// Puts `group::` before the name, so that one word chooses the group.
    pub fn within(self, group: &str) -> Self {
        Self { name: format!("{group}::{}", self.name), ..self }
    }

    /// Skips the test unless the machine has all of these.
    ///
    /// With a driver among them it runs in a process that sees that driver alone. With
    /// [`Need::Valgrind`] it runs under valgrind, and fails on a memory error.
    pub fn needs(mut self, needs: impl IntoIterator<Item = Need>) -> Self {
        self.needs.extend(needs);
        self.is_isolated |= self.needs.iter().any(|&n| n.is_driver() || n == Need::Valgrind);
        self
    }

    /// One test for each of these drivers, named `test::driver`.
    pub fn on_each(self, drivers: impl IntoIterator<Item = Need>) -> Vec<Self> {
        let on = |driver: Need| {
            Self { name: format!("{}::{}", self.name, driver.name()), ..self.clone() }
                .needs([driver])
        };
        drivers.into_iter().map(on).collect()
    }

    /// Runs the test on each foreign [`Machine`] too, where it has a C compiler and no other of its needs.
    pub fn portable(self) -> Self {
        Self { is_portable: true, ..self }
    }

    /// Runs the test in a process of its own.
    pub fn isolated(self) -> Self {
        Self { is_isolated: true, ..self }
    }

    /// Runs the test in a process of its own, with this variable set.
    pub fn env(mut self, variable: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.environment.push((variable.into(), value.into()));
        self.isolated()
    }

    /// Runs the test in a process of its own, and lets `judge` assert how that ended: for a body
    /// that must abort, or print something.
    pub fn judged_by(self, judge: fn(&Output)) -> Self {
        Self { judge: Some(judge), ..self }.isolated()
    }

    fn into_trial(self, is_listing: bool) -> Trial {
        let kind = if self.needs.iter().any(|need| need.is_gpu()) { "gpu" } else { "" };
        // cargo-nextest learns from the list which tests are skipped, and from nothing else.
        let is_ignored = is_listing && matches!(self.reason_to_skip(), Ok(Some(_)));
        Trial::ignorable_test(self.name.clone(), move || self.run())
            .with_kind(kind)
            .with_ignored_flag(is_ignored)
    }

    /// In CI, the lack of anything but a GPU or Miri is a failure.
    fn reason_to_skip(&self) -> Result<Option<String>, Failed> {
        let unmet: Vec<Need> = self.needs.iter().copied().filter(|need| !need.is_met()).collect();
        let names: Vec<String> = unmet.iter().map(|need| need.name()).collect();
        let reason = format!("needs {}", names.join(", "));
        let is_ci = env::var_os("CI").is_some_and(|value| value == "true");
        if is_ci && unmet.iter().any(|need| !need.is_optional()) {
            return Err(format!("{reason}, and with CI=true that is no reason to skip").into());
        }
        Ok((!unmet.is_empty()).then_some(reason))
    }

    fn run(&self) -> Result<Completion, Failed> {
        if let Some(reason) = self.reason_to_skip()? {
            return Ok(Completion::ignored_with(reason));
        }
        if self.is_isolated {
            self.run_in_child()?;
        } else {
            (self.body)();
        }
        Ok(Completion::Completed)
    }

    fn run_in_child(&self) -> Result<(), Failed> {
        let program = env::current_exe()?;
        let mut child = foreign::command(&program);
        if self.needs.contains(&Need::Valgrind) {
            child = Command::new("valgrind");
            child.args(["--quiet", "--error-exitcode=99"]).arg(program);
        }
        child.args([CHILD_FLAG, &self.name]);
        child.envs(self.needs.iter().flat_map(|need| need.environment()));
        child.envs(self.environment.iter().cloned());

        let output = process::output(&mut child);
        let printed = String::from_utf8_lossy(&output.stdout);
        let is_valid =
            !printed.contains("Validation Error") && !printed.contains("Validation Warning");
        match self.judge {
            Some(judge) => judge(&output),
            None if printed.contains(RETURNED) && is_valid && output.status.success() => {}
            None => return Err(process::describe(&output).into()),
        }
        Ok(())
    }
}

impl IntoIterator for Test {
    type Item = Self;
    type IntoIter = iter::Once<Self>;

    fn into_iter(self) -> Self::IntoIter {
        iter::once(self)
    }
}

/// Whether the test that calls this was given this driver: for what differs between drivers.
pub fn running_on(driver: Need) -> bool {
    NEEDS_OF_CHILD.get().is_some_and(|needs| needs.contains(&driver))
}

/// Runs tests as the command line says. [`suite!`] calls this.
pub fn run(tests: impl IntoIterator<Item = Test>) -> ExitCode {
    let mut tests: Vec<Test> = tests.into_iter().collect();
    tests.sort_by(|a, b| a.name.cmp(&b.name));
    if let Some(twins) = tests.windows(2).find(|pair| pair[0].name == pair[1].name) {
        panic!("two tests are named `{}`", twins[0].name);
    }

    if Machine::current().is_some() {
        let can_be_spared = [Need::Gcc, Need::OpenClHeaders, Need::OpenClLoader, Need::Valgrind];
        tests.retain(|test| {
            test.is_portable && test.needs.iter().all(|it| can_be_spared.contains(it))
        });
        tests.iter_mut().for_each(|test| test.needs.clear());
    }

    if let Some(name) = env::args().skip_while(|argument| argument != CHILD_FLAG).nth(1) {
        let test = tests.iter().find(|test| test.name == name).expect("the parent has this test");
        NEEDS_OF_CHILD.get_or_init(|| test.needs.clone());
        (test.body)();
        println!("{RETURNED}");
        return ExitCode::SUCCESS;
    }
    let arguments = Arguments::from_args();
    if env::var_os(LIGHT_VARIABLE).is_some() {
        tests.retain(|test| test.needs.iter().all(|need| *need == Need::Pocl));
    }
    if env::var_os(NEEDS_VARIABLE).is_some() {
        let chosen = tests
            .iter()
            .filter(|test| !arguments.is_filtered_out(&Trial::test(&test.name, || Ok(()))));
        chosen.flat_map(|test| &test.needs).for_each(|need| println!("needs {}", need.name()));
        return ExitCode::SUCCESS;
    }
    let trials = tests.into_iter().map(|test| test.into_trial(arguments.list)).collect();
    libtest_mimic::run(&arguments, trials).exit_code()
}
