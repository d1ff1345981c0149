//! The file formats, against plain reference models.

#[cfg(feature = "csv")]
mod csv;
#[cfg(feature = "png")]
mod heightmap;
#[cfg(feature = "png")]
mod picture;
#[cfg(unix)]
mod replacing;
mod rle;
mod rows;
mod support;
#[cfg(feature = "tiled")]
mod tmx;
mod wrld;
