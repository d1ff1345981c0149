//! What a step of the plane does.

use std::str::FromStr;

use hex_world::prelude::*;

use crate::args::numbers;

pub(super) const FIRE: u8 = 255;
pub(super) const ASH: u8 = 254;

#[derive(Clone, Debug)]
pub(crate) enum Rule {
    Wildfire,
    Decay([i32; 3]),
    Life(LifeRule),
}

impl Rule {
    pub(super) fn step<H: Shape>(&self, world: &mut SparseResidentWorld<H>) -> anyhow::Result<()> {
        match self {
            Self::Wildfire => {
                step_simulation(world, &Wildfire)?;
                wake_scenery(world)?;
            }
            Self::Decay([base, lease, window]) => tick_and_decay(world, *base, *lease, *window)?,
            Self::Life(rule) => step_life(world, rule, 1)?,
        }
        Ok(())
    }
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.to_ascii_lowercase().as_str() {
            "wildfire" => Ok(Self::Wildfire),
            text if let Some(arguments) = text.strip_prefix("decay") => {
                let arguments = numbers(arguments.trim_start_matches(':'), &[',']);
                Ok(Self::Decay(arguments.ok_or("expected three numbers, as in decay:40,10,0")?))
            }
            _ => text.parse().map(Self::Life).map_err(|error| error.to_string()),
        }
    }
}

/// Fire runs through forest, gutters on grass, and leaves ash that grows green again.
struct Wildfire;

impl Simulation for Wildfire {
    type State = Cell;

    #[inline]
    fn next(&self, cell: Cell, neighbours: &[Neighbour<Cell>], context: &Context) -> Cell {
        const FOREST: u8 = Biome::Forest.color();
        const GRASS: u8 = Biome::Grassland.color();
        let flames = neighbours.iter().filter(|other| other.state.color == FIRE).count() as u64;
        let dice = context.random(0) % 1024;
        let color = match cell.color {
            FOREST if dice < 130 * flames => FIRE,
            GRASS if dice < 30 * flames => FIRE,
            FIRE if dice < 150 => ASH,
            ASH if dice < 2 => GRASS,
            color => color,
        };
        Cell { color, ..cell }
    }
}

/// Scenery is never stepped, so the chunks that a fire nears are made to exist.
fn wake_scenery<H: Shape>(world: &mut SparseResidentWorld<H>) -> Result<(), StoreError> {
    if world.generator().is_none() {
        return Ok(());
    }
    let mut reached = Vec::new();
    for chunk in world.chunks() {
        let chunk = chunk?;
        if chunk.field_span::<ColorField>().contains(&FIRE) {
            reached.extend(world.shape().adjacent_chunks(chunk.key()));
        }
    }
    reached.into_iter().try_for_each(|key| world.ensure_chunk(key))
}
