//! The file formats, against plain reference models.

mod support;
mod wrld;
