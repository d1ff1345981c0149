//! One update of a fog.
//!
//! It finds the eyes that must look again, and from their views the chunks in which some player's
//! sight or cells may have changed. It works on a copy of the state, which goes into the world only
//! at the end, so an update that fails has changed nothing.

use std::collections::BTreeSet;
use std::sync::Arc;

use hex_core::{Bitboard, CHUNK_SIDE, ChunkKey, FieldSet, Region, Schema, Shape, hex_idx_32};
use hex_path::FieldOfView;
use hex_store::engine::{Engine, SharedPage, prefetch};
use hex_store::{ChangeCursor, Changes, HexWorld, Residency};

use crate::chart::{Marks, Memory, resident};
use crate::fog::Look;
use crate::state::{Shares, State, audience, sector_of};
use crate::views::{Reached, Views};
use crate::{Eye, FogError, saved};

/// What a fog was told since its last update. Of two orders for one eye or pair, the later holds.
#[derive(Clone, Default)]
pub(crate) struct Orders {
    pub(crate) eyes: Vec<(u64, Option<Eye>)>,
    /// Whether the eyes that `eyes` does not name are to be removed.
    pub(crate) names_all_eyes: bool,
    pub(crate) shares: Vec<((u16, u16), bool)>,
    pub(crate) glances: Vec<Eye>,
    pub(crate) reveals: Vec<(u16, Region)>,
}

/// The views that an update leaves for the next. They are valid only while the world's fog is still
/// this very `state`, which a restore or a load ends.
pub(crate) struct Cache<S: Schema> {
    state: Arc<State<S>>,
    cursor: ChangeCursor,
    views: Views,
}

/// An update under way.
pub(crate) struct Update<'a, R: Residency, S: Schema> {
    world: &'a mut HexWorld<R, S>,
    look: &'a Look<R, S>,
    /// The fields that `look` reads.
    reads: FieldSet,
    view: FieldOfView<R::Shape>,
    state: State<S>,
    views: Views,
    /// The eyes that must look again, or are gone.
    stale: Vec<u64>,
    /// The chunks in which the cells, or what an eye sees of them, may have changed. Each comes
    /// with the owner of that eye.
    touched: Vec<Reached>,
    /// The sectors in which a map has changed.
    sectors: BTreeSet<ChunkKey>,
}

impl<'a, R: Residency, S: Schema> Update<'a, R, S> {
    pub(crate) fn run(
        world: &'a mut HexWorld<R, S>,
        old: Arc<State<S>>,
        cache: Option<Cache<S>>,
        (look, reads): (&'a Look<R, S>, FieldSet),
        orders: &Orders,
    ) -> Result<Cache<S>, FogError> {
        let cache = cache.filter(|cache| Arc::ptr_eq(&cache.state, &old));
        let kept = cache.and_then(|mut it| Some((world.changes(&mut it.cursor).ok()?, it.views)));
        let (changes, views) = kept.unzip();
        let mut update = Self {
            world,
            look,
            reads,
            view: FieldOfView::new(),
            state: State::clone(&old),
            views: views.unwrap_or_default(),
            stale: Vec::new(),
            touched: Vec::new(),
            sectors: BTreeSet::new(),
        };
        match changes {
            Some(changes) => update.note_changes(&changes),
            None => update.start_afresh(),
        }
        update.order_eyes(orders);
        update.order_shares(orders);
        update.look_again()?;
        update.show_touched(&old.shares)?;
        update.show_once(orders)?;

        let Self { world, state, views, sectors, .. } = update;
        let is_same =
            sectors.is_empty() && Arc::ptr_eq(&state.eyes, &old.eyes) && state.shares == old.shares;
        let state = if is_same { old } else { saved::keep(world, state, &sectors) };
        Ok(Cache { state, cursor: world.change_cursor(), views })
    }

    /// With no views kept, every eye looks again, and all that it may have seen is checked.
    fn start_afresh(&mut self) {
        for &(id, eye) in self.state.eyes.iter() {
            let reach = self.world.shape().chunk_keys(Region::around(eye.position, eye.radius));
            self.touched.extend(reach.map(|key| (key, eye.player)));
            self.stale.push(id);
        }
    }

    fn note_changes(&mut self, changes: &Changes) {
        for &key in &changes.changed {
            self.touched.extend(self.views.watchers(key).iter().map(|&(_, player)| (key, player)));
        }
        for key in changes.touching(self.reads) {
            self.stale.extend(self.views.watchers(key).iter().map(|&(id, _)| id));
        }
        // Ageing changes every filled cell at once, so the feed names no chunks for it.
        for &(id, _) in self.state.eyes.iter().take_while(|_| changes.aged) {
            self.touched.extend(self.views.reached(id));
            self.stale.extend(self.reads.has_age::<S>().then_some(id));
        }
    }

    fn order_eyes(&mut self, orders: &Orders) {
        let unnamed = self.state.eyes.iter().take_while(|_| orders.names_all_eyes);
        let mut edits: Vec<_> = unnamed.map(|&(id, _)| (id, None)).collect();
        edits.extend(&orders.eyes);
        edits.sort_by_key(|&(id, _)| id);
        let latest = edits.chunk_by(|a, b| a.0 == b.0).filter_map(|orders| orders.last().copied());
        let edits: Vec<_> = latest.filter(|&(id, eye)| self.state.eye(id) != eye).collect();
        if !edits.is_empty() {
            self.state.edit_eyes(&edits);
            self.stale.extend(edits.iter().map(|&(id, _)| id));
        }
    }

    fn order_shares(&mut self, orders: &Orders) {
        for &(pair @ (from, to), is_shared) in &orders.shares {
            if from == to || self.state.shares.contains(&pair) == is_shared {
                continue;
            }
            let shares = Arc::make_mut(&mut self.state.shares);
            _ = if is_shared { shares.insert(pair) } else { shares.remove(&pair) };
            let givers = self.state.eyes.iter().filter(|(_, eye)| eye.player == from);
            self.touched.extend(givers.flat_map(|&(id, _)| self.views.reached(id)));
        }
    }

    fn look_again(&mut self) -> Result<(), FogError> {
        self.stale.sort();
        self.stale.dedup();
        let eyes: Vec<_> = self.stale.iter().map(|&id| (id, self.state.eye(id))).collect();
        for (index, &(id, eye)) in eyes.iter().enumerate() {
            if let Some(&(next, Some(eye))) = eyes.get(index + 1) {
                self.views.prefetch(next);
                self.prefetch_near(eye);
            }
            eye.map(|eye| (self.look)(self.world, eye, &mut self.view)).transpose()?;
            self.views.set(id, eye.map(|eye| (eye.player, &self.view)), &mut self.touched);
        }
        Ok(())
    }

    /// Starts to fetch the rows of cells nearest to an eye into the cache.
    fn prefetch_near(&self, eye: Eye) {
        let near = Region::around(eye.position, eye.radius.min(12));
        for key in near.chunk_keys() {
            let Some((page, part)) = resident(self.world, key).zip(near.intersection(key.region()))
            else {
                continue;
            };
            for row in (hex_idx_32(part.min().q)..=hex_idx_32(part.max().q)).step_by(2) {
                page.prefetch_slots::<{ 2 * CHUNK_SIDE }>(self.reads, row * CHUNK_SIDE);
            }
        }
    }

    /// Brings each touched chunk up to date in the map of the eye's owner, and of every player that
    /// the owner shares with now or did before this update.
    fn show_touched(&mut self, old_shares: &Shares) -> Result<(), FogError> {
        let mut shown = Vec::with_capacity(self.touched.len());
        for &(key, owner) in &self.touched {
            let players =
                audience(&self.state.shares, owner).chain(audience(old_shares, owner).skip(1));
            shown.extend(players.map(|player| (key, player)));
        }
        shown.sort_unstable();
        shown.dedup();
        // In batches, whose look-ups come first so that their cache misses overlap.
        for batch in shown.chunks(16) {
            for &(key, player) in batch {
                self.views
                    .watchers(key)
                    .iter()
                    .take(2)
                    .for_each(|&(id, _)| self.views.prefetch(id));
                self.state
                    .charts
                    .get(&player)
                    .into_iter()
                    .for_each(|chart| prefetch(chart.marks(key)));
            }
            for &(key, player) in batch {
                let visible = self.views.visible(key, player, &self.state.shares);
                self.show(key, player, &visible, Some(&visible))?;
            }
        }
        Ok(())
    }

    /// Shows the cells of glances and of revealed regions.
    fn show_once(&mut self, orders: &Orders) -> Result<(), FogError> {
        let (shape, shares, mut chunks) =
            (*self.world.shape(), self.state.shares.clone(), Vec::new());
        for &eye in &orders.glances {
            (self.look)(self.world, eye, &mut self.view)?;
            self.view.by_chunk(&mut chunks);
            for player in audience(&shares, eye.player) {
                chunks.iter().try_for_each(|(key, cells)| self.show(*key, player, cells, None))?;
            }
        }
        for &(player, region) in &orders.reveals {
            for key in shape.chunk_keys(region) {
                self.show(key, player, &shape.region_mask(region, key), None)?;
            }
        }
        Ok(())
    }

    /// Has a player learn the cells `seen` as they are now, and sets which cells are `visible`.
    fn show(
        &mut self,
        key: ChunkKey,
        player: u16,
        seen: &Bitboard,
        visible: Option<&Bitboard>,
    ) -> Result<(), FogError> {
        let old = self.state.charts.get(&player).and_then(|chart| chart.get(key));
        let before = old.map_or(&Marks::UNKNOWN, Memory::marks);
        let marks =
            Marks { known: before.known | *seen, visible: *visible.unwrap_or(&before.visible) };
        let learn = |now: &SharedPage<S>| match old {
            Some(old) => old.page.blend(&(before.known & !*seen), now, seen),
            None => now.clone(),
        };
        let page = match (old, resident(self.world, key)) {
            (None, _) if seen.is_empty() => return Ok(()),
            (Some(old), _) if seen.is_empty() => old.page.clone(),
            (_, Some(now)) if !R::EVICTS => learn(now),
            // A page that was read from disk, generated or aged is a new copy. Where another player
            // remembers the same cells, share that player's planes in place of keeping the copy.
            _ => {
                let others = self.state.charts.values().filter_map(|chart| chart.get(key));
                others.rfold(learn(&self.world.read_page(key)?), |page, other| {
                    page.blend(&marks.known, &other.page, &Bitboard::EMPTY)
                })
            }
        };
        if old.is_none_or(|old| marks != *before || !page.shares(&old.page)) {
            self.state.charts.entry(player).or_default().set(key, Some(Memory::new(page, &marks)));
            self.sectors.insert(sector_of(key));
        }
        Ok(())
    }
}
