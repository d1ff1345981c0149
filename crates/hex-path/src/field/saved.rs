//! A field as a part of a saved crowd: the cost and the way at each cell that it covers.

use std::io;

use hex_core::{Bitboard, ChunkKey, Direction, FieldSet, Shape};
use hex_io::ReplicaError::{self, Damaged};
use hex_io::wire::{BlockReader, BlockWriter, read_slots, write_slots};

use super::DistanceField;
use super::costs::{Costs, Found};
use crate::search::{Labels, join};
use crate::watch::Watch;

/// The most chunks that a search can be allowed, with those that it borders on.
const MAX_CHUNKS: usize = 1 << 21;

impl<H: Shape> DistanceField<H> {
    pub(crate) fn write(&self, writer: &mut BlockWriter<'_>) -> io::Result<()> {
        let covered =
            |&key: &ChunkKey| (key, Bitboard::from_fn(|slot| self.contains(key.position(slot))));
        let mut chunks: Vec<_> = self.costs.chunks().keys().iter().map(covered).collect();
        chunks.retain(|(_, cells)| !cells.is_empty());
        chunks.sort_unstable_by_key(|&(key, _)| key);
        writer.number(chunks.len() as u64);
        chunks.into_iter().try_for_each(|(key, cells)| {
            [key.q(), key.r()].into_iter().for_each(|axis| writer.step(axis));
            write_slots(cells, writer);
            for at in cells.slots().map(|slot| key.position(slot)) {
                writer.number(self.cost(at).unwrap_or_default());
                writer.number(self.direction(at).map_or(6, Direction::index) as u64);
            }
            writer.drain()
        })
    }

    /// The field that was written. It belongs to no world, and its ways are not checked for circles,
    /// so it serves only to step a crowd.
    pub(crate) fn read(shape: H, reader: &mut BlockReader<'_>) -> Result<Self, ReplicaError> {
        let mut labels = Labels::default();
        for chunk in 0..reader.narrow()? {
            let key = ChunkKey::try_new(reader.step()?, reader.step()?);
            let key =
                key.filter(|key| Some(key) > labels.chunks.keys().last() && chunk < MAX_CHUNKS);
            labels.add_chunk(key.ok_or(Damaged("a chunk is out of range or out of order"))?);
            for slot in read_slots(reader)?.slots() {
                let (cost, way) = (reader.number()?, Direction::ALL.get(reader.narrow::<usize>()?));
                labels.improve(join(chunk, slot), cost, way.map(|way| way.opposite()));
            }
        }
        let costs = Costs { found: Found::CellByCell(labels), max_cost: u64::MAX };
        let watch = Watch::new(&hex_store::world_empty(), FieldSet::ALL);
        Ok(Self { shape, costs, missing: Vec::new(), watch, territories: Default::default() })
    }
}
