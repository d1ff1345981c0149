//! The order of a cell's sides, and the cell across each.
//!
//! A rule sees its neighbours in this order, and detail follows these lengths, so results depend on
//! both. They are fixed here, so that no release of h3o can change them.

use h3o::{CellIndex, DirectedEdgeIndex};

use crate::tree::Kind;

/// The H3 digit that leads across each side of a hexagon, anticlockwise.
pub(crate) const SIDES: [usize; 6] = [1, 5, 4, 6, 2, 3];

const PENTAGON_SIDES: [usize; 5] = [2, 3, 5, 4, 6];

/// The mean edge length of each resolution in radians, as h3o 0.11 has them.
pub(crate) const EDGE_LENGTHS: [f64; 16] = [
    0.201_107_293_455_703_25,
    0.075_821_110_438_847_65,
    0.028_647_425_957_359_45,
    0.010_827_051_332_535_38,
    0.004_092_250_870_202_09,
    0.001_546_708_504_659_163_6,
    0.000_584_606_571_829_845_3,
    0.000_220_761_917_653_471_3,
    0.000_083_411_302_949_739_5,
    0.000_031_515_605_289_741_52,
    0.000_011_907_659_293_816_194,
    0.000_004_499_115_550_979_479,
    0.000_001_699_917_695_123_959,
    0.000_000_642_286_275_480_620_2,
    0.000_000_242_677_431_298_040_1,
    0.000_000_091_691_723_627_982_02,
];

/// The edges that leave `cell`, one for each side.
pub(crate) fn edges(cell: CellIndex) -> impl Iterator<Item = DirectedEdgeIndex> {
    digits(cell).map(move |digit| edge(cell, digit))
}

/// The cell across each side of `cell`.
#[inline]
pub(crate) fn around(cell: CellIndex) -> impl Iterator<Item = CellIndex> {
    digits(cell)
        .map(move |digit| add(cell, digit).unwrap_or_else(|| edge(cell, digit).destination()))
}

/// The children of `cell` in the order of their digits, which puts the middle one first.
#[inline]
pub(crate) fn children(cell: CellIndex) -> impl Iterator<Item = CellIndex> {
    let (is_pentagon, shift) =
        (cell.is_pentagon(), 3 * (Kind::FINEST - 1 - u8::from(cell.resolution())));
    let middle = (u64::from(cell) + (1 << 52)) & !(7 << shift);
    let digits = (0..7).filter(move |&digit| !is_pentagon || digit != 1);
    digits
        .map(move |digit| CellIndex::try_from(middle | digit << shift).expect("a child is a cell"))
}

#[inline]
fn digits(cell: CellIndex) -> impl Iterator<Item = usize> {
    if cell.is_pentagon() { &PENTAGON_SIDES[..] } else { &SIDES }.iter().copied()
}

/// H3 defines an edge's index as that of its cell, with mode 2 and the digit that it follows.
fn edge(cell: CellIndex, digit: usize) -> DirectedEdgeIndex {
    let bits = (u64::from(cell) % (1 << 56)) | 2 << 59 | (digit as u64) << 56;
    DirectedEdgeIndex::try_from(bits).expect("the cell has this side")
}

/// Takes one step by adding to the digits of `cell`, with carries. It gives `None` if the step
/// leaves the base cell or lands in the part that a pentagon lacks.
#[inline]
fn add(cell: CellIndex, mut step: usize) -> Option<CellIndex> {
    let mut bits = u64::from(cell);
    for resolution in (1..=u8::from(cell.resolution())).rev() {
        let shift = 3 * (Kind::FINEST - resolution);
        let [digit, carry] =
            SUMS[usize::from(resolution % 2)][(bits >> shift & 7) as usize][step & 7];
        (bits, step) = (bits & !(7 << shift) | u64::from(digit) << shift, carry.into());
        if step == 0 {
            return CellIndex::try_from(bits).ok();
        }
    }
    None
}

/// Where a digit leads, along two of H3's three axes, which are 120° apart. Its three bits are a
/// step along each.
pub(crate) const fn offset(digit: usize) -> [isize; 2] {
    let (i, j, k) = (digit as isize >> 2, digit as isize >> 1 & 1, digit as isize & 1);
    [i - k, j - k]
}

/// For even and for odd resolutions, the sum of two digits: a digit, and a step of the parent.
static SUMS: [[[[u8; 2]; 8]; 8]; 2] = {
    /// Where a parent's step along each axis leads among its children.
    const PARENT_AXES: [[[isize; 2]; 2]; 2] = [[[3, 1], [-1, 2]], [[2, -1], [1, 3]]];
    let (mut sums, mut case) = ([[[[0; 2]; 8]; 8]; 2], 0);
    while case < 2 * 7 * 7 * 7 * 7 {
        let [parity, a, b, digit, carry] =
            [case / 2401, case / 343 % 7, case / 49 % 7, case / 7 % 7, case % 7];
        let ([i, j], [along_i, along_j]) = (PARENT_AXES[parity], offset(carry));
        let x = offset(digit)[0] + along_i * i[0] + along_j * j[0];
        let y = offset(digit)[1] + along_i * i[1] + along_j * j[1];
        if x == offset(a)[0] + offset(b)[0] && y == offset(a)[1] + offset(b)[1] {
            sums[parity][a][b] = [digit as u8, carry as u8];
        }
        case += 1;
    }
    sums
};
