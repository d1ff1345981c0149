//! The hexworld command.
