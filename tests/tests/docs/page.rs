//! Reading the code blocks of a page. docs/testing.md has the rules.

use khronogen_tests::{Need, paths};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use std::mem;

/// What a [`Sample`] is written in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Rust,
    Shell,
}

/// What must become of a Rust sample.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    Runs,
    Compiles,
    FailsToCompile,
}

/// A program or script: one block, and those that continue it.
#[derive(Debug, Clone)]
pub struct Sample {
    pub line: usize,
    pub language: Language,
    pub goal: Goal,
    pub needs: Vec<Need>,
    /// Each block, after the files to write for it.
    pub steps: Vec<Step>,
    pub expected_output: String,
}

#[derive(Debug, Clone)]
pub struct Step {
    pub files: Vec<(String, Vec<u8>)>,
    pub code: String,
}

/// The samples of a page, or what is wrong with a block.
pub fn samples(markdown: &str) -> Result<Vec<Sample>, String> {
    let mut page = Page::default();
    let mut events = Parser::new(markdown).into_offset_iter();
    while let Some((event, span)) = events.next() {
        let Event::Start(Tag::CodeBlock(kind)) = event else { continue };
        let label = if let CodeBlockKind::Fenced(label) = &kind { label.as_ref() } else { "" };
        let text = |(event, _)| if let Event::Text(t) = event { Some(t.to_string()) } else { None };
        let code = events.by_ref().map_while(text).collect();
        let line = markdown[..span.start].matches('\n').count() + 1;
        page.add(line, label, code).map_err(|fault| format!("line {line}: {fault}"))?;
    }
    match page.files.first() {
        Some((name, _)) => Err(format!("no block that runs comes after the file {name}")),
        None => Ok(page.samples),
    }
}

#[derive(Default)]
struct Page {
    /// The one that was added to last comes last.
    samples: Vec<Sample>,
    /// Files that wait for the next block that runs.
    files: Vec<(String, Vec<u8>)>,
}

impl Page {
    fn add(&mut self, line: usize, label: &str, code: String) -> Result<(), String> {
        let mut words = label.split([',', ' ']).filter(|word| !word.is_empty());
        let language = words.next().unwrap_or_default();
        let (mut goal, mut needs, mut is_continued) = (Goal::Runs, Vec::new(), false);
        for word in words {
            match word.split_once('=').unwrap_or((word, "")) {
                ("continued", "") => is_continued = true,
                ("no_run", "") if language == "rust" => goal = Goal::Compiles,
                ("compile_fail", "") if language == "rust" => goal = Goal::FailsToCompile,
                ("quote", "") => return Ok(()),
                ("tested-by", file) => return check_test_exists(file),
                ("file", name) => {
                    self.files.push((name.into(), code.into()));
                    return Ok(());
                }
                ("beside", path) => {
                    let bytes = std::fs::read(paths::workspace().join(path))
                        .map_err(|it| format!("{path}: {it}"))?;
                    self.files.push((path.rsplit('/').next().unwrap().into(), bytes));
                }
                ("output", "") => {
                    let last = self.samples.last_mut().ok_or("no block has run yet")?;
                    last.expected_output += &code;
                    return Ok(());
                }
                _ => {
                    let need = Need::ALL.iter().find(|need| need.name() == word);
                    needs.push(*need.ok_or(format!("`{word}` means nothing here"))?);
                }
            }
        }

        let language = match language {
            "rust" => Language::Rust,
            "sh" => Language::Shell,
            "toml" => return code.parse::<toml::Table>().map(drop).map_err(|e| e.to_string()),
            "text" | "c" | "xml" | "json" | "diff" => return Ok(()),
            _ => return Err(format!("`{language}` is not among the languages of docs/testing.md")),
        };
        let mut sample = if is_continued {
            let last = self.samples.iter().rposition(|sample| sample.language == language);
            let last = last.ok_or("there is no block to continue")?;
            // A block that isn't run must not keep those before it from running.
            if goal == self.samples[last].goal {
                self.samples.remove(last)
            } else {
                Sample { line, goal, ..self.samples[last].clone() }
            }
        } else {
            let (needs, steps, expected_output) = Default::default();
            Sample { line, language, goal, needs, steps, expected_output }
        };
        sample.needs.extend(needs);
        sample.steps.push(Step { files: mem::take(&mut self.files), code });
        // Nothing goes on from a block that doesn't compile.
        let place = if goal == Goal::FailsToCompile { 0 } else { self.samples.len() };
        self.samples.insert(place, sample);
        Ok(())
    }
}

fn check_test_exists(name: &str) -> Result<(), String> {
    let test = paths::workspace().join("tests/tests").join(name);
    let exists = test.join("main.rs").exists() || test.with_extension("rs").exists();
    if exists { Ok(()) } else { Err(format!("there is no test file `{name}`")) }
}
