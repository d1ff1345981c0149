//! Stored worlds and replicas: what they keep, and what they do when things fail.

mod arrays;
mod beside;
mod crashes;
mod damage;
mod faults;
mod faulty;
mod forks;
mod life_cycle;
mod meanings;
mod migration;
mod old_files;
mod refusals;
mod releases;
mod replicas;
mod script;
mod support;
