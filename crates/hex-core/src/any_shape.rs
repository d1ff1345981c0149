//! A shape that is known only once a stored world is open.

use crate::shape::bounded_identity;
use crate::shape::sealed::Sealed;
use crate::{
    Axial, Bitboard, CHUNK_SIDE, ChunkKey, OutOfShape, Rectangle, Region, Shape, Unbounded,
};

/// Any one of the other shapes, chosen at run time, for tools that open whatever world they are
/// given. The default is [`Unbounded`].
///
/// # Examples
///
/// ```
/// use hex_core::{AnyShape, Bounded, Shape};
///
/// let shape = AnyShape::from_identity(&Bounded::<64, 32>::new().identity()).unwrap();
/// assert!(shape.contains((63, 0).into()) && !shape.contains((64, 0).into()));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AnyShape(Kind);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Kind {
    #[default]
    Unbounded,
    Bounded(Region),
    Rectangle(Rectangle),
}

impl AnyShape {
    /// The shape whose [`identity`](Shape::identity) this is, if there is one.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let shape = AnyShape::from_identity("rectangle 84x54 odd-r wrapping").unwrap();
    /// assert_eq!(shape.rectangle().map(Rectangle::width), Some(84));
    /// assert_eq!(AnyShape::from_identity("sphere"), None);
    /// ```
    pub fn from_identity(identity: &str) -> Option<Self> {
        let last_of = |side: &str| {
            let side = side.parse::<u32>().ok().filter(|side| side % CHUNK_SIDE as u32 == 0)?;
            i32::try_from(side.checked_sub(1)?).ok()
        };
        let kind = if identity == Unbounded.identity() {
            Kind::Unbounded
        } else if let Some(sides) = identity.strip_prefix("bounded ") {
            let (q, r) = sides.split_once('x')?;
            Kind::Bounded(Region::new((0, 0), (last_of(q)?, last_of(r)?)))
        } else {
            Kind::Rectangle(Rectangle::from_identity(identity)?)
        };
        Some(Self(kind))
    }

    /// The map, if this is a [`Rectangle`].
    #[inline]
    pub fn rectangle(&self) -> Option<&Rectangle> {
        if let Kind::Rectangle(map) = &self.0 { Some(map) } else { None }
    }
}

impl Sealed for AnyShape {
    #[inline]
    fn wrapping_map(&self) -> Option<Rectangle> {
        self.rectangle()?.wrapping_map()
    }
}

impl Shape for AnyShape {
    type Error = OutOfShape;

    #[inline]
    fn check(&self, position: Axial) -> Result<(), OutOfShape> {
        match &self.0 {
            Kind::Bounded(region) if !region.contains(position) => Err(OutOfShape { position }),
            Kind::Rectangle(map) => map.check(position),
            _ => Ok(()),
        }
    }

    #[inline]
    fn bounds(&self) -> Option<Region> {
        match &self.0 {
            Kind::Unbounded => None,
            Kind::Bounded(region) => Some(*region),
            Kind::Rectangle(map) => map.bounds(),
        }
    }

    #[inline]
    fn cell_count(&self) -> Option<u64> {
        self.rectangle().map_or_else(|| self.bounds().map(Region::cell_count), Shape::cell_count)
    }

    #[inline]
    fn clip(&self, region: Region) -> Option<Region> {
        match &self.0 {
            Kind::Unbounded => Some(region),
            Kind::Bounded(bounds) => bounds.intersection(region),
            Kind::Rectangle(map) => map.clip(region),
        }
    }

    #[inline]
    fn mask(&self, key: ChunkKey) -> Bitboard {
        let whole = || if self.touches(key) { Bitboard::FULL } else { Bitboard::EMPTY };
        self.rectangle().map_or_else(whole, |map| map.mask(key))
    }

    #[inline]
    fn touches(&self, key: ChunkKey) -> bool {
        self.rectangle().map_or_else(|| self.contains(key.origin()), |map| map.touches(key))
    }

    fn identity(&self) -> String {
        match &self.0 {
            Kind::Unbounded => Unbounded.identity(),
            Kind::Bounded(region) => bounded_identity(region.size()),
            Kind::Rectangle(map) => map.identity(),
        }
    }

    #[inline]
    fn wrap(&self, position: Axial) -> Option<Axial> {
        let unwrapped = || self.contains(position).then_some(position);
        self.rectangle().map_or_else(unwrapped, |map| map.wrap(position))
    }
}
