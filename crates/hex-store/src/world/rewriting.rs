//! Writing a chunk from a plain page: a view's, or a draft's.

use hex_core::{ChunkKey, FieldSet, Schema, Shape};

use crate::content::{clip, count};
use crate::feed::Event;
use crate::{ChunkMut, Draft, HexWorld, PageId, Residency, StoreError};

impl<R: Residency, S: Schema> HexWorld<R, S> {
    /// Copies some fields of a chunk, which comes to exist, to the page that views write to.
    pub(super) fn open_view(
        &mut self,
        key: ChunkKey,
        fields: FieldSet,
    ) -> Result<ChunkMut<'_, R, S>, StoreError> {
        self.check_inside(key)?;
        self.close_view();
        let id = self.open_for_write(key)?;
        let (page, frame) = self.resident.get_mut(id);
        page.copy_to(self.view.page_mut(), fields);
        // Clearing the stamp sends the chunk's next write down the slow path, which closes a view
        // that was leaked.
        (frame.epoch, self.view.open) = (0, Some((id, fields)));
        Ok(ChunkMut::new(self, id))
    }

    /// Writes the open view, if there is one, back to its chunk. A view calls this when it is
    /// dropped. As one can be leaked, whatever changes, stores or ages a page calls it too.
    #[inline]
    pub(crate) fn close_view(&mut self) {
        if let Some((id, fields)) = self.view.open.take() {
            self.take_view(id, fields);
        }
    }

    fn take_view(&mut self, id: PageId, fields: FieldSet) {
        let changed = self.resident.get(id).0.differences_from(self.view.page(), fields);
        if changed.is_empty() {
            return;
        }
        let (key, shape) = (self.resident.key(id), *self.shape());
        self.note_changed(self.resident.owner(id));
        let page = self.resident.get_mut(id).0;
        page.copy_from(self.view.page(), changed);
        clip(page, key, &shape);
        let filled = page.filled(self.vector_level.level);
        self.describe(id, &filled, count(&filled), self.now());
        self.feed.record(key, Event::Changed(changed));
    }

    pub(super) fn replace_with_draft(
        &mut self,
        key: ChunkKey,
        draft: &mut Draft<S>,
    ) -> Result<(), StoreError> {
        self.check_inside(key)?;
        self.close_view();
        let (shape, was_resident) = (*self.shape(), self.find(key).map(|(id, _)| id));
        let id = match was_resident {
            Some(id) => self.make_room_to_change(id).map(|()| id)?,
            None => self.make_room(1).map(|()| self.install_blank(key))?,
        };
        was_resident.into_iter().for_each(|id| self.note_hit(id));
        self.note_changed(self.resident.owner(id));
        let lagging = if self.lag_of(id).is_some() { FieldSet::age::<S>() } else { FieldSet::NONE };
        let page = self.resident.get_mut(id).0;
        let changed = page.differences_from(draft.page(), FieldSet::ALL);
        page.copy_from(draft.page(), changed);
        clip(page, key, &shape);
        let filled = draft.filled() & shape.mask(key);
        let is_new = self.describe(id, &filled, count(&filled), self.now());
        self.feed.record(
            key,
            Event::Changed(if was_resident.is_some() && !is_new {
                changed | lagging
            } else {
                FieldSet::ALL
            }),
        );
        Ok(())
    }
}
