//! Progress on standard error. Nothing shows unless that is a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Shows that work of unknown length goes on, until it is dropped.
pub(crate) fn spinner(doing: &'static str) -> ProgressBar {
    start(ProgressBar::new_spinner(), "{spinner} {msg} {elapsed}", doing)
}

/// Shows how much of `total` is done, until it is dropped.
pub(crate) fn bar(doing: &'static str, total: u64) -> ProgressBar {
    start(ProgressBar::new(total), "{msg} {wide_bar} {human_pos}/{human_len} {eta}", doing)
}

fn start(bar: ProgressBar, template: &str, doing: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    let bar = bar.with_style(style).with_message(doing).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(120));
    }
    bar
}
