// The browser's half of `cargo xtask web-check`: `node main.js ADDRESS OUT`.
//
// In the folder OUT it leaves screenshots, and the game that it played, for a native replay.

import assert from 'node:assert/strict';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { launch } from './browser.js';
import { DESKTOP_STEPS } from './desktop.js';
import { PHONE_STEPS } from './phone.js';
import { Player } from './player.js';
import { SAVE_STEPS } from './saves.js';

const DESKTOP = { viewport: { width: 1280, height: 800 } };
const PHONE = { viewport: { width: 390, height: 800 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true };

const [address, out] = process.argv.slice(2);
const run = { address, out, errors: [] };

async function take(steps, player) {
  for (const [name, step] of Object.entries(steps)) {
    try {
      await step(player);
      assert.deepEqual(run.errors, [], 'the console has errors');
    } catch (cause) {
      await player.page.screenshot({ path: join(out, 'failure.png') });
      throw new Error(`failed: ${name}`, { cause });
    }
    console.log(`ok: ${name}`);
  }
}

async function record(player) {
  await writeFile(join(out, 'seed.txt'), String((await player.view()).seed));
  await writeFile(join(out, 'orders.txt'), player.orders.join('\n'));
  await writeFile(join(out, 'hashes.txt'), player.hashes.join('\n'));
  await writeFile(join(out, 'page.save'), Uint8Array.fromBase64(await player.saved()));
}

await using browser = await launch();
try {
  const player = await Player.open(await browser.newContext(DESKTOP), run);
  await take(DESKTOP_STEPS, player);
  await record(player);
  await take(SAVE_STEPS, player);
  await take(PHONE_STEPS, await Player.open(await browser.newContext(PHONE), run));
} finally {
  for (const error of run.errors) console.error(`in the page's console: ${error}`);
}
