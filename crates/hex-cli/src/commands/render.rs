//! `hexworld render`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use hex_world::io::{Extent, Picture};
use hex_world::path::{DistanceField, FieldRequest, PathStatus};
use hex_world::prelude::*;
use hex_world::{AnyShape, Orientation};

use crate::format::{Format, about};
use crate::input::{Access, Hints, Input, Unserved};
use crate::output::{check_output, is_same_file, replaced};
use crate::own_fields::OwnFields;
use crate::palette::{Palette, ROUTE_COLOR};
use crate::resources::{Resources, World};
use crate::search::{LIMIT_REACHED, Search};
use crate::{parse, progress, report, saved_planet};

/// How far around the origin a world of nothing but scenery is shown.
const SCENERY_RADIUS: u32 = 256;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    input: Input,
    /// The picture to write
    #[arg(short, long, value_name = "OUT.png")]
    out: PathBuf,
    /// The most pixels along either side
    #[arg(long, value_name = "PIXELS", default_value_t = 1600)]
    #[arg(value_parser = clap::value_parser!(u32).range(i64::from(Picture::MIN_SIDE)..=Picture::MAX_SIDE.into()))]
    size: u32,
    /// Show the cells between two corners [default: the whole world]
    #[arg(long, value_name = "Q,R,Q,R", value_parser = parse::region, allow_hyphen_values = true)]
    region: Option<Region>,
    /// How cells are coloured [default: a table's own colours, height for a heightmap, terrain if
    /// they look like it, else distinct]
    #[arg(long)]
    palette: Option<Palette>,
    /// Colour a .hexdb by this field, or by an array's element such as 'flow[2]' [default: for a
    /// program's own cells, their first field]
    #[arg(long, value_name = "FIELD")]
    show: Option<String>,
    /// Draw flat-topped hexagons [default: only for a map that has them]
    #[arg(long)]
    flat: bool,
    /// Draw a cheapest route from here to --to
    #[arg(long, value_name = "Q,R", value_parser = parse::position, allow_hyphen_values = true)]
    #[arg(requires = "to", help_heading = "Searching")]
    from: Option<Axial>,
    /// Where the route ends
    #[arg(long, value_name = "Q,R", value_parser = parse::position, allow_hyphen_values = true)]
    #[arg(requires = "from", help_heading = "Searching")]
    to: Option<Axial>,
    /// Tint cells by the cost of getting there from here; repeat it for several sources
    #[arg(long, value_name = "Q,R", value_parser = parse::position, allow_hyphen_values = true)]
    #[arg(help_heading = "Searching")]
    field: Vec<Axial>,
    /// End the field at this cost
    #[arg(long, value_name = "COST", requires = "field", help_heading = "Searching")]
    max_cost: Option<u64>,
    #[command(flatten)]
    search: Search,
}

impl Args {
    pub(crate) fn run(&self, resources: &Resources) -> Result<()> {
        let is_png = Format::of(&self.out).is_ok_and(|format| format == Format::Png);
        ensure!(is_png, "{}: a picture's extension must be .png", self.out.display());
        ensure!(!is_same_file(&self.input.file, &self.out), "the input and output are one file");
        check_output(&self.out)?;
        let [width, height] = if let Some(planet) = saved_planet::open(&self.input)? {
            let is_plain = self.region.is_none() && self.from.is_none() && self.field.is_empty();
            ensure!(is_plain, "--region, --from and --field are for planes, and this is a planet");
            ensure!(self.show.is_none(), "--show is for planes, and this is a planet");
            let map =
                about(&self.input.file, saved_planet::draw(&planet, self.size, self.palette))?;
            replaced(&self.out, map.save(&self.out))?;
            map.size()
        } else {
            let (mut world, hints, palette) = self.open(resources)?;
            let picture = about(&self.input.file, self.draw(&mut world, &hints, palette))?;
            replaced(&self.out, picture.save(&self.out))?;
            picture.size()
        };
        report::done(format_args!("{}: {width}x{height} pixels", self.out.display()));
        Ok(())
    }

    /// The world to draw, what its file says about its looks, and its palette if that is settled.
    fn open(&self, resources: &Resources) -> Result<(World, Hints, Option<Palette>)> {
        if self.show.is_none() {
            match self.input.open(resources, Access::Read) {
                Err(error) if Unserved::has_fields(&error) => {}
                opened => return opened.map(|(world, it)| (world, it, self.palette)),
            }
        }
        ensure!(self.input.format()? == Format::Hexdb, "--show is for a .hexdb; try --palette");
        let is_search = self.from.is_some() || !self.field.is_empty();
        ensure!(!is_search, "--from and --field need the built-in cells, without --show");
        let save = OwnFields::open(&self.input.file, self.region)?;
        let painted = save.paint(self.show.as_deref(), self.palette, resources);
        let (world, palette) = about(&self.input.file, painted)?;
        let layout = world.shape().rectangle().map(|map| map.layout());
        let orientation = layout.unwrap_or_default().orientation();
        Ok((world, Hints { orientation, ..Hints::default() }, Some(palette)))
    }

    fn draw(&self, world: &mut World, hints: &Hints, palette: Option<Palette>) -> Result<Picture> {
        let (route, field) = (self.route(world)?, self.field(world)?);
        let distances = || field.iter().flat_map(DistanceField::iter);
        let orientation = if self.flat { Orientation::Flat } else { hints.orientation };
        let spinner = progress::spinner("drawing");
        let overlaid = route.iter().copied().chain(distances().map(|(position, _)| position));
        let mut picture = Picture::new(self.extent(world, overlaid)?, orientation, self.size);
        if let (None, Some(colors)) = (palette, hints.legend.own_colors()) {
            let color = |cell: Cell| colors.get(usize::from(cell.color.checked_sub(1)?)).copied();
            picture.draw_world(world, |_, cell| color(cell))?;
        } else {
            let palette = palette.or(hints.legend.palette());
            let palette = palette.map_or_else(|| Palette::guess(world), Ok)?;
            picture.draw_world(world, |_, cell| palette.color(cell))?;
            spinner.suspend(|| hints.legend.tell_looks(palette));
        }
        if let Some(farthest) = distances().map(|(_, cost)| cost).max() {
            picture.draw_field(distances(), farthest);
        }
        picture.draw_route(&route, ROUTE_COLOR);
        Ok(picture)
    }

    fn extent(&self, world: &World, overlaid: impl Iterator<Item = Axial>) -> Result<Extent> {
        if let Some(region) = self.region {
            return Ok(Extent::from_iter([region.min(), region.max()]));
        }
        let mut extent = Extent::of_world(world)?;
        extent.extend(overlaid);
        if world.generator().is_some() {
            extent.extend(corners(world.shape()));
            if extent.is_empty() {
                extent.extend(Axial::ORIGIN.ring(SCENERY_RADIUS));
            }
        }
        Ok(extent)
    }

    fn route(&self, world: &mut World) -> Result<Vec<Axial>> {
        let Some((from, to)) = self.from.zip(self.to) else { return Ok(Vec::new()) };
        let route = self.search.route(world, from, to)?;
        ensure!(route.status != PathStatus::NoPath, "there is no route from {from} to {to}");
        ensure!(route.status == PathStatus::Found, LIMIT_REACHED);
        Ok(route.path)
    }

    fn field(&self, world: &mut World) -> Result<Option<DistanceField<AnyShape>>> {
        if self.field.is_empty() {
            return Ok(None);
        }
        let request = FieldRequest::new(self.field.iter().copied());
        self.search.field(world, request.max_cost(self.max_cost.unwrap_or(u64::MAX))).map(Some)
    }
}

/// The outermost cells of a shape that has an edge.
fn corners(shape: &AnyShape) -> Vec<Axial> {
    let Some(map) = shape.rectangle() else {
        return shape.bounds().into_iter().flat_map(<[Axial; 2]>::from).collect();
    };
    // Every other line is pushed along, so two at each end are needed.
    let ends = |side: u32| [0, 1, i64::from(side) - 2, i64::from(side) - 1];
    let row = |row| ends(map.width()).map(|column| map.position(column, row));
    ends(map.height()).into_iter().flat_map(row).flatten().collect()
}
