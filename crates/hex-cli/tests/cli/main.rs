//! The `hexworld` command, run as a user runs it, against the library.

mod commands;
mod conversions;
mod databases;
mod globe;
mod imports;
mod manual;
#[cfg(target_os = "linux")]
mod outputs;
mod own_fields;
mod refusals;
mod seams;
mod stored;
mod support;
mod turns;
