//! Times our code and a baseline side by side, and reports their ratio.

use std::fmt::Debug;
use std::hint::black_box;
use std::time::{Duration, Instant};

/// What one timed run gave, and how long it took.
#[derive(Clone, Copy, Debug)]
pub struct Run<Answer> {
    /// What must be equal between ours and the baseline.
    pub answer: Answer,
    /// The time of the measured part.
    pub time: Duration,
}

/// Runs and times `work`.
pub fn timed<Answer>(work: impl FnOnce() -> Answer) -> Run<Answer> {
    let start = Instant::now();
    let answer = black_box(work());
    Run { answer, time: start.elapsed() }
}

impl<Answer> Run<Answer> {
    /// The same time, with an answer worked out after the clock stopped.
    pub fn answering<Other>(self, answer: impl FnOnce(Answer) -> Other) -> Run<Other> {
        Run { answer: answer(self.answer), time: self.time }
    }
}

/// The rows of one area. Each goes to stderr as text, and to stdout as a line of JSON.
#[derive(Debug)]
pub struct Bench {
    area: &'static str,
    filter: String,
}

impl Bench {
    const ROUNDS: std::ops::RangeInclusive<u32> = 2..=15;
    const TIME_PER_ROW: Duration = Duration::from_millis(1200);

    /// Takes the filter from the first argument. `area` is the name of the program.
    pub fn from_args(area: &'static str) -> Self {
        Self { area, filter: std::env::args().nth(1).unwrap_or_default() }
    }

    /// Whether `area/name` contains the filter. Ask before costly set-up.
    pub fn wants(&self, name: &str) -> bool {
        format!("{}/{name}", self.area).contains(&self.filter)
    }

    /// Whether the filter names this row outright, as an opt-in row needs.
    pub fn asked_for(&self, name: &str) -> bool {
        self.filter.contains(name)
    }

    /// Runs both in turn for some rounds, and reports the baseline's best time over ours. A run
    /// handles `count` of `unit`. A `target` of 0 marks a row that is only reported.
    ///
    /// # Panics
    ///
    /// If the answers differ.
    pub fn compare<Answer: PartialEq + Debug>(
        &self,
        name: &str,
        target: f64,
        (count, unit): (u64, &str),
        mut ours: impl FnMut() -> Run<Answer>,
        mut baseline: impl FnMut() -> Run<Answer>,
    ) {
        if !self.wants(name) {
            return;
        }
        let (start, mut best) = (Instant::now(), [Duration::MAX; 2]);
        for round in 1..=*Self::ROUNDS.end() {
            let (ours, baseline) = (ours(), baseline());
            assert!(ours.answer == baseline.answer, "{name}: the answers differ");
            best = [best[0].min(ours.time), best[1].min(baseline.time)];
            if Self::ROUNDS.contains(&round) && start.elapsed() > Self::TIME_PER_ROW {
                break;
            }
        }
        let [ours, baseline] = best.map(|time| time.as_secs_f64() * 1e9 / count as f64);
        let detail = format!("{} against {} ns/{unit}", digits(ours), digits(baseline));
        self.report(name, baseline / ours, target, &detail);
    }

    /// Reports a figure that must stay at or below `allowed`, as the ratio `allowed / measured`.
    pub fn limit(&self, name: &str, measured: f64, allowed: f64, unit: &str) {
        let detail = format!("{} of {} {unit}", digits(measured), digits(allowed));
        self.report(name, allowed / measured, 1.0, &detail);
    }

    /// Reports a ratio that the caller has worked out.
    pub fn report(&self, name: &str, ratio: f64, target: f64, detail: &str) {
        let name = format!("{}/{name}", self.area);
        let verdict = if ratio < target { "MISSED" } else { "" };
        let goal = if target > 0.0 { format!("target {target}x") } else { String::new() };
        eprintln!("{name:<46} {:>7}x  {goal:<13} {verdict:<6} {detail}", digits(ratio));
        println!("{}", serde_json::json!({ "name": name, "ratio": ratio, "target": target }));
    }
}

/// At least three significant digits.
fn digits(value: f64) -> String {
    let decimals = (2.0 - libm::log10(value.abs()).floor()).clamp(0.0, 6.0) as usize;
    format!("{value:.decimals$}")
}

/// The memory that this process has in use, on systems that have `/proc`.
pub fn resident_bytes() -> Option<u64> {
    status_bytes("VmRSS:")
}

/// The most that [`resident_bytes`] has been.
pub fn peak_resident_bytes() -> Option<u64> {
    status_bytes("VmHWM:")
}

fn status_bytes(label: &str) -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix(label))?;
    Some(line.trim().strip_suffix(" kB")?.parse::<u64>().ok()? * 1024)
}
