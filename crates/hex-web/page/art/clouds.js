// The unknown, as banks of cloud that grow darker away from the known cells.

import { MAX_REMOTENESS } from '../chart.js';
import { chance, fill, oval, placed } from './pen.js';

/** Each bank lies on those before it. It starts so many steps from the known cells. */
const BANKS = [
  { from: 1, colour: '#f6f7fb', puff: [1.06, 1.24] },
  { from: 2, colour: '#e2e9f4', puff: [1.1, 1.75] },
  { from: 3, colour: '#ccd8eb', puff: [1.1, 1.7] },
  { from: 5, colour: '#b7c7e1', puff: [1.1, 2.5] },
  { from: MAX_REMOTENESS, colour: '#a5b8d8', puff: [1.1, 2.7] },
];

export const SKY = BANKS.at(-1).colour;

const WISP = new Path2D('M-10 0a2.6 2.6 0 0 1 2.5 -3.4a4 4 0 0 1 6.5 -2.6a4.2 4.2 0 0 1 7.5 2.2a2.4 2.4 0 0 1 3.5 3.8z');

export function paintClouds(pen, chart, spots) {
  BANKS.forEach(({ from, colour, puff: [least, most] }, bank) => {
    const until = BANKS[bank + 1]?.from ?? Infinity;
    const path = new Path2D();
    for (const spot of spots) {
      const steps = chart.remoteness(spot);
      if (steps < from || steps >= until) continue;
      path.addPath(oval(spot.x, spot.y, least + (most - least) * chance(spot.at, bank) ** 2));
    }
    if (bank === 0) {
      for (const y of [0.14, 0.3]) placed(pen, { x: y / 2, y }, 1, () => fill(pen, path, 'rgb(20 40 80 / 13%)'));
    }
    fill(pen, path, colour);
  });
  for (const spot of spots) {
    if (chart.remoteness(spot) >= 4 && chance(spot.at, 7) < 0.03) {
      placed(pen, spot, 0.12 + 0.14 * chance(spot.at, 8), () => fill(pen, WISP, 'rgb(255 255 255 / 30%)'));
    }
  }
}
