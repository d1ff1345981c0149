//! Tables of H3 cells and of places.

use std::collections::BTreeMap;
use std::fmt::Write;

use hex_globe::h3o::{LatLng, Resolution};
use hex_globe::{CellIndex, CsvImport, LodSettings, Planet};
use hex_sim::EcoCell;

use crate::support::*;

hex_core::field_enum! { enum Cover: u8 { Bare, Ice } }
hex_core::schema! {
    struct Tile { people: u16 as PeopleField, debt: i8 as DebtField, heat: f32 as HeatField, cover: Cover as CoverField, weight: [f64; 2] as WeightField }
    filled = |tile| tile.people != 0;
}

fn board() -> Planet<Tile> {
    Planet::fixed(config().lod(LodSettings::uniform(1))).unwrap()
}

#[test]
fn h3_rows_of_any_resolutions_equal_setting_each_cell() {
    let mut cells: Vec<CellIndex> = Vec::new();
    for cell in
        (0..150).map(|seed| any_cell(seed, 12)).filter(|cell| u8::from(cell.resolution()) > 1)
    {
        let overlaps = |&other: &CellIndex| {
            ancestors(cell).any(|up| up == other) || ancestors(other).any(|up| up == cell)
        };
        if !cells.iter().any(overlaps) {
            cells.push(cell);
        }
    }
    let [mut read, mut set] = [(); 2].map(|()| seen_from(PENTAGON, 2e5));
    let mut table = "water,H3\n".to_owned();
    for (water, &cell) in (1..).zip(&cells) {
        writeln!(table, "{water},{cell}").unwrap();
        set.set_cell(cell, EcoCell { water, ..set.fetch_cell(cell).unwrap() }).unwrap();
    }
    assert_eq!(
        read.read_csv(table.as_bytes(), &CsvImport::new()).unwrap().cells,
        cells.len() as u64
    );
    assert_eq!(read.content_hash(), set.content_hash());
}

hex_core::schema! {
    struct Census { people: u64 as CensusField }
    filled = |census| census.people != 0;
}

impl hex_globe::Subdivide for Census {
    fn subdivide(parent: Self, family: &hex_globe::Family, children: &mut [Self]) {
        Self::reconcile(parent, family, children);
    }

    fn aggregate(children: &[Self], _: &hex_globe::Family) -> Self {
        Self { people: children.iter().map(|child| child.people).sum() }
    }

    fn reconcile(parent: Self, family: &hex_globe::Family, children: &mut [Self]) {
        family.share(parent.people, children, |child| &mut child.people);
    }
}

#[test]
fn a_table_larger_than_the_budget_conserves_its_amounts_or_changes_nothing() {
    let fine =
        Resolution::Zero.pentagons().take(2).flat_map(|base| base.children(Resolution::Five));
    let mut rows: Vec<_> = fine.map(|cell| (random(cell.into()) >> 40, cell)).collect();
    rows.sort_unstable();
    let table = rows.iter().fold("h3,people\n".to_owned(), |table, (people, cell)| {
        table + &format!("{cell},{people}\n")
    });
    let hashes = [8192, 1 << 24].map(|budget| {
        let mut planet = Planet::<Census>::new(config().byte_budget(budget)).unwrap();
        let (blank, last) = (planet.content_hash(), rows.iter().map(|row| row.1).max().unwrap());
        let error =
            planet.read_csv(format!("{table}{last},1").as_bytes(), &CsvImport::new()).unwrap_err();
        assert!(error.to_string().contains(&format!("and {} overlap", rows.len() + 2)), "{error}");
        assert_eq!(planet.content_hash(), blank);
        planet.read_csv(table.as_bytes(), &CsvImport::new()).unwrap();
        assert!(planet.stats().kept_byte_size <= budget);
        assert_eq!(
            planet.leaves().map(|leaf| leaf.state.people).sum::<u64>(),
            rows.iter().map(|row| row.0).sum::<u64>()
        );
        assert!(
            rows.iter()
                .step_by(97)
                .all(|&(people, cell)| planet.fetch_cell(cell).unwrap().people == people)
        );
        planet.content_hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn places_add_up_in_the_leaf_or_the_resolution_that_holds_them() {
    let places: Vec<_> = (0..500)
        .map(|seed| ((random(seed) % 181) as f64 - 90.0, (random(seed + 999) % 541) as f64 - 180.0))
        .collect();
    let table = (1..)
        .zip(&places)
        .fold("Longitude;Latitude;People\n".to_owned(), |table, (people, (lat, lng))| {
            table + &format!("{lng};{lat};{people}\n")
        });
    for resolution in [None, Some(4)] {
        let mut planet = planet::<Census>(coarse());
        planet.settle(&above(PLACES[1], 1e6)).unwrap();
        let import =
            resolution.into_iter().fold(CsvImport::new().sum("people"), CsvImport::resolution);
        planet.read_csv(table.as_bytes(), &import).unwrap();
        let mut expected = BTreeMap::<_, u64>::new();
        for (people, &(lat, lng)) in (1..).zip(&places) {
            let lng = if lng > 180.0 { lng - 360.0 } else { lng };
            let fine = resolution.map(|_| LatLng::new(lat, lng).unwrap().to_cell(Resolution::Four));
            *expected.entry(fine.unwrap_or(planet.leaf_at(lat, lng).unwrap().cell)).or_default() +=
                people;
        }
        assert!(
            expected
                .into_iter()
                .all(|(cell, people)| planet.fetch_cell(cell).unwrap().people == people)
        );
        assert_eq!(planet.leaves().map(|leaf| leaf.state.people).sum::<u64>(), 500 * 501 / 2);
    }
}

#[test]
fn a_fixed_planet_joins_finer_rows_and_splits_coarser_ones() {
    let mut planet = board();
    let table = "h3,people,debt,heat,cover,weight[1]
        8009fffffffffff,1000,-100,5,ice,0.1
        821c07fffffffff,30,1,10,Ice,1
        831c10fffffffff,12,2,51,1,2";
    let import = CsvImport::new().sum("people").sum("debt").mean("heat").sum("weight");
    assert_eq!(planet.read_csv(table.as_bytes(), &import).unwrap().cells, 7);
    let base = CellIndex::try_from(0x8009fffffffffff).unwrap();
    let parts: Vec<_> =
        base.children(Resolution::One).map(|cell| planet.fetch_cell(cell).unwrap()).collect();
    assert!(
        parts.iter().all(|part| part.heat == 5.0 && part.cover == Cover::Ice && part.people > 140)
    );
    let sums = parts.iter().fold((0, 0, 0.0), |sums, part| {
        (sums.0 + part.people, sums.1 + part.debt, sums.2 + part.weight[1])
    });
    assert_eq!(sums, (1000, -100, 0.1));
    // A pentagon weighs 35/6 of a hexagon one resolution finer, so the mean is (35 * 10 + 6 * 51) / 41.
    let joined = Tile { people: 42, debt: 3, heat: 16.0, cover: Cover::Ice, weight: [0.0, 3.0] };
    assert_eq!(planet.fetch_cell(CellIndex::try_from(0x811c3ffffffffff).unwrap()).unwrap(), joined);
}

#[test]
fn an_export_reads_back_as_it_was_and_as_a_spreadsheet_saves_it() {
    let mut planet = board();
    planet.fill(|leaf| {
        let bits = random(leaf.cell.into());
        Tile {
            people: bits as u16,
            debt: bits as i8,
            heat: (bits % 99) as f32 / 4.0,
            cover: Cover::Ice,
            weight: [-0.5, bits as f64],
        }
    });
    let mut clean = Vec::new();
    planet.write_csv(&mut clean).unwrap();
    let clean = String::from_utf8(clean).unwrap();
    let european = format!(
        "\u{feff}My planet;;\r\n\r\n{};;;\r\n",
        clean.replace(',', ";").replace('.', ",").replace('\n', "\r\n")
    );
    for table in [
        &clean,
        &european,
        &clean.to_uppercase().replace(',', " \t "),
        &clean.replacen("h3", "name", 1),
    ] {
        let mut copy = board();
        assert!(
            copy.read_csv(table.as_bytes(), &CsvImport::new()).unwrap().ignored_columns.len() >= 4
        );
        assert_eq!(copy.content_hash(), planet.content_hash());
    }
}

#[test]
fn a_bad_table_names_its_fault_and_changes_nothing() {
    let (mut planet, sum) = (board(), CsvImport::new().sum("people").mean("heat"));
    let blank = planet.content_hash();
    for (table, cause) in [
        (
            "h3,people\n81003ffffffffff,1\n81003fffffffff0,2",
            "line 3, column 1: h3 is \"81003fffffffff0\", not the index",
        ),
        (
            "h3,people\n81003ffffffffff,1\n81003ffffffffff,1",
            "lines 2 and 3 overlap: both are the cell 81003ffffffffff",
        ),
        (
            "h3,people\n8001fffffffffff,1\n81003ffffffffff,1",
            "lines 3 and 2 overlap: the cell 81003ffffffffff is inside",
        ),
        (
            "h3,people\n81003ffffffffff,70000",
            "people is \"70000\", not a whole number from 0 to 65535",
        ),
        (
            "h3,debt\n8001fffffffffff,1",
            "line 2 covers several leaves, and the import has to say what `debt` is",
        ),
        ("h3,cover\n81003ffffffffff,7", "not one of Bare, Ice"),
        ("h3|heat\n81003ffffffffff|1,234", "with a point before any fraction"),
        ("h3,heat,people\n81003ffffffffff,,3", "heat is missing"),
        ("lat,lng,people\n91,0,1", "the latitude is \"91\", not degrees from -90 to 90"),
        ("lat,lng,people\n0,361,1", "the longitude is \"361\""),
        ("lat,lng,people\n1,1,40000\n1,1,40000", "people adds up to 80000, which is no `u16`"),
        ("lat,lng,debt\n1,1,4\n1,1,4", "name it in `sum`, `mean` or `label`"),
        ("lat,lng,cover\n1,1,Ice\n1,1,Bare", "lines 2 and 3 fall in the cell"),
        ("lat,people\n1,1", "no header row names `h3`, or `lat` and `lng`"),
    ] {
        let message = planet.read_csv(table.as_bytes(), &sum).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    for import in [sum.clone().sum("gold"), sum.clone().mean("cover"), sum.resolution(16)] {
        assert!(planet.read_csv("h3,people\n81003ffffffffff,1".as_bytes(), &import).is_err());
    }
    assert_eq!(planet.content_hash(), blank);
}
