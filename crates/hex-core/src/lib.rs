//! Coordinates, shapes, cells and pages for `hex_world`.
//!
//! This crate does no I/O and owns no world. Grid maths is in integers and holds over the whole
//! `i32` range; only [`Layout`], which maps cells to pixels, uses floats.
//!
//! ```
//! use hex_core::{Axial, ChunkKey, InChunk, hex_idx_32};
//!
//! let position = Axial::new(-1, 5);
//! assert_eq!(position.chunk_key(), ChunkKey::new(-1, 0));
//! assert_eq!((hex_idx_32(position.q), hex_idx_32(position.r)), (31, 5));
//! assert_eq!(position.ring(2).count(), 12);
//! ```

mod adder;
mod any_shape;
mod axial;
mod bitboard;
mod border;
mod cell;
mod chunk;
mod direction;
mod edge;
mod figures;
mod layout;
mod offset;
mod outline;
mod rectangle;
mod region;
mod schema;
mod seam;
mod shape;
mod vertex;

pub use any_shape::AnyShape;
pub use axial::Axial;
pub use bitboard::{Bitboard, set_bits};
pub use border::Border;
pub use cell::{AgeField, Cell, ColorField, HeightField, cell_empty};
pub use chunk::{CHUNK_CELLS, CHUNK_SIDE, ChunkKey, InChunk, chunk_idx_32, hex_idx_32};
pub use direction::Direction;
pub use edge::{Edge, Edges};
pub use layout::{Layout, Orientation};
pub use offset::OffsetLayout;
pub use outline::Outline;
pub use rectangle::{InvalidRectangle, Rectangle};
pub use region::Region;
pub use schema::stored::{StoredField, StoredNames, StoredSchema};
pub use schema::{
    Column, Field, FieldInfo, FieldKind, FieldSet, FieldType, FieldValue, InvalidPage, Page,
    Planes, Schema, Span, ValueNames,
};
pub use seam::Crossing;
pub use shape::{Bounded, Never, OutOfShape, Shape, Unbounded};
pub use vertex::Vertex;

/// What the declaration macros and the other crates of `hex_world` call. Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use bitflags::bitflags;

    pub use crate::adder::{Bits, count_six};
    pub use crate::outline::tracing::{Tile, trace};
    pub use crate::schema::field_type::Blank;
    pub use crate::schema::flags::debug_flags;
    pub use crate::schema::job::{Aligned, Differences, FieldJob, Local, LocalVisitor, Locals};
    pub use crate::schema::plane::{FieldVisitor, Plane};
    pub use crate::schema::{decode_plane, encode_plane, field_index, is_same_plane, same_name};
}
