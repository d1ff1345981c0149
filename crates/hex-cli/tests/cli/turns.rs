//! Routes by turns.
