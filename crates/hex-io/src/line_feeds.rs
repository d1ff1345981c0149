//! One kind of line end for every text format, so that errors name the line an editor shows.

use std::io::{self, Read};

/// A reader that gives `\n` for each `\r\n` and each lone `\r`.
pub(crate) struct LineFeeds<T> {
    reader: T,
    previous: u8,
}

impl<T> LineFeeds<T> {
    pub(crate) fn new(reader: T) -> Self {
        Self { reader, previous: 0 }
    }
}

impl<T: Read> Read for LineFeeds<T> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        loop {
            let len = match self.reader.read(bytes) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                len => len?,
            };
            if len == 0 || self.previous != b'\r' && !bytes[..len].contains(&b'\r') {
                return Ok(len);
            }
            let mut kept = 0;
            for index in 0..len {
                let byte = bytes[index];
                bytes[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += usize::from((self.previous, byte) != (b'\r', b'\n'));
                self.previous = byte;
            }
            if kept > 0 {
                return Ok(kept);
            }
        }
    }
}
