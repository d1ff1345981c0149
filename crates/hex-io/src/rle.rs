//! Golly's run-length patterns. Golly's (x, y) is the cell q = x - y, r = y.

mod grid;
mod read;
mod states;
mod write;

pub use read::{RlePattern, rle_read};
pub use states::rle_states;
pub use write::{rle_write, rle_write_with};
