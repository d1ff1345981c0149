//! The planet, through its public API, against plain models built on h3o.

mod checkpoints;
mod detail;
mod editing;
mod export;
mod flights;
mod floats;
mod geometry;
mod heights;
mod import;
mod migration;
mod own_worlds;
mod paths;
mod pictures;
mod saving;
mod sight;
mod sleeping;
mod stepping;
mod support;
