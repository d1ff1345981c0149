//! A schema as stored worlds describe it, for programs that have no type for it.
