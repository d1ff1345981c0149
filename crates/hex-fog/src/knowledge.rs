//! What one player knows at one moment.

use std::fmt;
use std::sync::Arc;

use hex_core::{Axial, Bitboard, Cell, ChunkKey, InChunk, Schema};
use hex_store::WorldIdentity;

use crate::chart::{Chart, Marks, Memory};
use crate::hiding::{Hiding, Sighting};

/// How well a player knows a cell.
///
/// # Examples
///
/// ```
/// # use hex_core::{Axial, Cell};
/// # use hex_fog::{Eye, Fog, Visibility};
/// # use hex_store::world_empty;
/// # let mut world = world_empty();
/// # let city = Cell { color: 7, height: 0, age: 0 };
/// # let mut fog = Fog::new(&world, (|_, _| false) as fn(Axial, Cell) -> bool);
/// # world.set_cell((5, 5), city);
/// # fog.glance(Eye::new(0, (5, 5), 1))?;
/// # fog.set_eye(17, Eye::new(0, (15, 5), 1))?;
/// # fog.update(&mut world)?;
/// # let known = fog.knowledge(&world, 0)?;
/// // `known` remembers the 7 cells around a city at (5, 5), and sees the 7 around (15, 5).
/// let is_explored = |cell| known.visibility(cell) >= Visibility::Remembered;
/// assert!(is_explored((5, 5)) && is_explored((15, 5)) && !is_explored((10, 5)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Visibility {
    /// It has never been seen.
    Unknown,
    /// It is known as it was when it was last seen.
    #[doc(alias("explored", "fogged"))]
    Remembered,
    /// An eye is on it now.
    Visible,
}

impl Visibility {
    /// The usual way to draw a cell of this colour: as it is, greyer and darker if it is only
    /// remembered, and not at all if it is unknown.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_fog::Visibility;
    ///
    /// assert_eq!(Visibility::Remembered.shade([0, 240, 0]), Some([22, 112, 22]));
    /// ```
    pub fn shade(self, color: [u8; 3]) -> Option<[u8; 3]> {
        let sum: u32 = color.into_iter().map(u32::from).sum();
        match self {
            Self::Unknown => None,
            Self::Remembered => {
                Some(color.map(|part| ((12 * u32::from(part) + 3 * sum) / 32) as u8))
            }
            Self::Visible => Some(color),
        }
    }
}

/// What one player knows: the cells in sight, and those remembered as they were last seen.
///
/// It comes from [`Fog::knowledge`](crate::Fog::knowledge) on a server, and from
/// [`FogReplica::knowledge`](crate::FogReplica::knowledge) on a client, and the two are then equal.
/// It never changes, does no I/O, and costs nothing to clone or to send to another thread.
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
/// use hex_fog::{Eye, Fog};
///
/// let mut world = hex_store::world_empty();
/// let mut fog = Fog::new(&world, |_, _| false);
/// fog.glance(Eye::new(0, (0, 0), 2))?;
/// fog.update(&mut world)?;
///
/// world.set_cell((1, 0), Cell { color: 3, height: 0, age: 0 });
/// fog.update(&mut world)?;
/// let known = fog.knowledge(&world, 0)?;
/// assert_eq!((known.cell((1, 0)), known.cell((3, 0))), (Some(Cell::default()), None));
/// # Ok::<(), hex_fog::FogError>(())
/// ```
#[derive(Clone)]
pub struct Knowledge<S: Schema = Cell> {
    pub(crate) player: u16,
    pub(crate) chart: Chart<S>,
    pub(crate) hide: Option<Arc<dyn Hiding<S>>>,
    /// The world's shape and schema, and never its generator.
    pub(crate) identity: Arc<WorldIdentity>,
}

impl<S: Schema> Knowledge<S> {
    /// Whose knowledge it is.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_fog::Fog;
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// # let fog = Fog::new(&world, (|_, _| false) as fn(Axial, Cell) -> bool);
    /// assert_eq!(fog.knowledge(&world, 3)?.player(), 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn player(&self) -> u16 {
        self.player
    }

    /// How well the player knows a cell.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_fog::{Eye, Fog, Visibility};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let city = Cell { color: 7, height: 0, age: 0 };
    /// # let mut fog = Fog::new(&world, (|_, _| false) as fn(Axial, Cell) -> bool);
    /// # world.set_cell((5, 5), city);
    /// # fog.glance(Eye::new(0, (5, 5), 1))?;
    /// # fog.set_eye(17, Eye::new(0, (15, 5), 1))?;
    /// # fog.update(&mut world)?;
    /// # let known = fog.knowledge(&world, 0)?;
    /// // `known` remembers the 7 cells around a city at (5, 5), and sees the 7 around (15, 5).
    /// assert_eq!(known.visibility((5, 5)), Visibility::Remembered);
    /// assert_eq!(known.visibility((10, 5)), Visibility::Unknown);
    /// assert_eq!(known.visibility((15, 5)), Visibility::Visible);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn visibility(&self, position: impl Into<Axial>) -> Visibility {
        let position = position.into();
        self.chart.marks(position.chunk_key()).visibility(position.slot())
    }

    /// A cell as the player knows it, after hiding, or `None` if it is unknown.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_fog::{Eye, Fog};
    /// # use hex_store::world_empty;
    /// # let city = Cell { color: 7, height: 0, age: 0 };
    /// # let mut world = world_empty();
    /// # let mut fog = Fog::new(&world, (|_, _| false) as fn(Axial, Cell) -> bool);
    /// # world.set_cell((5, 5), city);
    /// # fog.glance(Eye::new(0, (5, 5), 1))?;
    /// # fog.set_eye(17, Eye::new(0, (15, 5), 1))?;
    /// # fog.update(&mut world)?;
    /// # let known = fog.knowledge(&world, 0)?;
    /// // `known` remembers the 7 cells around a city at (5, 5), and sees the 7 around (15, 5).
    /// assert_eq!((known.cell((5, 5)), known.cell((10, 5))), (Some(city), None));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn cell(&self, position: impl Into<Axial>) -> Option<S> {
        let position = position.into();
        let (key, slot) = (position.chunk_key(), position.slot());
        let memory = self.chart.get(key).filter(|memory| memory.marks().known.get(slot))?;
        Some(self.shown(key, memory, slot))
    }

    /// The cells of a chunk that are in sight.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, InChunk};
    /// # use hex_fog::{Eye, Fog};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let city = Cell { color: 7, height: 0, age: 0 };
    /// # let mut fog = Fog::new(&world, (|_, _| false) as fn(Axial, Cell) -> bool);
    /// # world.set_cell((5, 5), city);
    /// # fog.glance(Eye::new(0, (5, 5), 1))?;
    /// # fog.set_eye(17, Eye::new(0, (15, 5), 1))?;
    /// # fog.update(&mut world)?;
    /// # let known = fog.knowledge(&world, 0)?;
    /// // `known` remembers the 7 cells around a city at (5, 5), and sees the 7 around (15, 5).
    /// let in_sight = known.visible((15, 5).chunk_key());
    /// assert_eq!(in_sight.count(), 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn visible(&self, chunk: impl InChunk) -> Bitboard {
        self.chart.marks(chunk.chunk_key()).visible
    }

    /// The cells of a chunk that are in sight or remembered.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, InChunk};
    /// # use hex_fog::{Eye, Fog};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let city = Cell { color: 7, height: 0, age: 0 };
    /// # let mut fog = Fog::new(&world, (|_, _| false) as fn(Axial, Cell) -> bool);
    /// # world.set_cell((5, 5), city);
    /// # fog.glance(Eye::new(0, (5, 5), 1))?;
    /// # fog.set_eye(17, Eye::new(0, (15, 5), 1))?;
    /// # fog.update(&mut world)?;
    /// # let known = fog.knowledge(&world, 0)?;
    /// // `known` remembers the 7 cells around a city at (5, 5), and sees the 7 around (15, 5).
    /// let chunk = (5, 5).chunk_key();
    /// let only_remembered = known.known(chunk) & !known.visible(chunk);
    /// assert!(only_remembered.get(Axial::new(5, 5).slot()) && only_remembered.count() == 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn known(&self, chunk: impl InChunk) -> Bitboard {
        self.chart.marks(chunk.chunk_key()).known
    }

    /// The chunks in which the player knows a cell, in order.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, InChunk};
    /// # use hex_fog::{Eye, Fog};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let city = Cell { color: 7, height: 0, age: 0 };
    /// # let mut fog = Fog::new(&world, (|_, _| false) as fn(Axial, Cell) -> bool);
    /// # world.set_cell((5, 5), city);
    /// # fog.glance(Eye::new(0, (5, 5), 1))?;
    /// # fog.set_eye(17, Eye::new(0, (15, 5), 1))?;
    /// # fog.update(&mut world)?;
    /// # let known = fog.knowledge(&world, 0)?;
    /// // `known` remembers the 7 cells around a city at (5, 5), and sees the 7 around (15, 5).
    /// assert_eq!(known.chunk_keys(), [(5, 5).chunk_key()]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn chunk_keys(&self) -> Vec<ChunkKey> {
        self.chart.keys()
    }

    /// The known cells of a chunk, after hiding, in slot order.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, InChunk};
    /// # use hex_fog::{Eye, Fog, Visibility};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let city = Cell { color: 7, height: 0, age: 0 };
    /// # let mut fog = Fog::new(&world, (|_, _| false) as fn(Axial, Cell) -> bool);
    /// # world.set_cell((5, 5), city);
    /// # fog.glance(Eye::new(0, (5, 5), 1))?;
    /// # fog.set_eye(17, Eye::new(0, (15, 5), 1))?;
    /// # fog.update(&mut world)?;
    /// # let known = fog.knowledge(&world, 0)?;
    /// // `known` remembers the 7 cells around a city at (5, 5), and sees the 7 around (15, 5).
    /// let mut cells = known.cells_in((5, 5).chunk_key());
    /// assert_eq!(cells.next(), Some((Axial::new(4, 5), Cell::default(), Visibility::Remembered)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn cells_in(&self, chunk: impl InChunk) -> impl Iterator<Item = (Axial, S, Visibility)> {
        let key = chunk.chunk_key();
        self.chart.get(key).into_iter().flat_map(move |memory| {
            let marks = memory.marks();
            let told = move |slot| {
                (key.position(slot), self.shown(key, memory, slot), marks.visibility(slot))
            };
            marks.known.slots().map(told)
        })
    }

    /// All known cells, after hiding, in key order and then slot order.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_fog::{Eye, Fog};
    /// # use hex_store::world_empty;
    /// # let city = Cell { color: 7, height: 0, age: 0 };
    /// # let mut world = world_empty();
    /// # let mut fog = Fog::new(&world, (|_, _| false) as fn(Axial, Cell) -> bool);
    /// # world.set_cell((5, 5), city);
    /// # fog.glance(Eye::new(0, (5, 5), 1))?;
    /// # fog.set_eye(17, Eye::new(0, (15, 5), 1))?;
    /// # fog.update(&mut world)?;
    /// # let known = fog.knowledge(&world, 0)?;
    /// // `known` remembers the 7 cells around a city at (5, 5), and sees the 7 around (15, 5).
    /// let cities = known.cells().filter(|&(_, cell, _)| cell == city);
    /// assert!(cities.map(|(position, ..)| position).eq([Axial::new(5, 5)]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn cells(&self) -> impl Iterator<Item = (Axial, S, Visibility)> {
        self.chunk_keys().into_iter().flat_map(|key| self.cells_in(key))
    }

    /// The chunks in which this may differ from `other`, in order. Between two moments of one
    /// player's knowledge, it costs only the answer.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, InChunk};
    /// # use hex_fog::{Eye, Fog};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let mut fog = Fog::new(&world, (|_, _| false) as fn(Axial, Cell) -> bool);
    /// let drawn = fog.knowledge(&world, 0)?;
    /// fog.set_eye(17, Eye::new(0, (80, 16), 3))?;
    /// fog.update(&mut world)?;
    /// assert_eq!(fog.knowledge(&world, 0)?.changed_chunks(&drawn), [(80, 16).chunk_key()]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn changed_chunks(&self, other: &Self) -> Vec<ChunkKey> {
        if self.hides_as(other) {
            return self.chart.differences(&other.chart);
        }
        let mut keys = [self.chunk_keys(), other.chunk_keys()].concat();
        keys.sort();
        keys.dedup();
        keys
    }

    /// Knowledge of the same world, with nothing hidden.
    pub(crate) fn plain(identity: &Arc<WorldIdentity>, player: u16, chart: Chart<S>) -> Self {
        Self { player, chart, hide: None, identity: identity.clone() }
    }

    /// The same player's knowledge before anything was seen.
    pub(crate) fn blank(&self) -> Self {
        Self { chart: Chart::default(), ..self.clone() }
    }

    /// Whether the two hide cells alike: by the very same function for the same player, or not at
    /// all.
    pub(crate) fn hides_as(&self, other: &Self) -> bool {
        match (&self.hide, &other.hide) {
            (Some(own), Some(its)) => Arc::ptr_eq(own, its) && self.player == other.player,
            (own, its) => own.is_none() && its.is_none(),
        }
    }

    /// A known cell, after hiding.
    #[inline(always)]
    pub(crate) fn shown(&self, key: ChunkKey, memory: &Memory<S>, slot: usize) -> S {
        let (cell, Marks { visible, .. }) = (memory.page.get(slot), memory.marks());
        let (player, position) = (self.player, key.position(slot));
        match &self.hide {
            Some(hide) => {
                hide.shown(Sighting { player, position, is_visible: visible.get(slot) }, cell)
            }
            None => cell,
        }
    }
}

/// Whether both know the same cells equally well, with the same bits after hiding. It does not
/// matter whose they are.
impl<S: Schema> PartialEq for Knowledge<S> {
    fn eq(&self, other: &Self) -> bool {
        self.changed_chunks(other).into_iter().all(|key| {
            let mut pairs = self.cells_in(key).zip(other.cells_in(key));
            self.chart.marks(key) == other.chart.marks(key) && pairs.all(|(a, b)| a.1.is_same(&b.1))
        })
    }
}

impl<S: Schema> fmt::Debug for Knowledge<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Knowledge")
            .field("player", &self.player)
            .field("chunks", &self.chart.count())
            .finish_non_exhaustive()
    }
}
