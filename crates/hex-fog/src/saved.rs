//! The blobs that hold a world's fog.
//!
//! ```text
//!   hex_world.fog        the head: the eyes, who shares with whom, and the list of sectors
//!   hex_world.fog/Q,R    one sector: every player's map of the 16×16 chunks from (Q, R) on
//! ```
//!
//! A blob is set as a value that shares its parts with the [`State`], so an update encodes nothing.
//! Bytes are made when the world is saved, and a commit asks only for the sectors that changed.

use std::collections::BTreeSet;
use std::sync::Arc;

use hex_core::{Bitboard, ChunkKey, Planes, Schema, Shape};
use hex_io::ReplicaError::{self, Damaged};
use hex_io::wire::{self, BlockReader, Purpose};
use hex_store::engine::{BlobValue, Engine, SharedPage, Trie, blob_value, set_blob_value};
use hex_store::{Draft, HexWorld, Residency, WorldIdentity};

use crate::chart::{Chart, Memory, resident};
use crate::state::{SECTOR_BITS, State, sector_of};
use crate::{Eye, FogError, Knowledge, entries};

const HEAD: &str = "hex_world.fog";

fn sector_name(sector: ChunkKey) -> String {
    format!("{HEAD}/{},{}", sector.q(), sector.r())
}

/// Each player's chunks in one sector.
struct Sector<S: Schema> {
    identity: Arc<WorldIdentity>,
    charts: Vec<(u16, Trie<Memory<S>>)>,
}

/// Makes `state` the world's fog. Its maps differ from the world's only in `sectors`.
pub(crate) fn keep<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    mut state: State<S>,
    sectors: &BTreeSet<ChunkKey>,
) -> Arc<State<S>> {
    for &sector in sectors {
        let parts = state
            .charts
            .iter()
            .map(|(&player, chart)| (player, chart.chunks.square(sector, SECTOR_BITS)));
        let charts = parts.filter(|(_, chunks)| !chunks.is_empty()).collect();
        let value = Sector { identity: state.identity.clone(), charts };
        set_blob_value(world, &sector_name(sector), Arc::new(value));
        if !state.sectors.contains(&sector) {
            Arc::make_mut(&mut state.sectors).insert(sector);
        }
    }
    let state = Arc::new(state);
    set_blob_value(world, HEAD, state.clone());
    state
}

/// The world's fog, if it has one. Only the first call after it was opened or loaded decodes it.
pub(crate) fn load<R: Residency, S: Schema>(
    world: &HexWorld<R, S>,
    identity: &Arc<WorldIdentity>,
) -> Result<Option<Arc<State<S>>>, FogError> {
    blob_value(world, HEAD, |head| {
        decode(world, head, identity, |page: &SharedPage<S>| page.clone())
    })
}

/// Converts the cells that players remember from the schema `Old` to the world's. A migration of a
/// database converts only the world's own cells, so call this once after it, before any other call
/// on the fog.
///
/// # Errors
///
/// If the saved fog is not of the schema `Old`, or cannot be read. It is then as it was.
///
/// # Examples
///
/// ```
/// use hex_core::{Cell, schema};
/// use hex_store::AlwaysResidentWorld;
///
/// schema! {
///     struct Tile { ground: u8 as GroundField }
///     filled = |tile| tile.ground != 0;
/// }
///
/// let mut migrated = AlwaysResidentWorld::<hex_core::Unbounded, Tile>::new();
/// hex_fog::migrate_fog(&mut migrated, |old: Cell| Tile { ground: old.color })?;
/// # Ok::<(), hex_fog::FogError>(())
/// ```
pub fn migrate_fog<R: Residency, S: Schema, Old: Schema>(
    world: &mut HexWorld<R, S>,
    convert: impl Fn(Old) -> S,
) -> Result<(), FogError> {
    let Some(head) = world.blob(HEAD)? else { return Ok(()) };
    let (identity, mut scratch) =
        (Arc::new(WorldIdentity::of::<S>(world.shape(), None)), Draft::<S>::new());
    let state = decode(world, &head, &identity, |old: &SharedPage<Old>| {
        let fill = |page: &mut hex_core::Page<S>| {
            (0..hex_core::CHUNK_CELLS).for_each(|slot| page.set(slot, convert(old.get(slot))));
        };
        world.blank_page().edited(scratch.page_mut(), fill)
    })?;
    let sectors = state.sectors.clone();
    keep(world, state, &sectors);
    Ok(())
}

impl<S: Schema> BlobValue for State<S> {
    fn to_bytes(&self) -> Vec<u8> {
        wire::encode(Purpose::SavedFog, &self.identity, |writer| {
            writer.number(self.eyes.len() as u64);
            for &(id, Eye { player, position, radius, height }) in self.eyes.iter() {
                [id, player.into(), radius.into()]
                    .into_iter()
                    .for_each(|number| writer.number(number));
                [position.q, position.r, height].into_iter().for_each(|step| writer.step(step));
            }
            writer.number(self.shares.len() as u64);
            self.shares
                .iter()
                .flat_map(|&(from, to)| [from, to])
                .for_each(|it| writer.number(it.into()));
            writer.number(self.sectors.len() as u64);
            self.sectors.iter().flat_map(|key| [key.q(), key.r()]).for_each(|it| writer.step(it));
            Ok(())
        })
    }
}

impl<S: Schema> BlobValue for Sector<S> {
    /// Each map is written as its difference from the one before, as players mostly know the same.
    fn to_bytes(&self) -> Vec<u8> {
        wire::encode(Purpose::SavedFog, &self.identity, |writer| {
            writer.number(self.charts.len() as u64);
            let mut before = Knowledge::plain(&self.identity, 0, Chart::default());
            self.charts.iter().try_for_each(|(player, chunks)| {
                let known = Knowledge::plain(&self.identity, *player, Chart::of(chunks.clone()));
                writer.number((*player).into());
                writer.number(known.chart.count() as u64);
                entries::write(&before, &known, writer).map(|()| before = known)
            })
        })
    }
}

/// Reads a fog that was saved with the schema `Old`, and has `convert` turn its pages into the
/// world's.
fn decode<R: Residency, S: Schema, Old: Schema>(
    world: &HexWorld<R, S>,
    head: &[u8],
    identity: &Arc<WorldIdentity>,
    mut convert: impl FnMut(&SharedPage<Old>) -> SharedPage<S>,
) -> Result<State<S>, FogError> {
    let (shape, mut state) = (world.shape(), State::new(identity));
    let stored = WorldIdentity::of::<Old>(shape, None);
    decode_blob(head, &stored, |reader| read_head(&mut state, shape, reader))?;
    for &sector in state.sectors.iter() {
        let bytes = world.blob(&sector_name(sector))?;
        let bytes = bytes.ok_or(FogError::Saved(Damaged("one of its blobs is missing")))?;
        for (player, part) in
            decode_blob(&bytes, &stored, |reader| read_sector(sector, shape, reader))?
        {
            let chart = state.charts.entry(player).or_default();
            for (key, memory) in
                part.keys().into_iter().filter_map(|key| Some((key, part.get(key)?)))
            {
                let (mut page, marks) = (convert(&memory.page), memory.marks());
                if let Some(now) = resident(world, key) {
                    page = page.blend(&marks.known, now, &Bitboard::EMPTY);
                }
                chart.set(key, Some(Memory::new(page, marks)));
            }
        }
    }
    Ok(state)
}

fn decode_blob<T>(
    bytes: &[u8],
    identity: &WorldIdentity,
    content: impl FnOnce(&mut BlockReader<'_>) -> Result<T, ReplicaError>,
) -> Result<T, FogError> {
    wire::decode(bytes, Purpose::SavedFog, identity, content).map_err(FogError::Saved)
}

/// Reads a count, and then so many items, whose keys must rise.
fn read_list<T, K: Ord>(
    reader: &mut BlockReader<'_>,
    key: impl Fn(&T) -> K,
    mut item: impl FnMut(&mut BlockReader<'_>) -> Result<T, ReplicaError>,
) -> Result<Vec<T>, ReplicaError> {
    let mut items = Vec::new();
    for _ in 0..reader.number()? {
        let next = item(reader)?;
        if items.last().is_some_and(|last| key(last) >= key(&next)) {
            return Err(Damaged("a list is out of order"));
        }
        items.push(next);
    }
    Ok(items)
}

fn read_head<S: Schema>(
    state: &mut State<S>,
    shape: &impl Shape,
    reader: &mut BlockReader<'_>,
) -> Result<(), ReplicaError> {
    let eye = |reader: &mut BlockReader<'_>| {
        let (id, player, radius) = (reader.number()?, reader.narrow()?, reader.narrow()?);
        let eye = Eye::new(player, (reader.step()?, reader.step()?), radius).raised(reader.step()?);
        Ok((id, eye.check(shape, false).or(Err(Damaged("an eye is out of range")))?))
    };
    state.eyes = Arc::new(read_list(reader, |&(id, _)| id, eye)?);
    let shares =
        read_list(reader, |&pair| pair, |reader| Ok((reader.narrow()?, reader.narrow()?)))?;
    state.shares = Arc::new(shares.into_iter().collect());
    let sector = |reader: &mut BlockReader<'_>| {
        let key = ChunkKey::try_new(reader.step()?, reader.step()?);
        key.filter(|&key| sector_of(key) == key).ok_or(Damaged("a sector is out of range"))
    };
    state.sectors = Arc::new(read_list(reader, |&key| key, sector)?.into_iter().collect());
    Ok(())
}

fn read_sector<S: Schema>(
    sector: ChunkKey,
    shape: &impl Shape,
    reader: &mut BlockReader<'_>,
) -> Result<Vec<(u16, Chart<S>)>, ReplicaError> {
    const OUTSIDE: ReplicaError = Damaged("a chunk is outside its sector");
    let (mut chart, blank) = (Chart::default(), SharedPage::blank());
    let map = |reader: &mut BlockReader<'_>| {
        let (player, count) = (reader.narrow()?, reader.number()?);
        entries::read(&mut chart, count.min(1 << (2 * SECTOR_BITS)), (shape, &blank), reader)?;
        let is_inside = chart.keys().into_iter().all(|key| sector_of(key) == sector);
        is_inside.then(|| (player, chart.clone())).ok_or(OUTSIDE)
    };
    read_list(reader, |&(player, _)| player, map)
}
