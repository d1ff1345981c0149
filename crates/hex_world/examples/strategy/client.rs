//! One player's client: its replica, a check of what it knows, and a picture of that.

use std::collections::BTreeMap;

use hex_world::Orientation;
use hex_world::fog::Visibility;
use hex_world::io::{Extent, Picture, Rgb};
use hex_world::prelude::*;

use crate::rules::*;

/// The colours of the players, by number.
const COLORS: [Rgb; 9] = [
    [0; 3],
    [235, 50, 50],
    [255, 150, 30],
    [250, 235, 60],
    [255, 255, 255],
    [240, 90, 220],
    [140, 70, 240],
    [40, 235, 225],
    [170, 255, 130],
];

pub(crate) struct Client {
    /// The server's end of the connection.
    publisher: FogPublisher<Tile>,
    replica: FogReplica<Tile>,
    world: World,
    /// Only for the check: each cell as it was last seen, and whether it is in sight.
    seen: BTreeMap<Axial, (Tile, bool)>,
}

impl Client {
    pub(crate) fn join(game: &Game, player: u16) -> Result<Self> {
        let publisher =
            FogPublisher::new(game.fog.knowledge(&game.board.world, player)?, "strategy");
        let mut world = World::with_shape(game.board.map());
        let replica = FogReplica::join(&mut world, player, &publisher.snapshot())?;
        let mut client = Self { publisher, replica, world, seen: BTreeMap::new() };
        client.check(game).map(|()| client)
    }

    /// Sends the client its delta, and returns the delta's length.
    pub(crate) fn catch_up(&mut self, game: &Game) -> Result<usize> {
        let known = game.fog.knowledge(&game.board.world, self.publisher.player())?;
        let delta = self.publisher.delta(known)?;
        self.replica.apply(&mut self.world, &delta)?;
        Ok(delta.len())
    }

    /// Works out, without the fog, what the player should know, and checks that the client's world
    /// holds that and no more. It must be called after every turn.
    pub(crate) fn check(&mut self, Game { board, .. }: &Game) -> Result {
        let (player, mut view) = (self.publisher.player(), FieldOfView::new());
        self.seen.values_mut().for_each(|(_, is_visible)| *is_visible = false);
        for eye in board
            .pieces()
            .map(Piece::eye)
            .filter(|eye| [player, ally(player)].contains(&eye.player))
        {
            field_of_view(&board.world, eye.position, eye.radius, blocks_sight, &mut view)?;
            self.seen.extend(view.iter().map(|at| (at, (board.world.get_cell(at), true))));
        }
        let is_right = self.seen.iter().all(|(&at, &(tile, is_visible))| {
            let state = if is_visible { Visibility::Visible } else { Visibility::Remembered };
            self.world.get_cell(at) == hide(player, is_visible, tile)
                && self.replica.knowledge().visibility(at) == state
        });
        if !is_right || self.world.cell_count() != self.seen.len() as u64 {
            return Err(format!("player {player} does not know exactly what it should").into());
        }
        Ok(())
    }

    /// The map as this client has it; of a large one, the part around one of the player's pieces.
    pub(crate) fn picture(&self) -> Result<Picture> {
        let (map, known) = (*self.world.shape(), self.replica.knowledge());
        let shaded = |at, color| known.visibility(at).shade(color).unwrap_or(color);
        let home = known.cells().find(|(_, tile, _)| tile.side == known.player());
        let extent: Extent = match home.filter(|_| map.width().max(map.height()) > 200) {
            Some((home, ..)) => home.ring(70).collect(),
            None => map.positions().collect(),
        };
        let mut picture = Picture::new(extent, Orientation::Pointy, 1600);
        picture.draw_world(&self.world, |at, tile| {
            let biome = match tile.ground {
                Ground::Void | Ground::Sea => Biome::Shallows,
                Ground::Plains => Biome::Grassland,
                Ground::Forest => Biome::Forest,
                Ground::Hills => Biome::Hills,
                Ground::Mountain => Biome::Mountain,
            };
            Some(shaded(at, biome.rgb()))
        })?;
        for (at, tile, _) in known.cells() {
            picture.draw_edges(
                tile.rivers.directions().filter_map(|way| map.edge(at, way)),
                shaded(at, [90, 180, 255]),
            );
        }
        for (owner, border) in self.world.survey::<OwnerField>().outlines()? {
            picture.draw_outline(&border, COLORS[usize::from(owner)]);
        }
        for (at, tile, _) in known.cells().filter(|(_, tile, _)| tile.side != 0) {
            picture.draw_dot(
                at,
                if tile.piece == Kind::City { 0.75 } else { 0.4 },
                COLORS[usize::from(tile.side)],
            );
        }
        Ok(picture)
    }
}
