//! Many units that step at once.
