// A game with the mouse. The steps follow one another in one tab.

import assert from 'node:assert/strict';
import { Kind } from '../page/chart.js';

/** The known cell, near the selected unit, whose route takes so many turns and the most steps. */
export function cellAtTurns(player, turns) {
  return player.read(({ play: { unit, view, table, chart } }, turns) => {
    const routes = view.cells
      .filter((tile) => Math.abs(chart.spotOf(tile.at).y - chart.spotOf(unit.at).y) < 7)
      .map((tile) => JSON.parse(table.route(unit.at, tile.at)))
      .filter((route) => route?.length === turns);
    return routes.sort((a, b) => b.flat().length - a.flat().length)[0].flat().at(-1);
  }, turns);
}

export const DESKTOP_STEPS = {
  async 'a first visit shows the help, and then the homeland'(player) {
    await player.shoot('01-help');
    await player.page.click('#close-help');
    await player.rest();
    const { cells, width, height } = await player.view();
    assert.ok(cells.length < (width * height) / 2, 'most of the map is unknown');
    assert.ok(cells.some((tile) => tile.owner) && cells.some((tile) => !tile.isVisible));
    assert.ok((await coloursOnCanvas(player)) > 200, 'the map is drawn');
  },

  async 'a click selects a unit, and shows its range and its route by turns'(player) {
    const soldier = await player.find(Kind.SOLDIER);
    const plain = await player.shoot('02-start');
    await player.click(soldier);
    assert.equal(await player.text('#card-title'), 'Soldier');
    assert.ok((await player.selected()).range.length > 3);
    const withRange = await player.shoot('03-range');
    await player.page.mouse.move(...(await player.pixelOf(await cellAtTurns(player, 3))));
    const withRoute = await player.shoot('04-route');
    assert.equal(await player.text('#card-hint'), 'Arrives in 3 turns.');
    assert.equal(new Set([plain, withRange, withRoute]).size, 3);
  },

  async 'a click moves the unit, and undo takes that back'(player) {
    const [before, { at: unit }, to] = [await player.hash(), await player.selected(), await cellAtTurns(player, 1)];
    await player.click(to);
    await player.gave({ do: 'move', unit, to });
    assert.equal((await player.selected()).at, to);
    assert.notEqual(await player.hash(), before);
    await player.press('undo');
    assert.equal(await player.hash(), before);
    assert.equal((await player.selected()).at, unit);
    assert.ok(await player.page.isDisabled('#undo'));
  },

  async 'a drag pans and the wheel zooms, and neither gives an order'(player) {
    await player.click(await player.find(Kind.SHIP));
    const [hash, start] = [await player.hash(), await player.camera()];
    await player.drag([700, 400], [640, 370]);
    const panned = await player.camera();
    assert.ok(Math.abs(panned.x - start.x - 60 / start.scale) < 0.01 && panned.y > start.y);
    await player.page.mouse.wheel(0, -200);
    await player.page.waitForFunction(([{ camera }, scale]) => camera.scale > scale, [player.parts, start.scale]);
    await player.shoot('05-near');
    await player.page.click('#zoom-out');
    await player.page.click('#zoom-out');
    assert.ok((await player.camera()).scale < start.scale);
    assert.equal(await player.hash(), hash);
  },

  async 'units march on as turns end, and a settler founds a city'(player) {
    const [ship, harbour] = [await player.find(Kind.SHIP), await cellAtTurns(player, 2)];
    await player.click(harbour);
    await player.gave({ do: 'move', unit: ship, to: harbour });

    const settler = await player.find(Kind.SETTLER);
    await player.cycleTo(settler);
    const route = await player.read(({ play: { unit, table } }) => {
      const routes = unit.sites.map((site) => JSON.parse(table.route(unit.at, site)));
      return routes.filter((route) => route?.length > 1).sort((a, b) => a.length - b.length)[0];
    });
    const site = route.flat().at(-1);
    await player.click(site);
    await player.gave({ do: 'move', unit: settler, to: site });
    for (let turn = 1; turn < route.length; turn++) await player.press('end-turn');
    assert.equal(await player.text('#turn'), `Turn ${route.length}`);
    assert.equal((await player.selected()).at, site);
    await player.press('settle', { unit: site });
    assert.match(await player.text('#realms li:first-child'), /2 cities/);
    await player.shoot('06-city');
  },

  async 'the others move at the end of a turn, which can be undone too'(player) {
    const before = await player.view();
    await player.press('end-turn');
    const allied = ({ cells, ally }) => cells.filter((tile) => tile.side === ally).map((tile) => tile.at);
    assert.notDeepEqual(allied(await player.view()), allied(before));
    await player.press('undo');
    assert.deepEqual(await player.view(), before);
  },

  async 'the game survives a reload'(player) {
    const [hash, view] = [await player.hash(), await player.view()];
    await player.reload();
    assert.deepEqual([await player.hash(), await player.view()], [hash, { ...view, canUndo: false }]);
    await player.page.click('#show-help');
    assert.match(await player.text('#fingerprint'), new RegExp(hash));
    await player.page.keyboard.press('Escape');
  },

  async 'a foe comes, and is attacked'(player) {
    let fighter;
    while (!(fighter = (await player.view()).units.find((unit) => unit.canAttack))) {
      assert.ok((await player.view()).turn < 80, 'no foe has come');
      await player.page.keyboard.press('e');
      await player.gave({ do: 'end-turn' });
    }
    await player.cycleTo(fighter.at);
    await player.shoot('07-war');
    const [before, [foe]] = [await player.hash(), (await player.selected()).targets];
    await player.click(foe);
    await player.gave({ do: 'attack', unit: fighter.at, foe });
    assert.notEqual(await player.hash(), before);
    for (let presses = 0; presses < 3; presses++) await player.page.click('#zoom-out');
    await player.shoot('08-far');
  },
};

function coloursOnCanvas({ page }) {
  return page.evaluate(() => {
    const map = document.getElementById('map');
    const { data } = map.getContext('2d').getImageData(0, 0, map.width, map.height);
    return new Set(new Uint32Array(data.buffer)).size;
  });
}
