//! Decay and cellular rules for `hex_world`.
//!
//! [`tick_and_decay`] ages cells and removes the old, at a cost that follows what dies.
//! A [`Simulation`] is any rule from a cell and its neighbours to the cell's next state, and
//! [`Systems`] runs several in one tick.

mod context;
mod decay;
mod ecosystem;
mod life;
mod neighbours;
mod place;
mod report;
mod simulation;
mod steady;
mod step;
mod systems;

pub use context::{Context, Neighbour};
pub use decay::{fast_forward_decay, tick_and_decay};
pub use ecosystem::{
    EcoCell, EcoGroundField, EcoHeightField, EcoVapourField, EcoVegetationField, EcoWaterField,
    Ecosystem,
};
pub use life::{InvalidRule, LifeRule, step_life};
pub use neighbours::neighbour_count;
pub use place::Place;
pub use report::StepReport;
pub use simulation::Simulation;
pub use steady::Steady;
pub use step::{StepError, StepOptions, step_chunks, step_simulation, step_simulation_with};
pub use systems::Systems;

/// What the planet's stepper shares with the plane's. Not part of the API.
#[doc(hidden)]
pub mod engine {
    pub use crate::steady::Sleepers;
}
