//! The `hexworld` command, run as a user runs it, against the library.

mod commands;
mod databases;
mod globe;
mod manual;
mod refusals;
mod stored;
mod support;
mod turns;
