//! The envelope of a message: a stream of bytes cut into compressed, checksummed blocks.
//!
//! Each checksum is seeded with the one before, so blocks cannot be dropped or swapped, and the
//! last names the whole message. A reader holds one block, and hands out no byte that is unchecked.

use std::io::{self, Read, Write};

use hex_core::FieldValue;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::ReplicaError::{self, Damaged};

/// The newest version of the format. A message is written in the oldest version that has its kind.
pub(super) const VERSION: u8 = 3;

fn preamble(version: u8) -> [u8; 5] {
    [b'H', b'X', b'R', b'P', version]
}

/// The length of every block's content but the last, which is shorter.
const BLOCK_BYTES: usize = u16::MAX as usize;

fn checksum(previous: u64, lengths: &[u8], payload: &[u8]) -> u64 {
    let mut hasher = Xxh3::with_seed(previous);
    hasher.update(lengths);
    hasher.update(payload);
    hasher.digest()
}

/// Writes the content of a message.
#[expect(missing_debug_implementations, reason = "it is not for users")]
pub struct BlockWriter<'w> {
    output: &'w mut dyn Write,
    content: Vec<u8>,
    checksum: u64,
}

impl<'w> BlockWriter<'w> {
    pub(super) fn new(output: &'w mut dyn Write, version: u8) -> io::Result<Self> {
        output.write_all(&preamble(version))?;
        Ok(Self { output, content: Vec::new(), checksum: xxh3_64(&preamble(version)) })
    }

    pub(super) fn bytes(&mut self, bytes: &[u8]) {
        self.content.extend_from_slice(bytes);
    }

    /// Writes values of a field, little-endian.
    #[inline]
    pub(super) fn values<V: FieldValue>(&mut self, values: &[V]) {
        let (start, size) = (self.content.len(), V::KIND.byte_size());
        self.content.resize(start + values.len() * size, 0);
        for (value, bytes) in values.iter().zip(self.content[start..].chunks_exact_mut(size)) {
            bytes.copy_from_slice(&value.to_bits().to_le_bytes()[..size]);
        }
    }

    pub(super) fn word(&mut self, word: u64) {
        self.bytes(&word.to_le_bytes());
    }

    /// Writes a number as unsigned LEB128: seven bits to a byte, from the lowest.
    #[inline]
    pub fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.content.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.content.push(number as u8);
    }

    /// Writes a signed number, with its sign in the lowest bit.
    pub fn step(&mut self, step: i32) {
        self.number((step << 1 ^ step >> 31).cast_unsigned().into());
    }

    /// Writes the length of `bytes`, and then the bytes.
    pub(super) fn counted(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.number(bytes.len() as u64);
        bytes.chunks(BLOCK_BYTES).try_for_each(|part| {
            self.bytes(part);
            self.drain()
        })
    }

    /// Writes out the blocks that are full.
    pub fn drain(&mut self) -> io::Result<()> {
        while self.content.len() >= BLOCK_BYTES {
            self.write_block(BLOCK_BYTES)?;
        }
        Ok(())
    }

    /// Ends the message, and returns its checksum.
    pub fn finish(mut self) -> io::Result<u64> {
        self.drain()?;
        self.write_block(self.content.len())?;
        self.output.flush().map(|()| self.checksum)
    }

    fn write_block(&mut self, length: usize) -> io::Result<()> {
        let content = &self.content[..length];
        let compressed = super::lz4::compress(content);
        let payload = if compressed.len() < length { &compressed } else { content };
        let lengths = [length, payload.len()].map(|length| (length as u16).to_le_bytes());
        self.checksum = checksum(self.checksum, lengths.as_flattened(), payload);
        for part in [lengths.as_flattened(), payload, &self.checksum.to_le_bytes()] {
            self.output.write_all(part)?;
        }
        self.content.drain(..length);
        Ok(())
    }
}

/// Reads the content of a message.
#[expect(missing_debug_implementations, reason = "it is not for users")]
pub struct BlockReader<'r> {
    input: &'r mut dyn Read,
    content: Vec<u8>,
    used: usize,
    checksum: u64,
}

impl<'r> BlockReader<'r> {
    const ENDS_EARLY: ReplicaError = Damaged("it ends early");

    /// Checks the start of a message.
    pub fn new(input: &'r mut dyn Read) -> Result<Self, ReplicaError> {
        let mut start = Vec::new();
        input.take(preamble(VERSION).len() as u64).read_to_end(&mut start)?;
        match start[..] {
            [b'H', b'X', b'R', b'P', 1..=VERSION] => {}
            [b'H', b'X', b'R', b'P', version] if version > VERSION => {
                return Err(ReplicaError::NewerFormat { version });
            }
            _ => return Err(ReplicaError::NotAMessage),
        }
        let mut reader = Self { input, content: Vec::new(), used: 0, checksum: xxh3_64(&start) };
        reader.read_block().map(|()| reader)
    }

    pub(super) fn bytes(&mut self, mut bytes: &mut [u8]) -> Result<(), ReplicaError> {
        loop {
            let length = bytes.len().min(self.content.len() - self.used);
            let (now, later) = bytes.split_at_mut(length);
            now.copy_from_slice(&self.content[self.used..][..length]);
            self.used += length;
            if later.is_empty() {
                return Ok(());
            } else if self.content.len() < BLOCK_BYTES {
                return Err(Self::ENDS_EARLY);
            }
            self.read_block()?;
            bytes = later;
        }
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Result<[u8; N], ReplicaError> {
        if let Some(&bytes) = self.content[self.used..].first_chunk() {
            self.used += N;
            return Ok(bytes);
        }
        let mut bytes = [0; N];
        self.bytes(&mut bytes).map(|()| bytes)
    }

    pub(super) fn word(&mut self) -> Result<u64, ReplicaError> {
        self.array().map(u64::from_le_bytes)
    }

    /// Reads what [`BlockWriter::number`] wrote.
    pub fn number(&mut self) -> Result<u64, ReplicaError> {
        let mut number = 0u128;
        for shift in (0..u64::BITS).step_by(7) {
            let [byte] = self.array()?;
            number |= u128::from(byte & 0x7F) << shift;
            if let (..0x80, Ok(number)) = (byte, u64::try_from(number)) {
                return Ok(number);
            }
        }
        Err(Damaged("a number is too large"))
    }

    /// Reads a number that must fit the type `T`.
    pub fn narrow<T: TryFrom<u64>>(&mut self) -> Result<T, ReplicaError> {
        self.number()?.try_into().or(Err(Damaged("a number is too large")))
    }

    /// Reads what [`BlockWriter::step`] wrote.
    pub fn step(&mut self) -> Result<i32, ReplicaError> {
        let step: u32 = self.narrow()?;
        Ok((step >> 1).cast_signed() ^ -(step & 1).cast_signed())
    }

    /// Reads a length, and then that many bytes. Memory is taken only as bytes arrive, so a false
    /// length costs nothing.
    pub(super) fn counted(&mut self) -> Result<Vec<u8>, ReplicaError> {
        let (length, mut bytes) = (self.number()?, Vec::new());
        if length > hex_store::MAX_BLOB_BYTE_SIZE as u64 {
            return Err(Damaged("a text or a blob is too long"));
        }
        while bytes.len() < length as usize {
            let start = bytes.len();
            bytes.resize((length as usize).min(start + BLOCK_BYTES), 0);
            self.bytes(&mut bytes[start..])?;
        }
        Ok(bytes)
    }

    pub(super) fn text(&mut self) -> Result<String, ReplicaError> {
        String::from_utf8(self.counted()?).or(Err(Damaged("a text is not UTF-8")))
    }

    /// Checks that nothing is left, and returns the checksum of the whole message.
    pub fn finish(mut self) -> Result<u64, ReplicaError> {
        if self.used == BLOCK_BYTES {
            self.read_block()?;
        }
        if self.used < self.content.len() || self.input.take(1).read_to_end(&mut Vec::new())? > 0 {
            return Err(Damaged("it goes on past its end"));
        }
        Ok(self.checksum)
    }

    fn read_block(&mut self) -> Result<(), ReplicaError> {
        let mut lengths = [[0; 2]; 2];
        self.read_input(lengths.as_flattened_mut())?;
        let [length, stored] = lengths.map(|length| usize::from(u16::from_le_bytes(length)));
        let (mut payload, mut expected) = (vec![0; stored], [0; 8]);
        self.read_input(&mut payload)?;
        self.read_input(&mut expected)?;
        self.checksum = checksum(self.checksum, lengths.as_flattened(), &payload);
        if self.checksum != u64::from_le_bytes(expected) {
            return Err(Damaged("a checksum does not match"));
        }
        self.used = 0;
        if stored == length {
            self.content = payload;
            return Ok(());
        }
        self.content.resize(length, 0);
        let unpacked = lz4_flex::block::decompress_into(&payload, &mut self.content);
        if unpacked.ok() == Some(length) { Ok(()) } else { Err(Damaged("a block is malformed")) }
    }

    fn read_input(&mut self, bytes: &mut [u8]) -> Result<(), ReplicaError> {
        self.input.read_exact(bytes).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::ENDS_EARLY,
            _ => error.into(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn content_of_any_length_around_a_block_comes_back() -> Result<(), ReplicaError> {
        for length in [0, 1, BLOCK_BYTES - 1, BLOCK_BYTES, BLOCK_BYTES + 1, 2 * BLOCK_BYTES] {
            let (content, mut message) = (vec![7; length], Vec::new());
            let mut writer = BlockWriter::new(&mut message, 1)?;
            writer.bytes(&content);
            writer.finish()?;
            let (mut input, mut read) = (&message[..], vec![0; length]);
            let mut reader = BlockReader::new(&mut input)?;
            reader.bytes(&mut read)?;
            reader.finish()?;
            assert!(read == content);
        }
        Ok(())
    }
}
