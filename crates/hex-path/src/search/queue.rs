//! A bucket queue.

use hex_core::set_bits;

const DIGIT_BITS: usize = 6;
const DIGITS: usize = 1 << DIGIT_BITS;
const SEGMENT: usize = 128;

/// What a queue can hold.
pub trait Ranked: Copy + Default {
    /// The lower it is, the sooner the entry comes out.
    fn queue_rank(self) -> u64;
}

/// A priority queue whose lowest rank never falls: a radix heap in base 64. Equal ranks come out
/// in the order that they went in.
///
/// An entry waits at the level of the highest digit in which its rank differs from `floor`. With
/// small costs that is nearly always level 0, which has a bucket for each rank. A higher bucket is
/// dealt out again when the floor reaches it. Buckets are chains of segments from one pool, so
/// memory follows the number of entries and not their spread.
///
/// Ranks must fit `LEVELS` digits of 6 bits.
#[derive(Debug)]
pub struct Queue<T, const LEVELS: usize> {
    floor: u64,
    occupied: [u64; LEVELS],
    buckets: Box<[[Bucket; DIGITS]; LEVELS]>,
    entries: Vec<T>,
    /// For each full segment, where the next in its bucket starts.
    following: Vec<u32>,
    free: Vec<u32>,
}

/// The index of the oldest entry, and the one past the newest, which is 0 if there is none.
#[derive(Clone, Copy, Debug, Default)]
struct Bucket {
    start: u32,
    end: u32,
}

impl<T: Ranked, const LEVELS: usize> Queue<T, LEVELS> {
    /// An empty queue.
    #[expect(clippy::new_without_default, reason = "it is not for users")]
    pub fn new() -> Self {
        let (entries, following, free) = Default::default();
        let buckets = Box::new([[Bucket::default(); DIGITS]; LEVELS]);
        Self { floor: 0, occupied: [0; LEVELS], buckets, entries, following, free }
    }

    /// Empties it, and keeps its memory.
    pub fn clear(&mut self) {
        for (level, occupied) in self.occupied.iter_mut().enumerate() {
            for digit in set_bits(std::mem::take(occupied)) {
                self.buckets[level][digit].end = 0;
            }
        }
        self.floor = 0;
        self.following.clear();
        self.free.clear();
    }

    /// The entry's rank must be no lower than the last that was taken.
    #[inline(always)]
    pub fn push(&mut self, entry: T) {
        let rank = entry.queue_rank();
        let index = match rank ^ self.floor {
            near if near < DIGITS as u64 => rank as usize % DIGITS,
            far => {
                let level = far.ilog2() as usize / DIGIT_BITS;
                level * DIGITS + (rank >> (level * DIGIT_BITS)) as usize % DIGITS
            }
        };
        let mut end = self.buckets.as_flattened_mut()[index].end;
        if (end as usize).is_multiple_of(SEGMENT) {
            end = self.add_segment(index);
        }
        self.entries[end as usize] = entry;
        self.buckets.as_flattened_mut()[index].end = end + 1;
    }

    /// Takes out the entries of the lowest rank, in runs, and returns that rank.
    #[inline]
    pub fn take_lowest(&mut self, mut take: impl FnMut(&[T])) -> Option<u64> {
        loop {
            let level = self.occupied.iter().position(|&digits| digits != 0)?;
            let digit = self.occupied[level].trailing_zeros() as usize;
            self.occupied[level] &= !(1 << digit);
            let shift = level * DIGIT_BITS;
            self.floor = (self.floor >> shift & !(DIGITS as u64 - 1) | digit as u64) << shift;
            let bucket = std::mem::take(&mut self.buckets[level][digit]);
            let (mut start, last) = (bucket.start as usize, bucket.end as usize - 1);
            loop {
                let is_last = start / SEGMENT == last / SEGMENT;
                let run = start..if is_last { last + 1 } else { start + SEGMENT };
                if level == 0 {
                    take(&self.entries[run]);
                } else {
                    run.for_each(|index| self.push(self.entries[index]));
                }
                self.free.push(start as u32);
                if is_last {
                    break;
                }
                start = self.following[start / SEGMENT] as usize;
            }
            if level == 0 {
                return Some(self.floor);
            }
        }
    }

    /// Lengthens a bucket that is empty or full, and returns where the new segment starts.
    #[inline]
    fn add_segment(&mut self, index: usize) -> u32 {
        let start = self.free.pop().unwrap_or_else(|| self.grow());
        match self.buckets.as_flattened_mut()[index].end as usize {
            0 => self.buckets.as_flattened_mut()[index].start = start,
            end => self.following[end / SEGMENT - 1] = start,
        }
        self.occupied[index / DIGITS] |= 1 << (index % DIGITS);
        start
    }

    #[inline(never)]
    fn grow(&mut self) -> u32 {
        let start = self.following.len() * SEGMENT;
        self.following.push(0);
        if self.entries.len() == start {
            self.entries.resize(start + SEGMENT, T::default());
            self.free.reserve(self.following.len());
        }
        start as u32
    }
}
