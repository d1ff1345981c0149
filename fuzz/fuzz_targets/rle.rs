//! A Golly pattern is refused whole, or is read as a world that can be written and read again.
#![no_main]

use hex_fuzz::{imported, same_cells};
use hex_io::{rle_read, rle_write};
use libfuzzer_sys::Corpus;

/// Larger patterns are checked but not bred from, as they would take all of the time.
const MAX_KEPT_CHUNKS: usize = 64;

libfuzzer_sys::fuzz_target!(|file: &[u8]| -> Corpus {
    let Some((world, pattern)) = imported(|world| rle_read(world, file)) else {
        return Corpus::Keep;
    };
    assert_eq!(world.cell_count(), pattern.cells);
    let mut again = Vec::new();
    rle_write(&world, &mut again, "34/2/256H").unwrap();
    assert!(same_cells(&world, &imported(|world| rle_read(world, &again[..])).unwrap().0));
    if world.chunk_count() > MAX_KEPT_CHUNKS { Corpus::Reject } else { Corpus::Keep }
});
