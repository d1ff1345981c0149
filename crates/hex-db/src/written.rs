//! The pages that were written since the last commit, which can be every page of a world.

use std::collections::BTreeMap;
use std::num::NonZeroU64;

use hex_core::ChunkKey;

/// A page's key and its [`outline`](crate::page::outline), if that is known.
type Entry = (ChunkKey, Option<NonZeroU64>);

const RUN_LEN: usize = 256;

/// A map from keys to outlines. Pages mostly come in key order, and then take 16 bytes each, which is
/// a third of what they would as entries of a `BTreeMap`.
#[derive(Debug, Default)]
pub(crate) struct Written {
    /// Sorted runs, each under the least key that it may hold.
    runs: BTreeMap<ChunkKey, Vec<Entry>>,
}

impl Written {
    /// Notes that a page was written. An outline that happens to be 0 is kept as unknown, which
    /// only leaves `verify` one check less.
    pub(crate) fn insert(&mut self, key: ChunkKey, outline: Option<u64>) {
        let entry = (key, outline.and_then(NonZeroU64::new));
        let Some((run, place)) = self.find(key) else {
            // The first run is made to start here, so that keys which descend do not get one each.
            let run = self.runs.pop_first().map(|(_, run)| run).unwrap_or_default();
            self.runs.insert(key, run);
            return self.insert(key, outline);
        };
        match place {
            Ok(index) => run[index] = entry,
            Err(index) if run.len() < RUN_LEN => run.insert(index, entry),
            Err(index) => {
                // A run is halved, unless the key comes after it.
                let rest = run.split_off(if index == RUN_LEN { index } else { RUN_LEN / 2 });
                self.runs.insert(rest.first().map_or(key, |&(first, _)| first), rest);
                self.insert(key, outline);
            }
        }
    }

    /// Takes a page out, and returns its outline if it was there.
    pub(crate) fn remove(&mut self, key: ChunkKey) -> Option<Option<u64>> {
        let (run, place) = self.find(key)?;
        Some(run.remove(place.ok()?).1.map(NonZeroU64::get))
    }

    /// The keys, in order.
    pub(crate) fn into_keys(self) -> impl Iterator<Item = ChunkKey> {
        self.runs.into_values().flatten().map(|(key, _)| key)
    }

    /// The run that a key belongs in, and where in it the key is or would be.
    fn find(&mut self, key: ChunkKey) -> Option<(&mut Vec<Entry>, Result<usize, usize>)> {
        let (_, run) = self.runs.range_mut(..=key).next_back()?;
        let place = run.binary_search_by_key(&key, |&(key, _)| key);
        Some((run, place))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_equals_a_plain_map_in_any_order() {
        for stride in [1, 2002, 617] {
            let (mut written, mut plain) = (Written::default(), BTreeMap::new());
            for turn in 1..6000 {
                let key = |turn: i32| ChunkKey::new(0, turn * stride % 2003);
                let outline = (turn % 7 > 0).then_some(turn as u64);
                written.insert(key(turn), outline);
                plain.insert(key(turn), outline);
                if turn % 5 == 0 {
                    assert_eq!(written.remove(key(turn / 3)), plain.remove(&key(turn / 3)));
                }
            }
            assert!(written.runs.len() <= 2 + 2003 / (RUN_LEN / 2));
            assert!(written.into_keys().eq(plain.into_keys()));
        }
    }
}
