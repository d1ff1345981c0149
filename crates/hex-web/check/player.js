// One tab of the game. It acts only through the mouse, fingers and keys, and reads the page's state to aim.

import assert from 'node:assert/strict';
import { join } from 'node:path';

export const SAVE_KEY = 'hex_world.strategy';

export class Player {
  /** The orders that the clicks were meant to give, and the page's hash after each. */
  orders = [];
  hashes = [];

  /** Opens a tab. `run` has the page's `address`, the `out` folder and a list of `errors` to add to. */
  static async open(context, run) {
    const player = Object.assign(new Player(), { run, page: await context.newPage() });
    player.page.on('console', (message) => message.type() === 'error' && run.errors.push(message.text()));
    player.page.on('pageerror', (error) => run.errors.push(error.stack));
    await player.page.goto(run.address);
    await player.#loaded();
    return player;
  }

  async reload() {
    await this.page.reload();
    await this.#loaded();
  }

  async #loaded() {
    await this.page.locator('#loading').waitFor({ state: 'hidden' });
    this.parts = await this.page.evaluateHandle(() => import('./main.js'));
  }

  /** Runs `look({ play, camera, scene }, argument)` in the page. */
  read(look, argument) {
    return this.parts.evaluate(look, argument);
  }

  hash() {
    return this.read(({ play }) => play.table.hash());
  }

  view() {
    return this.read(({ play }) => play.view);
  }

  camera() {
    return this.read(({ camera: { x, y, scale } }) => ({ x, y, scale }));
  }

  selected() {
    return this.read(({ play }) => play.unit);
  }

  saved() {
    return this.page.evaluate((key) => localStorage.getItem(key), SAVE_KEY);
  }

  text(selector) {
    return this.page.locator(selector).innerText();
  }

  /** The cell of the player's first piece of a kind. */
  async find(kind) {
    const { cells, you } = await this.view();
    return cells.find((tile) => tile.side === you && tile.piece === kind).at;
  }

  /** The pixel in the middle of a cell, which must be in view and under no panel. */
  async pixelOf(at) {
    const pixel = await this.read(({ play, camera }, at) => camera.toScreen(play.chart.spotOf(at, camera.x)), at);
    const onTop = await this.page.evaluate(({ x, y }) => document.elementFromPoint(x, y)?.id, pixel);
    assert.equal(onTop, 'map', `cell ${at} cannot be clicked`);
    return [pixel.x, pixel.y];
  }

  async click(at) {
    await this.page.mouse.click(...(await this.pixelOf(at)));
  }

  async drag(from, to) {
    await this.page.mouse.move(...from);
    await this.page.mouse.down();
    await this.page.mouse.move(...to, { steps: 4 });
    await this.page.mouse.up();
  }

  /** Presses "Next unit" until the unit on a cell is selected, which brings it into view. */
  async cycleTo(at) {
    for (let presses = 0; presses === 0 || (await this.selected()).at !== at; presses++) {
      assert.ok(presses < 30, `"Next unit" never comes to cell ${at}`);
      await this.page.keyboard.press('n');
    }
    await this.rest();
  }

  /** Notes an order that has just been given. */
  async gave(order) {
    this.orders.push(JSON.stringify(order));
    this.hashes.push(await this.hash());
  }

  /** Presses the button that has the name of an order. */
  async press(name, details = {}) {
    await this.page.click(`#${name}`);
    await this.gave({ do: name, ...details });
  }

  /** Waits until nothing moves. */
  rest() {
    return this.page.waitForFunction(({ scene, camera }) => scene.isStill && !camera.isGliding, this.parts);
  }

  /** Saves a screenshot, and returns the canvas's pixels as a string. */
  async shoot(name) {
    await this.rest();
    await this.page.screenshot({ path: join(this.run.out, `${name}.png`) });
    return this.page.evaluate(() => document.getElementById('map').toDataURL());
  }
}
