//! The planet, through its public API, against plain models built on h3o.

mod detail;
mod export;
mod flights;
mod geometry;
mod own_worlds;
mod saving;
mod stepping;
mod support;
