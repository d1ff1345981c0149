//! The one record that describes the last commit.

use hex_store::{WorldIdentity, WorldState};

/// What a commit records besides chunks and blobs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Head {
    pub(crate) identity: WorldIdentity,
    pub(crate) state: WorldState,
    /// How many chunks are stored. A checksum cannot tell that a whole row is gone, but this and
    /// `blob_digest` can.
    pub(crate) chunk_count: u64,
    /// The wrapping sum of the hashes of the blobs' names.
    pub(crate) blob_digest: u64,
}

impl Head {
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let Self { identity, state, chunk_count, blob_digest } = self;
        let numbers = [state.tick, state.decay_steps, *chunk_count, *blob_digest];
        let mut bytes = numbers.map(u64::to_le_bytes).concat();
        bytes.push(state.decay_rule.is_some().into());
        bytes.extend(state.decay_rule.unwrap_or(0).to_le_bytes());
        for text in [&identity.shape, &identity.schema].into_iter().chain(&identity.generator) {
            bytes.extend((text.len() as u32).to_le_bytes());
            bytes.extend(text.as_bytes());
        }
        bytes
    }

    pub(crate) fn from_bytes(mut bytes: &[u8]) -> Option<Self> {
        let rest = &mut bytes;
        let mut number = || take(rest).map(u64::from_le_bytes);
        let [tick, decay_steps, chunk_count, blob_digest] =
            [number()?, number()?, number()?, number()?];
        let ([has_rule], rule) = (take(rest)?, u128::from_le_bytes(take(rest)?));
        let state = WorldState { tick, decay_steps, decay_rule: (has_rule != 0).then_some(rule) };
        let (shape, schema) = (take_text(rest)?, take_text(rest)?);
        let generator = if rest.is_empty() { None } else { Some(take_text(rest)?) };
        let identity = WorldIdentity { shape, schema, generator };
        rest.is_empty().then_some(Self { identity, state, chunk_count, blob_digest })
    }
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

fn take_text(bytes: &mut &[u8]) -> Option<String> {
    let length = u32::from_le_bytes(take(bytes)?) as usize;
    str::from_utf8(bytes.split_off(..length)?).ok().map(str::to_owned)
}
