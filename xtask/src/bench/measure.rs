//! Running the two sides of a row in turn, and checking that they did the same work.

use super::machine::{Machine, TIME};
use crate::process;
use anyhow::{Context, Result, ensure};
use khronogen_tests::golden::read_folder;
use std::{ffi::OsString, fs, num::NonZeroUsize, path::PathBuf, time::Instant};

/// One line of a table.
pub struct Row {
    /// What chooses it on the command line.
    pub name: String,
    /// What is measured.
    pub work: String,
    /// How it is measured.
    pub metric: Metric,
    /// Our way to do the work.
    pub ours: Side,
    /// The peer's name, and its way.
    pub theirs: Option<(&'static str, Side)>,
    /// What ours should reach.
    pub target: Option<Target>,
    /// How often each side runs, unless the command line says.
    pub runs: usize,
}

/// What a row's figures are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Metric {
    /// Seconds of CPU time, of a build and all that it starts.
    BuildCpu,
    /// Seconds from start to end.
    Wall,
    /// Seconds, which the program measures and prints as its first line.
    Reported,
    /// Bytes of the program.
    Size,
}

/// What a row should reach.
#[derive(Clone, Copy)]
pub enum Target {
    /// So many times as fast as the peer.
    Faster(f64),
    /// So many times as fast as the peer, in half its memory.
    FasterInHalfTheMemory(f64),
    /// At most so many times the peer's time.
    Within(f64),
    /// At most so many seconds.
    Seconds(f64),
}

/// A command to measure.
pub struct Side {
    /// The folder of a workspace, and its package to build for release first.
    pub build_first: Option<(PathBuf, String)>,
    /// The program and its arguments.
    pub words: Vec<OsString>,
    /// What it leaves to show for its work.
    pub product: Product,
}

/// What a [`Side`] makes. A folder is emptied before each run.
pub enum Product {
    /// Its output. Both sides must print the same.
    Output,
    /// A target folder with this program. Both sides' programs must print the same.
    Program(PathBuf, String),
    /// A folder of bindings. Ours must have every function of theirs.
    Bindings(PathBuf),
}

/// The figures of one run, or their medians.
#[derive(Clone, Copy)]
pub struct Figures {
    /// In the unit of the row's [`Metric`].
    pub value: f64,
    /// The most memory that one process held.
    pub peak_bytes: f64,
}

impl Row {
    /// Our medians, then the peer's; for a program's own times, the turn with the median ratio.
    pub fn measure(&self, machine: &Machine, runs: Option<NonZeroUsize>) -> Result<Vec<Figures>> {
        let theirs = self.theirs.iter().map(|(_, side)| side);
        let sides: Vec<&Side> = [&self.ours].into_iter().chain(theirs).collect();
        let runs = match self.metric {
            Metric::Size => 1,
            _ => runs.map_or(self.runs, usize::from),
        };
        sides.iter().try_for_each(|side| side.build(machine))?;

        let mut samples = vec![Vec::new(); sides.len()];
        for _ in 0..runs {
            let mut evidence = Vec::new();
            for (side, samples) in sides.iter().zip(&mut samples) {
                let (figures, printed) = side.run(machine, self.metric)?;
                samples.push(figures);
                evidence.push(side.evidence(machine, printed)?);
            }
            if let [ours, theirs] = &evidence[..] {
                self.ours.product.compare(ours, theirs)?;
            }
        }
        // Such runs are so short that a busy neighbour on the machine doubles some of them whole.
        if let (Metric::Reported, [ours, theirs]) = (self.metric, &mut samples[..]) {
            let mut turns = Vec::from_iter(ours.drain(..).zip(theirs.drain(..)));
            let ratio = |turn: &(Figures, Figures)| turn.1.value / turn.0.value;
            turns.sort_by(|a, b| ratio(a).total_cmp(&ratio(b)));
            return Ok(<[Figures; 2]>::from(turns.swap_remove(runs / 2)).into());
        }
        Ok(samples.iter().map(|samples| medians(samples)).collect())
    }
}

impl Side {
    fn build(&self, machine: &Machine) -> Result<()> {
        let Some((folder, package)) = &self.build_first else { return Ok(()) };
        machine.build(folder, package)
    }

    fn run(&self, machine: &Machine, metric: Metric) -> Result<(Figures, String)> {
        if let Product::Program(folder, _) | Product::Bindings(folder) = &self.product {
            if folder.exists() {
                fs::remove_dir_all(folder)?;
            }
            fs::create_dir_all(folder)?;
        }
        let usage = machine.scratch("usage.txt");
        let mut time = machine.command(TIME.as_ref());
        time.args(["--format=%U %S %M", "--output"]).arg(&usage).args(&self.words);

        let start = Instant::now();
        let mut printed = process::output(&mut time)?;
        let wall = start.elapsed().as_secs_f64();
        let usage = fs::read_to_string(usage)?;
        let usage = usage.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>()?;
        let [user, system, peak_kibibytes] = usage[..] else {
            anyhow::bail!("{TIME} is not GNU's")
        };

        let value = match metric {
            Metric::BuildCpu => user + system,
            Metric::Wall => wall,
            Metric::Size => fs::metadata(&self.words[0])?.len() as f64,
            Metric::Reported => {
                let rest = printed.split_off(printed.find('\n').context("no time was printed")?);
                std::mem::replace(&mut printed, rest).parse()?
            }
        };
        Ok((Figures { value, peak_bytes: peak_kibibytes * 1024.0 }, printed))
    }

    fn evidence(&self, machine: &Machine, printed: String) -> Result<String> {
        match &self.product {
            Product::Output => Ok(printed),
            Product::Program(folder, name) => {
                process::output(&mut machine.command(&folder.join("debug").join(name)))
            }
            Product::Bindings(folder) => Ok(read_folder(folder).into_values().collect()),
        }
    }
}

impl Product {
    fn compare(&self, ours: &str, theirs: &str) -> Result<()> {
        let Self::Bindings(_) = self else {
            ensure!(!ours.trim().is_empty(), "nothing was printed");
            ensure!(ours == theirs, "the sides differ: ours gives {ours:?}, theirs {theirs:?}");
            return Ok(());
        };
        // The peers' own helpers have no capitals, or take a bit-field by a raw pointer.
        let functions =
            theirs.split(" fn ").skip(1).filter_map(|rest| rest.split(['(', '<']).next());
        let is_of_c = |name: &&str| name.contains(char::is_uppercase) && !name.ends_with("_raw");
        let functions: Vec<_> = functions.filter(is_of_c).collect();
        ensure!(functions.len() > 100, "the peer made only {} functions", functions.len());
        let missing: Vec<_> = functions.iter().filter(|name| !ours.contains(**name)).collect();
        ensure!(missing.is_empty(), "our bindings lack {missing:?}");
        Ok(())
    }
}

fn medians(samples: &[Figures]) -> Figures {
    let median = |figure: fn(&Figures) -> f64| {
        let mut values: Vec<f64> = samples.iter().map(figure).collect();
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    };
    Figures { value: median(|run| run.value), peak_bytes: median(|run| run.peak_bytes) }
}

#[cfg(test)]
mod tests {
    use super::Product;

    #[test]
    fn unequal_work_is_an_error() {
        assert!(Product::Output.compare("6\n", "6\n").is_ok());
        assert!(Product::Output.compare("6\n", "7\n").is_err());
        assert!(Product::Output.compare("\n", "\n").is_err());

        let theirs: String = (100..300).map(|n| format!("pub fn clCall{n}();")).collect();
        let bindings = Product::Bindings("out".into());
        assert!(bindings.compare(&theirs, &theirs).is_ok());
        assert!(bindings.compare(&theirs.replace("clCall250", ""), &theirs).is_err());
        assert!(bindings.compare(&theirs, "").is_err());
    }
}
