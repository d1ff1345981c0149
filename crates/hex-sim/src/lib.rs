//! Decay and cellular rules for `hex_world`.
//!
//! [`tick_and_decay`] ages cells and removes the old, at a cost that follows what dies.
//! A [`Simulation`] is any rule from a cell and its neighbours to the cell's next state.

mod decay;
mod ecosystem;
mod life;
mod neighbours;
mod simulation;
mod step;

pub use decay::{fast_forward_decay, tick_and_decay};
pub use ecosystem::{
    EcoCell, EcoGroundField, EcoHeightField, EcoVapourField, EcoVegetationField, EcoWaterField,
    Ecosystem,
};
pub use life::{InvalidRule, LifeRule, step_life};
pub use neighbours::neighbour_count;
pub use simulation::{Context, Neighbour, Simulation, Steady};
pub use step::{StepError, step_chunks, step_simulation};
