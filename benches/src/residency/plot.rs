//! The times as bars on a logarithmic scale, one panel for each workload.

use crate::workloads::Workload;
use crate::{Column, milliseconds};

const WIDTH: f64 = 760.0;
const ROW: f64 = 18.0;
/// Where the bars start, and where the longest can end.
const BARS: (f64, f64) = (130.0, 560.0);

pub(crate) fn svg(title: &str, columns: &[Column]) -> String {
    let decade = |outcome: &crate::Outcome| libm::log10(outcome.time.as_secs_f64().max(1e-7) * 1e3);
    let decades = || columns.iter().flat_map(|column| &column.results).map(decade);
    let low = (decades().fold(f64::MAX, f64::min) - 0.1).floor();
    let high = decades().fold(f64::MIN, f64::max).ceil();
    let x = |decade: f64| BARS.0 + (BARS.1 - BARS.0) * (decade - low) / (high - low);
    let text = |x: f64, y: f64, style: &str, words: &str| {
        format!(r#"<text x="{x:.0}" y="{y:.0}" {style}>{words}</text>"#)
    };

    let mut parts = vec![text(12.0, 24.0, r#"font-size="15" font-weight="bold""#, title)];
    let mut y = 34.0;
    for (index, workload) in Workload::ALL.into_iter().enumerate() {
        parts.push(text(12.0, y + ROW, r#"font-weight="bold""#, workload.description()));
        y += ROW + 6.0;
        let height = ROW * columns.len() as f64;
        for line in (low as i32..=high as i32).map(|decade| x(decade.into())) {
            parts.push(format!(r##"<path d="M{line:.0} {y}v{height}" stroke="#e4e4e4"/>"##));
        }
        for (place, Column { label, results }) in columns.iter().enumerate() {
            let (outcome, colour) =
                (&results[index], if place == 0 { "#c8742c" } else { "#3b78b4" });
            let (end, hits) = (x(decade(outcome)), outcome.hit_rate * 100.0);
            let figures = format!("{}, {hits:.0}% hits", milliseconds(outcome.time));
            parts.extend([
                text(BARS.0 - 8.0, y + 13.0, r#"text-anchor="end""#, label),
                format!(
                    r#"<path d="M{} {}H{end:.0}" stroke="{colour}" stroke-width="13"/>"#,
                    BARS.0,
                    y + 9.0
                ),
                text(end + 6.0, y + 13.0, "", &figures),
            ]);
            y += ROW;
        }
    }
    for decade in low as i32..=high as i32 {
        let label = format!("{} ms", libm::exp10(decade.into()) as f32);
        parts.push(text(x(decade.into()), y + ROW, r#"text-anchor="middle""#, &label));
    }
    let (height, parts) = (y + 2.0 * ROW, parts.join("\n"));
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="12" fill="#222">
<rect width="100%" height="100%" fill="white"/>
{parts}
</svg>
"##
    )
}
