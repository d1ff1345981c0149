//! A Tiled map is refused whole, or gives the same tiles with its tilesets as without.
#![no_main]

use std::path::Path;

use hex_core::Cell;
use hex_fuzz::{content, imported, same_cells};
use hex_io::{tmx_read, tmx_read_with};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // What follows a zero byte serves as every tileset and template that the map names.
    let mut files = input.splitn(2, |&byte| byte == 0);
    let (file, linked) = (files.next().unwrap_or_default(), files.next().unwrap_or_default());
    let plain = imported(|world| tmx_read(world, file, None));
    let legend = plain.as_ref().map_or(&[][..], |(_, map)| &map.legend);
    let mapped = imported(|world| {
        tmx_read_with(
            world,
            file,
            None,
            |_: &Path| Ok(linked.to_vec()),
            |tile| {
                let place = legend.iter().position(|&id| id == tile.id);
                let color = place.map_or(tile.id as u8, |place| place as u8 + 1);
                Ok(Some(Cell { color, height: 0, age: 0 }))
            },
        )
    });
    if let (Some((plain, map)), Some((mapped, same_map))) = (&plain, &mapped) {
        assert!(content(plain).1 <= map.tiles && map.tiles == same_map.tiles);
        assert!(same_cells(plain, mapped));
    }
});
