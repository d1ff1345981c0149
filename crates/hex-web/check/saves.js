// What may happen to a save: a new game, a second tab, damage, and a browser that stores nothing.

import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { Player, SAVE_KEY } from './player.js';

export const SAVE_STEPS = {
  async 'a new game replaces the old one only when the player says so'(player) {
    const saved = await player.saved();
    await player.page.click('#show-new-game');
    await player.page.click('#keep-playing');
    assert.equal(await player.saved(), saved);
    await player.page.click('#show-new-game');
    await player.page.fill('#seed', '13');
    await player.shoot('09-new-game');
    await player.page.click('#start');
    await player.reload();
    const { seed, turn } = await player.view();
    assert.deepEqual({ seed, turn }, { seed: 13, turn: 1 });
  },

  async 'a second tab follows the first'(player) {
    const other = await Player.open(player.page.context(), player.run);
    await other.press('end-turn');
    await player.page.getByText('Turn 2').waitFor();
    assert.equal(await player.hash(), await other.hash());
    await other.page.close();
  },

  async 'a damaged save is explained, and kept until the player replaces it'(player) {
    const { page } = player;
    const whole = await player.saved();
    const cut = whole.slice(0, 400) + whole.slice(404);
    for (const damaged of ['<b>not a save</b>', '', cut]) {
      await page.evaluate(([key, text]) => localStorage.setItem(key, text), [SAVE_KEY, damaged]);
      await player.reload();
      for (const key of ['Escape', 'Escape', 'e']) await page.keyboard.press(key);
      assert.match(await player.text('#damaged'), /cannot be read/);
      assert.match(await player.text('#damage'), /^The save is damaged/);
      assert.ok(await page.isVisible('#damaged'));
      assert.equal(await player.saved(), damaged);
    }
    await player.shoot('10-damaged');
    const [download] = await Promise.all([page.waitForEvent('download'), page.click('#download')]);
    assert.equal(await readFile(await download.path(), 'utf8'), cut);
    await page.click('#replace');
    await player.reload();
    assert.equal(await player.text('#turn'), 'Turn 1');
  },

  async 'a browser that cannot save says so, and the game goes on'(player) {
    await player.page.evaluate(() => {
      Storage.prototype.setItem = () => {
        throw new DOMException('The storage is full.', 'QuotaExceededError');
      };
    });
    await player.page.click('#end-turn');
    assert.match(await player.text('#unsaved'), /not being saved.*full/);
    assert.equal(await player.text('#turn'), 'Turn 2');
  },
};
