//! WRLD beside one buffered call for each field.

use std::io::{self, BufReader, BufWriter, Read, Write};

use hex_benches::{Bench, Rng};
use hex_world::io::world_decode;
use hex_world::prelude::*;

use crate::{reading, soup, writing};

const BUFFER_BYTES: usize = 64 << 10;

pub(crate) fn rows(bench: &Bench) {
    for side in [256, 1024, 4096] {
        both_ways(bench, &side.to_string(), 3.0, || soup(side));
    }
    both_ways(bench, "32", 0.0, || soup(32));
    let mut rng = Rng(1);
    let anywhere = (0..20_000).map(|_| rng.position(u32::MAX));
    both_ways(bench, "scattered", 0.0, || world_of(anywhere));
    both_ways(bench, "line", 0.0, || world_of((0..200_000).map(|q| Axial::new(q, 0))));
    let strides = (0..16_384).map(|i| Axial::new((i / 128) << 21, (i % 128) << 21));
    both_ways(bench, "strides", 0.0, || world_of(strides));
}

fn world_of(positions: impl Iterator<Item = Axial>) -> AlwaysResidentWorld {
    let mut world = world_empty();
    for position in positions {
        world.set_cell(position, Cell { color: 1, height: 2, age: 3 });
    }
    world
}

fn both_ways(bench: &Bench, name: &str, target: f64, world: impl FnOnce() -> AlwaysResidentWorld) {
    let [encoding, decoding, streaming, sliced] =
        ["encode", "decode", "read", "decode-against-slice"]
            .map(|work| format!("wrld/{work}/{name}"));
    if ![&encoding, &decoding, &streaming, &sliced].iter().any(|row| bench.wants(row)) {
        return;
    }
    let (world, mut bytes) = (world(), Vec::new());
    world_write(&world, &mut bytes).expect("the world can be saved");
    let cells = (world.cell_count(), "cell");
    bench.compare(
        &encoding,
        target,
        cells,
        || writing(bytes.len(), |out| world_write(&world, out)),
        || writing(bytes.len(), |out| encode(&world, out)),
    );
    let buffered = || BufReader::with_capacity(BUFFER_BYTES, &bytes[..]);
    let baseline = || reading(|world| decode(world, &mut buffered()));
    let ours = || reading(|world| world_decode(world, &bytes));
    bench.compare(&decoding, target, cells, ours, baseline);
    if name == "1024" {
        // Without a buffer in between, each read of a field compiles to one load.
        bench
            .compare(&sliced, 0.0, cells, ours, || reading(|world| decode(world, &mut &bytes[..])));
        let ours = || reading(|world| world_read(world, &bytes[..]));
        bench.compare(&streaming, 0.0, cells, ours, baseline);
    }
}

/// No chunk of these worlds is empty.
fn encode(world: &AlwaysResidentWorld, out: &mut Vec<u8>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
    for field in [0x5752_4C44, 1, world.tick() as u32, world.chunk_count() as u32] {
        out.write_all(&field.to_le_bytes())?;
    }
    for Ok(chunk) in world.chunks() {
        let filled = chunk.filled();
        for field in [chunk.key().q(), chunk.key().r(), filled.count() as i32] {
            out.write_all(&field.to_le_bytes())?;
        }
        for slot in filled.slots() {
            let cell = chunk.get(slot);
            out.write_all(&(slot as u16).to_le_bytes())?;
            out.write_all(&[cell.color])?;
            out.write_all(&[cell.height])?;
            out.write_all(&cell.age.to_le_bytes())?;
        }
    }
    out.flush()
}

fn decode(world: &mut AlwaysResidentWorld, input: &mut impl Read) -> io::Result<()> {
    #[inline(always)]
    fn field<const N: usize>(input: &mut impl Read) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        input.read_exact(&mut bytes).map(|()| bytes)
    }
    let number = |input: &mut _| field(input).map(i32::from_le_bytes);
    let _magic_and_version = field::<8>(input)?;
    world.set_tick(number(input)? as u64);
    for _ in 0..number(input)? {
        let mut chunk = world.chunk_mut(ChunkKey::new(number(input)?, number(input)?))?;
        let page: &mut Page<Cell> = &mut chunk;
        for _ in 0..number(input)? {
            let (slot, [color], [height]) = (field(input)?, field(input)?, field(input)?);
            let age = u16::from_le_bytes(field(input)?);
            page.set(u16::from_le_bytes(slot).into(), Cell { color, height, age });
        }
    }
    Ok(())
}
