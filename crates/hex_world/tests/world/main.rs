//! Tests of worlds as users reach them: through the facade alone.

mod against_model;
mod arrays;
mod basics;
mod checkpoints;
mod decay;
mod determinism;
mod edges;
mod feed;
mod histories;
mod life;
mod mishaps;
mod model;
mod own_schema;
mod paging;
mod simulation;
mod stores;
mod streaming;
mod support;
mod surveys;
mod systems;
