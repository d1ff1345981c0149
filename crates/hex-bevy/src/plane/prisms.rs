//! The mesh of one chunk.
//!
//! A wall is drawn only where it rises above the next cell. Along the chunk's border that cell is
//! not looked at and walls reach the ground, so a mesh depends on no chunk but its own.

use bevy_math::{Vec2, Vec3};
use hex_world::{Axial, Bitboard, CHUNK_CELLS, ChunkKey, ChunkRef, Direction, InChunk, Schema};

use crate::mesh::linear;
use crate::{MeshData, PlaneLayout, PlaneLook, Tile};

/// How far the normals of a top lean outwards, which sets off cells of one colour and height.
const DOME: f32 = 0.14;

/// Neighbours round their shared corners differently, so prisms overlap, or cracks would sparkle.
const SWELL: f32 = 1.0 + 1.0 / 512.0;

/// How bright a wall is at its top and at its foot.
const WALL_SHADES: [f32; 2] = [0.85, 0.5];

/// The tiles of the cells `inside` a chunk, by slot. A look through fog needs no `chunk`.
pub(super) fn tiles<S: Schema>(
    (key, chunk): (ChunkKey, Option<&ChunkRef<S>>),
    inside: Bitboard,
    look: &PlaneLook<S>,
) -> [Option<Tile>; CHUNK_CELLS] {
    let mut tiles = [None; CHUNK_CELLS];
    for slot in inside.slots() {
        tiles[slot] =
            look.tile(key.position(slot), chunk.map_or(S::EMPTY, |chunk| chunk.get(slot)));
    }
    tiles
}

/// A hash that tells whether two sets of tiles would give the same mesh.
pub(super) fn fingerprint(tiles: &[Option<Tile>; CHUNK_CELLS]) -> u64 {
    let bytes =
        |Tile { color: [red, green, blue], height }| [[red, green, blue, 1], height.to_le_bytes()];
    let tiles = tiles.map(|tile| tile.map(bytes).unwrap_or_default());
    xxhash_rust::xxh3::xxh3_64(tiles.as_flattened().as_flattened())
}

/// The prisms of a chunk's tiles, relative to the centre of its first cell.
pub(super) fn mesh_tiles(tiles: &[Option<Tile>; CHUNK_CELLS], layout: &PlaneLayout) -> MeshData {
    let layout = layout.centred();
    let corners = layout.0.corners((0, 0)).map(|[x, z]| Vec2::new(x as f32, z as f32) * SWELL);
    let top_normals = corners.map(|corner| {
        let lean = corner.normalize() * DOME;
        Vec3::new(lean.x, 1.0, lean.y).normalize().to_array()
    });
    let wall_normals = Direction::ALL.map(|way| layout.centre(way.offset()).normalize().as_vec3());

    let cells = || (0..CHUNK_CELLS).filter_map(|slot| Some((HOME.position(slot), tiles[slot]?)));
    let (tops, walls) = cells()
        .fold((0, 0), |(tops, sum), (at, tile)| (tops + 1, sum + walls(tiles, at, tile).count()));
    let mut mesh = MeshData::with_capacity(6 * tops + 4 * walls, 12 * tops + 6 * walls);
    for (at, tile) in cells() {
        let centre = layout.centre(at).as_vec3();
        let corner = |i: usize, y| [centre.x + corners[i % 6].x, y, centre.z + corners[i % 6].y];
        let color = linear(tile.color, 1.0);
        mesh.push_polygon((0..6).rev().map(|i| (corner(i, tile.height), top_normals[i], color)));
        for (i, foot) in self::walls(tiles, at, tile) {
            let [high, low] = WALL_SHADES.map(|shade| linear(tile.color, shade));
            let normal = wall_normals[i].to_array();
            mesh.push_polygon([
                (corner(i, tile.height), normal, high),
                (corner(i + 1, tile.height), normal, high),
                (corner(i + 1, foot), normal, low),
                (corner(i, foot), normal, low),
            ]);
        }
    }
    mesh
}

/// The chunk that tiles are taken to be in, which makes their positions offsets.
const HOME: ChunkKey = ChunkKey::new(0, 0);

/// The walls of a cell that show: the index of each one's direction, and the height of its foot.
fn walls(
    tiles: &[Option<Tile>; CHUNK_CELLS],
    at: Axial,
    tile: Tile,
) -> impl Iterator<Item = (usize, f32)> {
    Direction::ALL.into_iter().filter_map(move |way| {
        let beside = at.neighbour(way).filter(|beside| beside.chunk_key() == HOME);
        let foot = beside.and_then(|beside| tiles[beside.slot()]).map_or(0.0, |tile| tile.height);
        (foot < tile.height).then_some((way.index(), foot))
    })
}
