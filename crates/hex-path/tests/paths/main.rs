//! Routes, fields and sight against plain reference models.

mod components;
mod crowd;
mod determinism;
mod fields;
mod index;
mod limits;
mod residency;
mod routes;
mod sight;
mod support;
mod turns;
