//! A WRLD file is refused whole, or is read as a world that can be written and read again.
#![no_main]

use hex_fuzz::{content, imported, same_cells};
use hex_io::{world_decode, world_read, world_write, wrld_verify};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let decoded = imported(|world| world_decode(world, file));
    let streamed = imported(|world| world_read(world, file));
    let summary = |(world, cells): &_| (content(world), *cells);
    assert_eq!(decoded.as_ref().map(summary), streamed.as_ref().map(summary));
    assert_eq!(wrld_verify(file).ok().map(|found| found.cells), streamed.map(|(_, cells)| cells));
    if let Some((world, _)) = decoded {
        let mut again = Vec::new();
        world_write(&world, &mut again).unwrap();
        assert!(same_cells(&world, &imported(|world| world_decode(world, &again)).unwrap().0));
    }
});
