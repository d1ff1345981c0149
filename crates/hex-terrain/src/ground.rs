//! What terrain says about one place.

use hex_core::Cell;

use crate::SpherePoint;
use crate::relief::{Climate, Relief};

/// The terrain at one place.
///
/// # Examples
///
/// ```
/// # use hex_terrain::*;
/// let Ground { height_mm, biome, .. } = Terrain::new(7).ground((40, -12));
/// assert_eq!(biome.is_sea(), height_mm < 0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Ground {
    /// Millimetres above sea level. The sea floor is negative.
    pub height_mm: i32,
    /// What covers it.
    pub biome: Biome,
}

impl Ground {
    /// The built-in terrains are nowhere higher than this, or further below the sea. Yours may be.
    pub const MAX_HEIGHT_MM: i32 = 10_000_000;

    /// The lowest [`Cell::height`] of dry land.
    pub const CELL_SEA_LEVEL: u8 = 128;

    /// The millimetres in one step of [`Cell::height`].
    pub const CELL_STEP_MM: i32 = 1 << 16;

    /// Ground of any height and biome.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_terrain::*;
    /// let oasis = Ground::new(-30_000, Biome::Forest); // Below sea level, but dry.
    /// assert!(oasis.height_mm < 0 && !oasis.biome.is_sea());
    /// ```
    #[inline]
    pub const fn new(height_mm: i32, biome: Biome) -> Self {
        Self { height_mm, biome }
    }

    /// Ground with the biome that the built-in planet has at this height and latitude, where it is
    /// neither dry nor wet.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_terrain::*;
    /// let [equator, pole] = [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]].map(SpherePoint::from_unit);
    /// assert_eq!(Ground::from_height(100_000, equator).biome, Biome::Grassland);
    /// assert_eq!(Ground::from_height(100_000, pole).biome, Biome::Snow);
    /// ```
    #[inline]
    pub fn from_height(height_mm: i32, point: SpherePoint) -> Self {
        let metres = f64::from(height_mm) / 1000.0;
        let climate = Climate::on_sphere(0.0, point);
        Self { height_mm, biome: Relief::default().biome(height_mm < 0, metres, climate) }
    }

    /// The built-in cell for this ground: the biome's colour, and the height in steps of
    /// [`CELL_STEP_MM`](Self::CELL_STEP_MM) about [`CELL_SEA_LEVEL`](Self::CELL_SEA_LEVEL).
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_terrain::*;
    /// let cell = Ground::new(200_000, Biome::Forest).to_cell();
    /// assert_eq!((cell.color, cell.height), (Biome::Forest.color(), Ground::CELL_SEA_LEVEL + 3));
    /// ```
    #[inline(always)]
    pub fn to_cell(self) -> Cell {
        let steps = self.height_mm.div_euclid(Self::CELL_STEP_MM) + i32::from(Self::CELL_SEA_LEVEL);
        Cell { color: self.biome.color(), height: steps.clamp(0, 255) as u8, age: 0 }
    }
}

/// What covers the ground. Its number is the colour of a generated [`Cell`].
///
/// # Examples
///
/// ```
/// # use hex_terrain::*;
/// let food = |biome| match biome {
///     Biome::Grassland => 2,
///     Biome::Forest | Biome::Shallows => 1,
///     _ => 0,
/// };
/// assert_eq!(Biome::ALL.into_iter().map(food).sum::<u32>(), 4);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
pub enum Biome {
    /// Deep water.
    Ocean = 1,
    /// Water over the continental shelf.
    Shallows = 2,
    /// Land just above the sea.
    Beach = 3,
    /// Dry lowland.
    Desert = 4,
    /// Lowland that is neither dry nor wet.
    Grassland = 5,
    /// Wet lowland.
    Forest = 6,
    /// The foot of the mountains.
    Hills = 7,
    /// Bare rock.
    Mountain = 8,
    /// Peaks, and land near a planet's poles.
    Snow = 9,
    /// Cold lowland. Only a planet has it.
    Tundra = 10,
    /// Frozen sea. Only a planet has it.
    SeaIce = 11,
}

impl Biome {
    /// Every biome, in the order of their colour numbers.
    pub const ALL: [Self; 11] = [
        Self::Ocean,
        Self::Shallows,
        Self::Beach,
        Self::Desert,
        Self::Grassland,
        Self::Forest,
        Self::Hills,
        Self::Mountain,
        Self::Snow,
        Self::Tundra,
        Self::SeaIce,
    ];

    /// Its colour number, which is never 0.
    #[inline(always)]
    pub const fn color(self) -> u8 {
        self as u8
    }

    /// The biome with this colour number, if there is one.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_terrain::*;
    /// assert_eq!(Biome::from_color(6), Some(Biome::Forest));
    /// assert_eq!(Biome::from_color(0), None); // An empty cell.
    /// ```
    #[inline]
    pub fn from_color(color: u8) -> Option<Self> {
        Self::ALL.get(usize::from(color).checked_sub(1)?).copied()
    }

    /// Whether its ground is below sea level.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_terrain::*;
    /// let seas = Biome::ALL.into_iter().filter(|biome| biome.is_sea());
    /// assert!(seas.eq([Biome::Ocean, Biome::Shallows, Biome::SeaIce]));
    /// ```
    #[inline]
    pub const fn is_sea(self) -> bool {
        matches!(self, Self::Ocean | Self::Shallows | Self::SeaIce)
    }

    /// How it looks on a map, in sRGB.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_terrain::*;
    /// let pixel = |color| Biome::from_color(color).map_or([0; 3], Biome::rgb);
    /// assert_eq!((pixel(Biome::Ocean.color()), pixel(0)), ([28, 66, 122], [0; 3]));
    /// ```
    #[doc(alias = "palette")]
    pub const fn rgb(self) -> [u8; 3] {
        match self {
            Self::Ocean => [28, 66, 122],
            Self::Shallows => [54, 116, 172],
            Self::Beach => [224, 210, 158],
            Self::Desert => [200, 180, 116],
            Self::Grassland => [124, 168, 82],
            Self::Forest => [54, 116, 62],
            Self::Hills => [126, 126, 80],
            Self::Mountain => [128, 116, 108],
            Self::Snow => [244, 246, 250],
            Self::Tundra => [152, 162, 138],
            Self::SeaIce => [208, 226, 238],
        }
    }
}
