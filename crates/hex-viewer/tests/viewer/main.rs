//! What can be checked without a display. `cargo xtask viewer-check` has the rest.

mod manual;
mod messages;
pub mod preludes;
