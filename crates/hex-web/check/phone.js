// A game with fingers, on a small screen.

import assert from 'node:assert/strict';
import { Kind } from '../page/chart.js';
import { cellAtTurns } from './desktop.js';

export const PHONE_STEPS = {
  async 'on a phone, one tap shows a route and a second takes it'(player) {
    const { page } = player;
    const tap = async (at) => page.touchscreen.tap(...(await player.pixelOf(at)));
    await player.shoot('11-phone-help');
    await page.tap('#close-help');
    await tap(await player.find(Kind.SETTLER));
    const [before, to] = [await player.hash(), await cellAtTurns(player, 1)];
    await tap(to);
    assert.match(await player.text('#card-hint'), /Tap again/);
    assert.equal(await player.hash(), before);
    await player.shoot('12-phone');
    await tap(to);
    assert.equal((await player.selected()).at, to);
    await page.tap('#end-turn');
    assert.equal(await player.text('#turn'), 'Turn 2');
  },

  async 'one finger pans, and two zoom'(player) {
    const [hash, start] = [await player.hash(), await player.camera()];
    await swipe(player, [[200, 400]], [[140, 400]]);
    assert.ok((await player.camera()).x > start.x);
    await swipe(player, [[100, 400], [300, 400]], [[130, 400], [270, 400]]);
    assert.ok(Math.abs((await player.camera()).scale / start.scale - 0.7) < 0.01);
    assert.equal(await player.hash(), hash);
  },

  async 'every button is on the screen, upright and on its side'(player) {
    for (const [width, height] of [[320, 568], [844, 390]]) {
      await player.page.setViewportSize({ width, height });
      await player.shoot(`13-phone-${width}`);
      for (const button of await player.page.locator('main button:visible').all()) {
        const box = await button.boundingBox();
        const isInside = box.x >= 0 && box.y >= 0 && box.x + box.width <= width && box.y + box.height <= height;
        assert.ok(isInside, `"${await button.innerText()}" is off a screen of ${width}x${height}`);
      }
    }
  },
};

/** Puts fingers down on some pixels, moves them to others, and lifts them. */
async function swipe(player, from, to) {
  const session = await player.page.context().newCDPSession(player.page);
  for (const [type, pixels] of [['touchStart', from], ['touchMove', to], ['touchEnd', []]]) {
    await session.send('Input.dispatchTouchEvent', { type, touchPoints: pixels.map(([x, y], id) => ({ x, y, id })) });
  }
  await player.rest();
}
