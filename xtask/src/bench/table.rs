//! The results, as a Markdown table.

use super::measure::{Figures, Metric, Row, Target};

const HEADINGS: [&str; 9] =
    ["row", "work", "ours", "beside", "theirs", "ratio", "target", "met", "peak MiB"];

/// The cells of one row.
pub type Line = [String; HEADINGS.len()];

/// A row with its medians: ours, then the peer's.
pub fn line(row: &Row, medians: &[Figures]) -> Line {
    let (ours, theirs) = (medians[0], medians.get(1));
    let ratio = theirs.map(|theirs| theirs.value / ours.value);
    let is_faster = |times| ratio.is_some_and(|ratio| ratio >= times);
    let is_smaller = theirs.is_some_and(|theirs| 2.0 * ours.peak_bytes <= theirs.peak_bytes);
    let (target, is_met) = row
        .target
        .map(|target| match target {
            Target::Faster(times) => (format!("{times}"), is_faster(times)),
            Target::FasterInHalfTheMemory(times) => {
                (format!("{times}, half the memory"), is_faster(times) && is_smaller)
            }
            Target::Within(times) => (format!("{:.2}", 1.0 / times), is_faster(1.0 / times)),
            Target::Seconds(seconds) => (format!("{seconds} s"), ours.value <= seconds),
        })
        .unzip();
    let mebibytes = |figures: &Figures| format!("{:.0}", figures.peak_bytes / f64::from(1 << 20));
    [
        row.name.clone(),
        row.work.clone(),
        quantity(row.metric, ours.value),
        row.theirs.as_ref().map_or("", |(peer, _)| peer).into(),
        theirs.map(|theirs| quantity(row.metric, theirs.value)).unwrap_or_default(),
        ratio.map(|ratio| format!("{ratio:.2}")).unwrap_or_default(),
        target.unwrap_or_default(),
        is_met.map_or("", |is_met| if is_met { "yes" } else { "NO" }).into(),
        medians.iter().map(mebibytes).collect::<Vec<_>>().join(" / "),
    ]
}

/// A row that could not be measured.
pub fn failed_line(row: &Row) -> Line {
    let mut line = Line::default();
    line[..3].clone_from_slice(&[row.name.clone(), row.work.clone(), "failed".into()]);
    line
}

/// The table, after an empty line; nothing if it has no rows.
pub fn render(lines: &[Line]) -> String {
    if lines.is_empty() {
        return String::new();
    }
    let head = [HEADINGS.map(String::from), HEADINGS.map(|_| "---".into())];
    let lines: Vec<&Line> = head.iter().chain(lines).collect();
    let width = |column: usize| lines.iter().map(|l| l[column].chars().count()).fold(0, usize::max);
    let mut text = String::from("\n");
    for line in &lines {
        text.extend(line.iter().enumerate().map(|(i, cell)| format!("| {cell:0$} ", width(i))));
        text += "|\n";
    }
    text
}

fn quantity(metric: Metric, value: f64) -> String {
    match value {
        _ if metric == Metric::Size => format!("{:.0} KiB", value / 1024.0),
        1.0.. => format!("{value:.2} s"),
        1e-3.. => format!("{:.1} ms", value * 1e3),
        1e-6.. => format!("{:.1} µs", value * 1e6),
        _ => format!("{:.1} ns", value * 1e9),
    }
}
