//! Writing the leaves as GeoJSON or CSV.
