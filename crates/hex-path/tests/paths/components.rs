//! Connected areas.
