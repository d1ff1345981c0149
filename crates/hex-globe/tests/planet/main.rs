//! The planet, through its public API, against plain models built on h3o.

mod checkpoints;
mod detail;
mod editing;
mod export;
mod flights;
mod floats;
mod geometry;
mod migration;
mod own_worlds;
mod saving;
mod sleeping;
mod stepping;
mod support;
