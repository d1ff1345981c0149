//! What stands in for a temporary file on the web: blocks in memory, each compressed with LZ4.

use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;

use crate::parallel::lock;

/// A page of the built-in cell is one block, so spilling it unpacks nothing.
const BLOCK: usize = 4096;

/// The blocks in order. One that was never written is empty, and reads as zeros.
#[derive(Debug, Default)]
pub(super) struct Compressed(Mutex<Vec<Box<[u8]>>>);

impl Compressed {
    pub(super) fn new(_folder: &Path) -> io::Result<Self> {
        Ok(Self::default())
    }

    pub(super) fn read_at(&self, mut bytes: &mut [u8], offset: u64) -> io::Result<()> {
        let blocks = lock(&self.0);
        for (index, part) in parts(offset, bytes.len()) {
            let block = unpack(blocks.get(index).ok_or(io::ErrorKind::UnexpectedEof)?)?;
            let target = bytes.split_off_mut(..part.len()).expect("the parts add up to the bytes");
            target.copy_from_slice(&block[part]);
        }
        Ok(())
    }

    pub(super) fn write_at(&self, mut bytes: &[u8], offset: u64) -> io::Result<()> {
        let mut blocks = lock(&self.0);
        for (index, part) in parts(offset, bytes.len()) {
            if blocks.len() <= index {
                blocks.resize(index + 1, Box::default());
            }
            let mut block = if part.len() == BLOCK { [0; BLOCK] } else { unpack(&blocks[index])? };
            let source = bytes.split_off(..part.len()).expect("the parts add up to the bytes");
            block[part].copy_from_slice(source);
            blocks[index] = lz4_flex::block::compress(&block).into();
        }
        Ok(())
    }
}

/// The blocks that `len` bytes at `offset` touch, and the part of each that they take.
fn parts(offset: u64, len: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
    let (first, start) = ((offset / BLOCK as u64) as usize, (offset % BLOCK as u64) as usize);
    let end = start + len;
    (0..end).step_by(BLOCK).map(move |block_start| {
        (
            first + block_start / BLOCK,
            start.saturating_sub(block_start)..BLOCK.min(end - block_start),
        )
    })
}

fn unpack(packed: &[u8]) -> io::Result<[u8; BLOCK]> {
    let mut block = [0; BLOCK];
    if !packed.is_empty() {
        lz4_flex::block::decompress_into(packed, &mut block).map_err(io::Error::other)?;
    }
    Ok(block)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 32,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn it_holds_what_a_plain_array_does(writes in vec((0..5 * BLOCK, 1..3 * BLOCK), 1..12)) {
            let (memory, mut plain) = (Compressed::new(Path::new("")).unwrap(), Vec::new());
            for (nth, (offset, len)) in writes.into_iter().enumerate() {
                let bytes: Vec<_> = (0..len).map(|at| (at / 3 + nth) as u8).collect();
                memory.write_at(&bytes, offset as u64).unwrap();
                plain.resize(plain.len().max(offset + len), 0);
                plain[offset..][..len].copy_from_slice(&bytes);

                let mut read = vec![9; plain.len() - offset / 2];
                memory.read_at(&mut read, offset as u64 / 2).unwrap();
                prop_assert_eq!(&read, &plain[offset / 2..]);
            }
        }
    }

    #[test]
    fn even_bytes_take_little_room_and_nothing_lies_past_the_end() {
        let memory = Compressed::default();
        memory.write_at(&vec![7; 100 * BLOCK], 0).unwrap();
        assert!(lock(&memory.0).iter().map(|block| block.len()).sum::<usize>() < BLOCK);
        assert!(memory.read_at(&mut [0; 1], 100 * BLOCK as u64).is_err());
    }
}
