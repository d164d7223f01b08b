//! The tree of modules that is generated, and the work of filling it on every core.

use super::code::comment_line;
use crate::plan::{Gate, TRACE};
use foldhash::HashMap;
use khronogen_templates::Template;
use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

pub(crate) struct Module {
    pub name: String,
    /// The lines before its declaration.
    pub attributes: String,
    pub exposure: Exposure,
    /// The features of which one must be on, or none, for it to be compiled.
    pub only_if: Option<(Vec<String>, bool)>,
    /// Its documentation and its items.
    pub text: String,
    /// The job whose result follows `text`.
    job: Option<JobId>,
    pub children: Vec<Module>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exposure {
    Public,
    /// Users see its items in its parent.
    Flattened,
    /// As `Flattened`, and other templates reach into it by its name.
    Template,
    /// Users see none of its names.
    Private,
}

impl Module {
    fn new(name: &str, docs: &str, exposure: Exposure) -> Self {
        let text = docs
            .lines()
            .map(|line| format!("//! {}", comment_line(line)).trim_end().to_owned() + "\n")
            .collect();
        Self {
            name: name.to_owned(),
            attributes: String::new(),
            exposure,
            text,
            only_if: None,
            job: None,
            children: Vec::new(),
        }
    }

    pub(super) fn public(name: &str, docs: &str) -> Self {
        Self::new(name, docs, Exposure::Public)
    }

    pub(super) fn flattened(name: &str, docs: &str) -> Self {
        Self::new(name, docs, Exposure::Flattened)
    }

    pub(super) fn private(name: &str, docs: &str) -> Self {
        Self::new(name, docs, Exposure::Private)
    }

    pub(super) fn from_template(template: &Template) -> Self {
        // The templates' own checkout may have either line end.
        Self {
            text: template.text.replace("\r\n", "\n"),
            ..Self::new(template.name, "", Exposure::Template)
        }
    }

    pub(super) fn with(self, job: JobId) -> Self {
        Self { job: Some(job), ..self }
    }

    pub(super) fn only_if(self, features: &[impl ToString], is_on: bool) -> Self {
        Self { only_if: Some((features.iter().map(ToString::to_string).collect(), is_on)), ..self }
    }

    /// It is compiled only with the feature `trace`, in a single file too.
    pub(super) fn for_trace(self) -> Self {
        Self { attributes: format!("#[cfg(feature = \"{TRACE}\")]\n{}", self.attributes), ..self }
    }

    /// Adds a file for each topic that `items` have, holding what `emit` makes of its items.
    pub(super) fn by_topic<'a, Topic: AsRef<str> + Ord, T: Send + Sync + 'a>(
        mut self,
        jobs: &mut Jobs<'a>,
        items: impl IntoIterator<Item = (Topic, T)>,
        emit: impl Fn(&[T]) -> String + Copy + Send + Sync + 'a,
    ) -> Self {
        let mut topics: BTreeMap<Topic, Vec<T>> = BTreeMap::new();
        for (topic, item) in items {
            topics.entry(topic).or_default().push(item);
        }
        for (topic, items) in topics {
            let mut child =
                Self::new(topic.as_ref(), "", self.exposure).with(jobs.add(move || emit(&items)));
            if let Some(Gate { features, platforms }) = jobs.gates.get(topic.as_ref()) {
                child.only_if = (!features.is_empty()).then(|| (features.clone(), true));
                child.attributes.extend(platforms.iter().map(|it| format!("#[cfg({it})]\n")));
            }
            self.children.push(child);
        }
        self
    }

    pub(super) fn fill(&mut self, texts: &mut Texts) {
        if let Some(job) = self.job.take() {
            self.text += &texts.take(job);
        }
        self.children.iter_mut().for_each(|child| child.fill(texts));
    }
}

#[derive(Clone, Copy)]
pub(super) struct JobId(usize);

/// Texts that are still to be made.
pub(super) struct Jobs<'a> {
    all: Vec<Box<dyn Fn() -> String + Sync + 'a>>,
    /// By topic.
    gates: &'a HashMap<String, Gate>,
}

pub(super) struct Texts(Vec<OnceLock<String>>);

impl<'a> Jobs<'a> {
    pub fn new(gates: &'a HashMap<String, Gate>) -> Self {
        Self { all: Vec::new(), gates }
    }

    pub fn add(&mut self, job: impl Fn() -> String + Sync + 'a) -> JobId {
        self.all.push(Box::new(job));
        JobId(self.all.len() - 1)
    }

    pub fn run(self) -> Texts {
        let texts: Vec<_> = self.all.iter().map(|_| OnceLock::new()).collect();
        let next = AtomicUsize::new(0);
        let work = || {
            while let index = next.fetch_add(1, Ordering::Relaxed)
                && let Some(job) = self.all.get(index)
            {
                texts[index].get_or_init(job);
            }
        };
        std::thread::scope(|scope| {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            for _ in 1..cores.min(self.all.len()) {
                scope.spawn(work);
            }
            work();
        });
        Texts(texts)
    }
}

impl Texts {
    pub fn take(&mut self, job: JobId) -> String {
        self.0[job.0].take().expect("each job has run, and is taken once")
    }
}
