//! The plugins, run headless as a game would run them.

mod clock;
mod determinism;
mod failures;
mod leaves;
mod orders;
mod origin;
mod picking;
mod plane_meshes;
mod planet_meshes;
mod preludes;
mod saving;
mod seams;
mod streaming;
mod support;
