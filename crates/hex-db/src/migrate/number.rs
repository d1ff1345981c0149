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
        let (bits, unused) = (u64::from_le_bytes(word), 64 - 8 * bytes.len());
        match kind {
            FieldKind::F32 => Self::Float(f32::from_bits(bits as u32).into()),
            FieldKind::F64 => Self::Float(f64::from_bits(bits)),
            FieldKind::I8 | FieldKind::I16 | FieldKind::I32 | FieldKind::I64 => {
                Self::Whole(((bits << unused).cast_signed() >> unused).into())
            }
            _ => Self::Whole(bits.into()),
        }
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
