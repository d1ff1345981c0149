//! Fog through its public calls.

mod against_model;
mod costs;
mod messages;
mod saving;
mod support;
