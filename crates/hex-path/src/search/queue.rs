//! A bucket queue for ranks of any size.

use hex_core::set_bits;

use super::Node;

const DIGIT_BITS: usize = 6;
const DIGITS: usize = 1 << DIGIT_BITS;
const LEVELS: usize = 64usize.div_ceil(DIGIT_BITS);
const SEGMENT: usize = 64;

/// A priority queue whose lowest rank never falls: a radix heap in base 64.
///
/// An entry waits at the level of the highest digit in which its rank differs from `floor`. With
/// small costs that is nearly always level 0, which has a bucket for each rank. A higher bucket is
/// dealt out again when the floor reaches it. Buckets are chains of segments from one pool, so
/// memory follows the number of entries and not their spread.
pub(super) struct Queue {
    floor: u64,
    occupied: [u64; LEVELS],
    /// For each bucket, the index just past its newest entry, or 0 if it has none.
    ends: Box<[[u32; DIGITS]; LEVELS]>,
    entries: Vec<(u64, Node)>,
    /// For each segment in use, the end of the one before it in its bucket.
    earlier: Vec<u32>,
    free: Vec<u32>,
}

impl Queue {
    pub(super) fn new() -> Self {
        let (entries, earlier, free) = Default::default();
        let ends = Box::new([[0; DIGITS]; LEVELS]);
        Self { floor: 0, occupied: [0; LEVELS], ends, entries, earlier, free }
    }

    pub(super) fn clear(&mut self) {
        for (occupied, ends) in self.occupied.iter_mut().zip(&mut *self.ends) {
            set_bits(std::mem::take(occupied)).for_each(|digit| ends[digit] = 0);
        }
        self.floor = 0;
        self.earlier.clear();
        self.free.clear();
    }

    /// `rank` must be no lower than the last that was taken.
    #[inline(always)]
    pub(super) fn push(&mut self, rank: u64, node: Node) {
        let level = ((rank ^ self.floor) | 1).ilog2() as usize / DIGIT_BITS;
        let digit = (rank >> (level * DIGIT_BITS)) as usize % DIGITS;
        let mut end = self.ends[level][digit];
        if (end as usize).is_multiple_of(SEGMENT) {
            self.occupied[level] |= 1 << digit;
            end = self.start_segment(end);
        }
        self.entries[end as usize] = (rank, node);
        self.ends[level][digit] = end + 1;
    }

    /// Takes out the entries of the lowest rank, in runs. Their order depends only on the order
    /// in which they were pushed, if each run is read backwards.
    #[inline]
    pub(super) fn take_lowest(&mut self, mut take: impl FnMut(&[(u64, Node)])) -> Option<u64> {
        loop {
            let level = self.occupied.iter().position(|&digits| digits != 0)?;
            let digit = self.occupied[level].trailing_zeros() as usize;
            self.occupied[level] &= !(1 << digit);
            let shift = level * DIGIT_BITS;
            self.floor = (self.floor >> shift & !(DIGITS as u64 - 1) | digit as u64) << shift;
            let mut end = std::mem::take(&mut self.ends[level][digit]) as usize;
            while end != 0 {
                let segment = (end - 1) / SEGMENT;
                if level == 0 {
                    take(&self.entries[segment * SEGMENT..end]);
                } else {
                    for index in (segment * SEGMENT..end).rev() {
                        let (rank, node) = self.entries[index];
                        self.push(rank, node);
                    }
                }
                end = self.earlier[segment] as usize;
                self.free.push(segment as u32);
            }
            if level == 0 {
                return Some(self.floor);
            }
        }
    }

    /// The start of a segment that follows the one ending at `end`.
    #[inline(never)]
    fn start_segment(&mut self, end: u32) -> u32 {
        let segment = self.free.pop().map_or(self.earlier.len(), |segment| segment as usize);
        if segment < self.earlier.len() {
            self.earlier[segment] = end;
        } else {
            self.earlier.push(end);
            if self.entries.len() < self.earlier.len() * SEGMENT {
                self.entries.resize(self.earlier.len() * SEGMENT, (0, 0));
                self.free.reserve(self.earlier.len());
            }
        }
        (segment * SEGMENT) as u32
    }
}
