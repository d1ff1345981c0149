//! Compressing to an LZ4 block, with the same bytes on every platform.
//!
//! `lz4_flex` reads these blocks, but it cannot write them: its choice of matches depends on the
//! width of a pointer, so a browser would save other bytes than a desktop does.
//!
//! A block is a list of *sequences*: bytes to take as they are, and then a *match*, which is a run
//! to copy from earlier in the output.

const MIN_MATCH: usize = 4;

/// The format ends a block with at least this many plain bytes,
const PLAIN_END: usize = 5;
/// and starts no match this close to the end.
const LAST_START: usize = 12;

const TABLE_BITS: u32 = 12;

/// Compresses at most 65,535 bytes, so that any earlier place is near enough for a match.
pub(super) fn compress(input: &[u8]) -> Vec<u8> {
    assert!(input.len() <= u16::MAX.into());
    let mut output = Vec::with_capacity(input.len() + input.len() / 255 + 32);
    let (mut finder, mut done) = (Finder { input, latest: [0; _] }, 0);
    while let Some((mut start, mut source)) = finder.next_match(done.max(1)) {
        let len = common_len(&input[source..], &input[start..input.len() - PLAIN_END]);
        let end = start + len;
        while start > done && source > 0 && input[start - 1] == input[source - 1] {
            (start, source) = (start - 1, source - 1);
        }
        let extra = end - start - MIN_MATCH;
        write_plain(&mut output, &input[done..], start - done, extra);
        output.extend(((start - source) as u16).to_le_bytes());
        write_overflow(&mut output, extra);
        done = end;
    }
    write_plain(&mut output, &input[done..], input.len() - done, 0);
    output
}

/// Remembers the latest place at which each hash of five bytes was seen.
struct Finder<'a> {
    input: &'a [u8],
    latest: [u16; 1 << TABLE_BITS],
}

impl Finder<'_> {
    /// The first place found from `at` on whose bytes came before, and where they did. The longer
    /// it finds none, the more places it skips, so that noise costs little.
    #[inline(always)]
    fn next_match(&mut self, mut at: usize) -> Option<(usize, usize)> {
        let word = |at: usize| u64::from_le_bytes(*self.input[at..].first_chunk().unwrap());
        let mut tries = 32;
        while at + LAST_START <= self.input.len() {
            let here = word(at);
            let hash = (here << 24).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - TABLE_BITS);
            let source = usize::from(std::mem::replace(&mut self.latest[hash as usize], at as u16));
            if word(source) as u32 == here as u32 {
                return Some((at, source));
            }
            at += tries / 32;
            tries += 1;
        }
        None
    }
}

/// How many bytes at the start of `later` equal those of `earlier`, which is no shorter.
#[inline(always)]
fn common_len(earlier: &[u8], later: &[u8]) -> usize {
    let mut len = 0;
    for (&a, &b) in earlier.as_chunks().0.iter().zip(later.as_chunks().0) {
        match u64::from_le_bytes(a) ^ u64::from_le_bytes(b) {
            0 => len += 8,
            different => return len + different.trailing_zeros() as usize / 8,
        }
    }
    len + earlier[len..].iter().zip(&later[len..]).take_while(|(a, b)| a == b).count()
}

/// Starts a sequence: a byte with both of its lengths, and the first `len` bytes of `rest`.
#[inline(always)]
fn write_plain(output: &mut Vec<u8>, rest: &[u8], len: usize, match_extra: usize) {
    output.push((len.min(15) << 4 | match_extra.min(15)) as u8);
    write_overflow(output, len);
    match rest.first_chunk::<16>().filter(|_| len <= 16) {
        // Most runs are short, and copying a fixed size needs no call.
        Some(sixteen) => {
            output.extend_from_slice(sixteen);
            output.truncate(output.len() - 16 + len);
        }
        None => output.extend_from_slice(&rest[..len]),
    }
}

/// Writes what did not fit the four bits of a length, as bytes to add. One under 255 is the last.
#[inline(always)]
fn write_overflow(output: &mut Vec<u8>, len: usize) {
    if let Some(overflow) = len.checked_sub(15) {
        output.extend(std::iter::repeat_n(255, overflow / 255));
        output.push((overflow % 255) as u8);
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use xxhash_rust::xxh3::xxh3_64_with_seed;

    use super::*;

    /// Runs of noise, each of a length and with a number of different bytes.
    fn noise(runs: &[(usize, u32)]) -> Vec<u8> {
        let byte = |at: usize, bits: u32| (xxh3_64_with_seed(&[], at as u64) % (1 << bits)) as u8;
        runs.iter().flat_map(|&(len, bits)| (0..len).map(move |at| byte(at + len, bits))).collect()
    }

    fn check(input: &[u8]) -> usize {
        let (packed, mut unpacked) = (compress(input), vec![0; input.len()]);
        assert_eq!(lz4_flex::block::decompress_into(&packed, &mut unpacked).unwrap(), input.len());
        assert!(unpacked == input);
        assert!(packed.ends_with(&input[input.len().saturating_sub(PLAIN_END)..]));
        packed.len()
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn another_reader_gets_the_input_back(runs in vec((0..600_usize, 0..9_u32), 0..8)) {
            check(&noise(&runs));
        }
    }

    #[test]
    fn every_short_length_works_and_a_full_block_packs_as_well_as_with_the_library() {
        for (len, bits) in (0..300).flat_map(|len| [(len, 0), (len, 1), (len, 8)]) {
            check(&noise(&[(len, bits)]));
        }
        for bits in [0, 1, 3, 8] {
            let input = noise(&[(u16::MAX.into(), bits)]);
            assert!(check(&input) * 10 <= lz4_flex::block::compress(&input).len() * 11, "{bits}");
        }
    }
}
