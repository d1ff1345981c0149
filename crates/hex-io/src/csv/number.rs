//! Numbers, as programs and spreadsheets spell them.

use std::str::FromStr;

use super::text;

/// Reads `12`, and also `12.0`, `12,00` and `1.20e+01`. It does not read `12.000`, which may mean
/// twelve thousand, nor `1.2E+09`, whose last digits a spreadsheet may have rounded away.
#[inline]
pub(super) fn whole_number(field: &[u8]) -> Option<i128> {
    plain(field).or_else(|| spelled_out(field))
}

/// The quick way, for up to ten digits after an optional minus.
#[inline(always)]
pub(super) fn plain(field: &[u8]) -> Option<i128> {
    let (sign, digits) = field.strip_prefix(b"-").map_or((1, field), |digits| (-1, digits));
    if !(1..=10).contains(&digits.len()) {
        return None;
    }
    let value = digits.iter().try_fold(0, |value: i64, digit| {
        digit.is_ascii_digit().then(|| value * 10 + i64::from(digit - b'0'))
    });
    Some((sign * value?).into())
}

/// The slow way: moves the point by the exponent, and accepts the number if only zeros follow it.
#[inline(never)]
fn spelled_out(field: &[u8]) -> Option<i128> {
    let text = text(field).replace('\u{2212}', "-");
    let (mantissa, exponent) = match text.split_once(['e', 'E']) {
        Some((mantissa, exponent)) => (mantissa, Some(exponent.parse::<usize>().ok()?)),
        None => (&*text, None),
    };
    let (whole, fraction) = mantissa.split_once(['.', ',']).unwrap_or((mantissa, ""));
    let (moved, zeros) = fraction.split_at_checked(exponent.unwrap_or(0))?;
    let may_be_grouped = exponent.is_none() && zeros.len() == 3;
    let is_whole = !may_be_grouped && zeros.bytes().all(|digit| digit == b'0');
    [whole, moved].concat().parse().ok().filter(|_| is_whole)
}

/// Reads `0.5`, `5e-1`, `0,5`, `inf` and `NaN`. It does not read a number too large for `F`, nor
/// `1,200` unless semicolons separate the fields, which tells that a comma starts a fraction.
pub fn float<F: FromStr + Copy + Into<f64>>(field: &[u8], separator: u8) -> Option<F> {
    let text = text(field).replace('\u{2212}', "-");
    let may_be_grouped = text.split_once(',').is_some_and(|(whole, fraction)| {
        let whole = whole.trim_start_matches(['-', '+']);
        (1..=3).contains(&whole.len()) && !whole.starts_with('0') && fraction.len() == 3
    });
    let value: F = text.replace(',', ".").parse().ok()?;
    let overflows = value.into().is_infinite() && text.contains(|c: char| c.is_ascii_digit());
    (!overflows && (separator == b';' || !may_be_grouped)).then_some(value)
}

/// Appends a number in plain digits.
#[inline(always)]
pub(super) fn push_digits(number: i32, out: &mut Vec<u8>) {
    if !(0..10_000).contains(&number) {
        return out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    }
    // Most numbers have up to four digits. Copying four bytes and dropping the spare ones is quicker
    // than copying a varying number of them.
    let digits =
        u32::from_le_bytes([1000, 100, 10, 1].map(|unit| (number as u32 / unit % 10) as u8));
    let leading_zeros = (digits.trailing_zeros() / 8).min(3);
    let text = (digits | u32::from_le_bytes(*b"0000")) >> (8 * leading_zeros);
    out.extend_from_slice(&text.to_le_bytes());
    out.truncate(out.len() - leading_zeros as usize);
}
