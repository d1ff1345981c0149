//! Telling formats apart.

use std::path::Path;

use anyhow::{Context, Result};

/// The extensions of other files that hold hex maps or heights, and what to do instead.
const UNSUPPORTED: [(&str, &str); 3] = [
    ("tmj", "use Tiled's .tmx"),
    ("tif tiff jpg jpeg webp bmp exr raw r16 hgt asc", "use a .png"),
    ("xlsx xls ods hexjson", "use a .csv"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Wrld,
    Hexdb,
    Rle,
    Csv,
    Png,
    Tmx,
}

impl Format {
    const ALL: [Self; 6] = [Self::Wrld, Self::Hexdb, Self::Rle, Self::Csv, Self::Png, Self::Tmx];

    pub(crate) fn of(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default();
        let found =
            Self::ALL.into_iter().find(|format| extension.eq_ignore_ascii_case(format.extension()));
        found.with_context(|| {
            let is_this = |known: &str| extension.eq_ignore_ascii_case(known);
            if let Some((_, advice)) = UNSUPPORTED.iter().find(|it| it.0.split(' ').any(is_this)) {
                let (name, extension) = (path.display(), extension.display());
                return format!("{name}: .{extension} files are not supported; {advice}");
            }
            let known = Self::ALL.map(Self::extension).join(", .");
            format!("{}: the extension must be one of .{known}", path.display())
        })
    }

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Wrld => "wrld",
            Self::Hexdb => "hexdb",
            Self::Rle => "rle",
            Self::Csv => "csv",
            Self::Png => "png",
            Self::Tmx => "tmx",
        }
    }
}

/// Puts the file's name before an error.
pub(crate) fn about<T, E: Into<anyhow::Error>>(path: &Path, result: Result<T, E>) -> Result<T> {
    result.map_err(|error| {
        let (error, name) = (error.into(), path.display().to_string());
        // A database's errors name it already.
        if error.to_string().starts_with(&format!("{name}: ")) {
            error
        } else {
            error.context(name)
        }
    })
}
