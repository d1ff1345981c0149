//! Declared schemas and their stored form.

use hex_core::*;

field_enum! {
    enum Ground: i8 { Void, Grass, Chasm = -3 }
}

field_flags! {
    struct Features: u16 { ROAD = 1, FORT = 0x100 }
}

schema! {
    struct Tile {
        ground: Ground as GroundField,
        features: Features as FeaturesField,
        seen: bool as SeenField,
        warmth: f32 as WarmthField,
        gold: i64 as GoldField,
    }
    filled = |tile| tile.ground == Ground::Grass;
}

const TILE: Tile =
    Tile { ground: Ground::Chasm, features: Features::FORT, seen: true, warmth: -0.0, gold: -2 };

#[test]
fn sizes_and_identities_are_pinned() {
    assert_eq!((size_of::<Cell>(), Cell::PAGE_BYTE_SIZE, size_of::<Page<Cell>>()), (4, 4096, 4096));
    assert_eq!(Cell::identity(), "color:u8 height:u8 age:u16:age");
    assert_eq!((Tile::PAGE_BYTE_SIZE, Tile::HAS_AGE, Cell::HAS_AGE), (16 * 1024, false, true));
    assert_eq!(Tile::identity(), "ground:i8 features:u16 seen:bool warmth:f32 gold:i64");
}

#[test]
fn a_page_is_stored_plane_by_plane_and_little_endian() {
    let (mut page, mut bytes) = (Page::<Tile>::EMPTY, vec![0; Tile::PAGE_BYTE_SIZE]);
    page.set(1, TILE);
    page.encode(&mut bytes);
    let non_zero: Vec<_> =
        bytes.iter().copied().enumerate().filter(|&(_, byte)| byte != 0).collect();
    assert_eq!(non_zero[..5], [(1, 253), (1027, 1), (3073, 1), (4103, 0x80), (8200, 254)]);

    let mut back = Page::<Tile>::EMPTY;
    back.decode(&bytes).unwrap();
    assert!(back.is_same(&page) && back.get(1).is_same(&TILE));
    assert!(!TILE.is_same(&Tile { warmth: 0.0, ..TILE }));
    assert_eq!(GoldField::span(&back)[1], -2);
}

#[test]
fn bits_without_a_value_are_refused_by_field() {
    for (index, field) in [(5, "ground"), (3072, "seen")] {
        let mut bytes = vec![0; Tile::PAGE_BYTE_SIZE];
        bytes[index] = 2;
        let mut page = Page::<Tile>::EMPTY;
        assert_eq!(page.decode(&bytes), Err(InvalidPage { field, bits: 2 }));
    }
}

#[test]
fn the_age_has_no_say_in_being_filled() {
    schema! {
        struct Ember { heat: u8 as HeatField, turns: u16 as TurnsField }
        filled = |ember| ember.heat > 0 && ember.turns < 5;
        age = turns;
    }
    assert!(Ember { heat: 1, turns: 9 }.is_filled());
}

#[test]
fn flags_behave_as_bitflags_and_keep_bits_that_have_no_name() {
    let mut flags = Features::empty();
    flags.insert(Features::ROAD);
    flags.toggle(Features::all());
    assert_eq!(
        (flags, !flags, Features::all() - flags),
        (Features::FORT, Features::ROAD, Features::ROAD)
    );
    assert_eq!(Features::all().iter().collect::<Features>().bits(), 0x101);
    assert_eq!((Features::from_name("FORT"), Features::from_bits(2)), (Some(flags), None));
    assert_eq!(<Features as FieldValue>::from_bits(3), Some(Features(3)));
    assert_eq!(
        format!("{:?}", [Features(3), Features::NONE]),
        "[Features(ROAD | 0x2), Features(NONE)]"
    );
}

schema! {
    struct Layered {
        depth: [u16; 2] as DepthField,
        strata: [Ground; 3] as StrataField,
    }
    filled = |cell| cell.depth[0] > 0;
}

#[test]
fn an_array_is_stored_as_a_plane_for_each_element() {
    let cell = Layered { depth: [1, 0x200], strata: [Ground::Void, Ground::Void, Ground::Grass] };
    let (mut page, mut bytes) = (Page::<Layered>::EMPTY, vec![0; Layered::PAGE_BYTE_SIZE]);
    page.set(1, cell);
    page.encode(&mut bytes);
    let non_zero = bytes.iter().copied().enumerate().filter(|&(_, byte)| byte != 0);
    assert_eq!(Vec::from_iter(non_zero), [(2, 1), (2051, 2), (6145, 1)]);
    assert_eq!(Layered::identity(), "depth:u16[2] strata:i8[3]");
    let stored = StoredSchema::of::<Layered>().to_string();
    assert_eq!(stored, "depth:u16[2] strata:i8[3]{Void=0,Grass=1,Chasm=253}");

    let mut back = Page::<Layered>::EMPTY;
    assert!(!back.is_same(&page));
    back.decode(&bytes).unwrap();
    assert!(back.is_same(&page) && back.get(1) == cell && DepthField::span(&back)[1][1] == 0x200);
    bytes[5500] = 7;
    assert_eq!(back.decode(&bytes), Err(InvalidPage { field: "strata", bits: 7 }));
}
