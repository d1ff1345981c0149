//! The values that options take.

use std::str::FromStr;

use hex_world::OffsetLayout;
use hex_world::io::HeightEncoding;
use hex_world::prelude::*;

pub(crate) fn budget(text: &str) -> Result<usize, String> {
    let bytes = parse_size::parse_size(text.trim()).or(Err("write it as 4096, 64KiB or 1.5GiB"))?;
    match usize::try_from(bytes).unwrap_or(usize::MAX) {
        bytes @ Cell::PAGE_BYTE_SIZE.. => Ok(bytes),
        _ => Err(format!("it is less than one page of {} bytes", Cell::PAGE_BYTE_SIZE)),
    }
}

/// Exactly `N` values between commas, with or without brackets around them.
fn list<T: FromStr, const N: usize>(text: &str) -> Option<[T; N]> {
    let values = text.trim().trim_matches(['(', ')', '[', ']']).split(',');
    values.map(|value| value.trim().parse().ok()).collect::<Option<Vec<T>>>()?.try_into().ok()
}

pub(crate) fn position(text: &str) -> Result<Axial, &'static str> {
    let [q, r] = list(text).ok_or("write two whole numbers of 32 bits, as in -3,5")?;
    Ok(Axial::new(q, r))
}

pub(crate) fn region(text: &str) -> Result<Region, &'static str> {
    let [q0, r0, q1, r1] = list(text).ok_or("write two opposite corners, as in -3,5,60,80")?;
    Ok(Region::new((q0, r0), (q1, r1)))
}

pub(crate) fn lat_lng(text: &str) -> Result<[f64; 2], &'static str> {
    list(text).ok_or("write a latitude and a longitude in degrees, as in -33.9,151.2")
}

pub(crate) fn heights(text: &str) -> Result<[f64; 2], &'static str> {
    list(text).ok_or("write the metres of black and of white, as in -11000,9000")
}

pub(crate) fn range(text: &str) -> Result<[f64; 2], &'static str> {
    let ascends = |[low, high]: &[f64; 2]| low < high && (high - low).is_finite();
    list(text).filter(ascends).ok_or("write a lower and a higher number, as in 0,4000")
}

pub(crate) fn encoding(text: &str) -> Result<HeightEncoding, &'static str> {
    let name = text.to_ascii_lowercase().replace("gray", "grey");
    let found = HeightEncoding::ALL.into_iter().find(|encoding| name == encoding.name());
    found.ok_or("the encodings are grey, terrain-rgb and terrarium")
}

pub(crate) fn layout(text: &str) -> Result<OffsetLayout, &'static str> {
    let found =
        OffsetLayout::ALL.into_iter().find(|layout| text.eq_ignore_ascii_case(layout.name()));
    found.ok_or("the layouts are odd-r, even-r, odd-q and even-q")
}

/// Any 64 bits, written signed or unsigned.
pub(crate) fn seed(text: &str) -> Result<u64, std::num::ParseIntError> {
    text.parse().or_else(|_| text.parse().map(i64::cast_unsigned))
}
