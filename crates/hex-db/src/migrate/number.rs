//! Carrying a number from one type to another, exactly or not at all.

use hex_core::FieldKind;

/// The value of a field of any kind.
#[derive(Clone, Copy)]
pub(super) enum Number {
    Whole(i128),
    Float(f64),
}

impl Number {
    pub(super) fn read(kind: FieldKind, bytes: &[u8]) -> Self {
        let mut word = [0; 8];
        word[..bytes.len()].copy_from_slice(bytes);
        let bits = u64::from_le_bytes(word);
        kind.to_integer(bits).map_or_else(|| Self::Float(kind.to_f64(bits)), Self::Whole)
    }

    /// Writes the nearest value of `kind`, and returns whether that is this one exactly.
    pub(super) fn write(self, kind: FieldKind, bytes: &mut [u8]) -> bool {
        let (whole, float) = match self {
            Self::Whole(whole) => (whole, whole as f64),
            Self::Float(float) => (float as i128, float),
        };
        let bits = match kind {
            FieldKind::F32 => (float as f32).to_bits().into(),
            FieldKind::F64 => float.to_bits(),
            _ => whole as u64,
        };
        bytes.copy_from_slice(&bits.to_le_bytes()[..bytes.len()]);
        match (self, Self::read(kind, bytes)) {
            (Self::Whole(a), Self::Whole(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a == b || a.is_nan(),
            (Self::Whole(whole), Self::Float(float)) | (Self::Float(float), Self::Whole(whole)) => {
                float as i128 == whole && whole as f64 == float
            }
        }
    }
}

impl std::fmt::Display for Number {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Whole(whole) => whole.fmt(f),
            Self::Float(float) => float.fmt(f),
        }
    }
}
