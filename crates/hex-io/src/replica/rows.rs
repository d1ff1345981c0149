//! A game's own lists, such as its units, as blobs.

use hex_core::{Bitboard, CHUNK_CELLS, ChunkKey, Planes, Schema, Unbounded};
use hex_store::{Draft, HexWorld, Residency, StoreError, WorldIdentity};

use super::ReplicaError::{self, Damaged};
use super::header::Purpose;
use super::patch::{Entry, Patch};
use super::record::{decode, encode};

/// Rows are stored as if they were cells, 1,024 to a chunk. This is the entry for chunk number `page`.
fn entry(page: usize) -> Option<Entry> {
    ChunkKey::try_new(0, page.try_into().ok()?).map(Entry::Patch)
}

/// Keeps a list of a game's own records, such as its units or cities, as the blob `name`. Declare
/// their type with [`schema!`](hex_core::schema!), whose `filled` makes no difference here.
///
/// # Errors
///
/// If the rows are too large for a blob.
///
/// # Examples
///
/// ```
/// use hex_core::{Axial, schema};
/// use hex_io::{load_rows, save_rows};
///
/// schema! {
///     struct Unit { at: Axial as UnitAt, health: u8 as UnitHealth }
///     filled = |unit| unit.health > 0;
/// }
///
/// let (mut world, units) = (hex_store::world_empty(), [Unit { at: Axial::new(3, -4), health: 9 }]);
/// save_rows(&mut world, "units", &units)?;
/// assert_eq!(load_rows::<Unit>(&world, "units")?, units);
/// # Ok::<(), hex_io::ReplicaError>(())
/// ```
#[doc(alias("table", "records", "entities"))]
pub fn save_rows<Row: Schema>(
    world: &mut HexWorld<impl Residency, impl Schema>,
    name: &str,
    rows: &[Row],
) -> Result<(), StoreError> {
    let bytes = encode(Purpose::Rows, &WorldIdentity::of::<Row>(&Unbounded, None), |writer| {
        let mut patch = Patch::new();
        writer.number(rows.len() as u64);
        rows.chunks(CHUNK_CELLS).enumerate().try_for_each(|(page, rows)| {
            let slots = Bitboard::from_fn(|slot| slot < rows.len());
            patch.compare_among(&slots, |slot| (Row::EMPTY, rows[slot]));
            patch.write(entry(page), writer);
            writer.drain()
        })
    });
    world.set_blob(name, &bytes)
}

/// The list that [`save_rows`] kept under `name`, which is empty if there is no such blob.
///
/// # Errors
///
/// If the blob is damaged, is no list of rows or has rows of another schema, or the store fails.
///
/// # Examples
///
/// ```
/// hex_core::schema! {
///     struct City { size: u8 as CitySize }
///     filled = |city| city.size > 0;
/// }
///
/// let mut world = hex_store::world_empty();
/// assert!(hex_io::load_rows::<City>(&world, "cities")?.is_empty());
/// hex_io::save_rows(&mut world, "cities", &[City { size: 4 }])?;
/// assert_eq!(hex_io::load_rows::<City>(&world, "cities")?[0].size, 4);
/// # Ok::<(), hex_io::ReplicaError>(())
/// ```
pub fn load_rows<Row: Schema>(
    world: &HexWorld<impl Residency, impl Schema>,
    name: &str,
) -> Result<Vec<Row>, ReplicaError> {
    let Some(bytes) = world.blob(name)? else { return Ok(Vec::new()) };
    decode(&bytes, Purpose::Rows, &WorldIdentity::of::<Row>(&Unbounded, None), |reader| {
        let (count, mut rows) = (reader.narrow::<usize>()?, Vec::new());
        let (mut patch, mut cells) = (Patch::<Row>::new(), Draft::<Row>::new());
        for page in 0..count.div_ceil(CHUNK_CELLS) {
            if patch.read(reader)?.is_none_or(|read| Some(read) != entry(page)) {
                return Err(Damaged("a page of rows is missing"));
            }
            cells.page_mut().clear();
            patch.apply(cells.page_mut());
            rows.extend(
                (0..CHUNK_CELLS.min(count - rows.len())).map(|slot| cells.page().get(slot)),
            );
        }
        Ok(rows)
    })
}
