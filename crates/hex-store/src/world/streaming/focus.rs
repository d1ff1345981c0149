//! A place to stream around, and the chunks that it reaches.

use hex_core::{Axial, ChunkKey, Region, Shape};

/// A place whose surroundings a sparse world keeps in memory: a camera, a player, a battle.
///
/// # Examples
///
/// ```
/// # use {hex_core::*, hex_store::*};
/// let player = Focus::new((16, 16), 10);
/// assert_eq!(player.chunks(Unbounded).count(), 1); // In the middle of a chunk.
/// assert_eq!(Focus::new((0, 0), 10).chunks(Unbounded).count(), 4); // At its corner.
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Focus {
    position: Axial,
    radius: u32,
}

impl Focus {
    /// The largest radius, which takes in some 200,000 chunks.
    pub const MAX_RADIUS: u32 = 8192;

    /// Wants every chunk with a cell at most `radius` steps from `position`. A radius above
    /// [`MAX_RADIUS`](Self::MAX_RADIUS) counts as that.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// let camera = Focus::new((0, 0), u32::MAX);
    /// assert_eq!((camera.position(), camera.radius()), (Axial::ORIGIN, Focus::MAX_RADIUS));
    /// ```
    pub fn new(position: impl Into<Axial>, radius: u32) -> Self {
        Self { position: position.into(), radius: radius.min(Self::MAX_RADIUS) }
    }

    /// The centre.
    pub fn position(self) -> Axial {
        self.position
    }

    /// The radius, in cells.
    pub fn radius(self) -> u32 {
        self.radius
    }

    /// The chunks of `shape` that it wants, each with its distance. On a wrapping shape a chunk
    /// can come more than once.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// let reached: Vec<_> = Focus::new((30, 16), 5).chunks(Unbounded).collect();
    /// assert_eq!(reached, [(ChunkKey::new(0, 0), 0), (ChunkKey::new(1, 0), 2)]);
    /// ```
    pub fn chunks(self, shape: impl Shape) -> impl Iterator<Item = (ChunkKey, u64)> {
        let centre = shape.wrap_near(self.position);
        let around = |period: Option<Axial>| {
            move |at: Axial| {
                let others = period.map(|period| [at.checked_sub(period), at.checked_add(period)]);
                std::iter::once(at).chain(others.into_iter().flatten().flatten())
            }
        };
        around(shape.vertical_period())(centre).flat_map(around(shape.period())).flat_map(
            move |centre| {
                (shape.clip(Region::around(centre, self.radius)).into_iter())
                    .flat_map(Region::chunk_keys)
                    .map(move |key| (key, key.region().distance(centre)))
                    .filter(move |&(key, distance)| {
                        distance <= self.radius.into() && shape.touches(key)
                    })
            },
        )
    }
}
