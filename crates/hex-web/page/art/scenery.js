// What stands on the ground: waves, grass, trees, hills and peaks. Shapes are 20 wide, with their
// foot at the origin, and are lit from the left.

import { Ground, Kind } from '../chart.js';
import { blend, chance, fill, oval, placed, stroke } from './pen.js';

const SHADOW = 'rgb(24 56 30 / 24%)';

const WAVE = new Path2D('M-10 0q2.5 -3 5 0t5 0t5 0t5 0');
const TUFT = new Path2D('M-2 0l-3 -6M0 0v-9M2 0l3 -6');
const TRUNK = new Path2D('M-1.4 0v-8h2.8v8z');
const FIR = new Path2D('M0 -30l6 11h-2.5l5 8h-2.5l4 7h-20l4 -7h-2.5l5 -8h-2.5z');
const FIR_SHADE = new Path2D('M0 -30l6 11h-2.5l5 8h-2.5l4 7h-9z');
const HILL = new Path2D('M-10 0C-7 -4 -4.5 -8.5 -0.5 -8.5S6.5 -4 10 0Q0 2 -10 0z');
const HILL_SHADE = new Path2D('M-0.5 -8.5C3.5 -8.5 6.5 -4 10 0Q6 0.9 2 1C4 -2 3 -7 -0.5 -8.5z');
const HILL_CREST = new Path2D('M-7.5 -3.2C-5.5 -6 -3.5 -8.5 -0.5 -8.5S4.5 -6.5 6.5 -4.2');
const PEAK = new Path2D('M-10 0l4 -7.5l1.5 -0.7l4.5 -8.8l3.5 6.5l1.5 1l5 9.5q-10 3 -20 0z');
const PEAK_SHADE = new Path2D('M0 -17l3.5 6.5l1.5 1l5 9.5q-4 1.3 -8.5 1.5l-2 -5.5l1.5 -3.5l-1.6 -4z');
const SNOW = new Path2D('M0 -17l3.5 6.5l1.5 1l0.9 1.7l-2.9 -0.4l-1.5 -1.2l-1.7 2.6l-1.6 -2.6l-2.7 1.2z');

/** Where the trees of a forest stand, from back to front, and the sides on which each would hide a river. */
const GROVE = [
  [0, -0.36, 0b110000],
  [-0.46, -0.06, 0b011000],
  [0.46, -0.04, 0b100001],
  [0, 0.18, 0],
  [-0.48, 0.48, 0b001000],
  [0.48, 0.5, 0b000001],
  [0, 0.72, 0],
];

const PAINTERS = {
  [Ground.SEA](pen, put, roll) {
    if (roll(1) < 0.16) put(0, 0, 0.75, 0.6, () => stroke(pen, WAVE, 'rgb(255 255 255 / 32%)', 1.2));
  },
  [Ground.PLAINS](pen, put, roll) {
    for (const [x, y] of [[-0.35, -0.2], [0.35, 0.05], [-0.1, 0.5]].slice(roll(1) * 4)) {
      put(x, y, 0.36, 0.3, () => stroke(pen, TUFT, 'rgb(70 125 50 / 45%)', 1.7));
    }
    if (roll(2) < 0.1) put(0.2, -0.1, 0.46, 0.4, () => broadleaf(pen, roll(3)));
  },
  [Ground.FOREST](pen, put, roll, { metres, rivers }) {
    GROVE.forEach(([x, y, sides], i) => {
      if (rivers & sides) return;
      const tree = roll(10 + i) < 0.1 + metres / 1400 ? fir : broadleaf;
      put(x, y, 0.45 + 0.14 * roll(20 + i), 0.16, () => tree(pen, roll(30 + i)));
    });
  },
  [Ground.HILLS](pen, put, roll) {
    const side = roll(1) < 0.5 ? -1 : 1;
    put(0.22 * side, -0.05, 1.15, 0.12, () => hill(pen, roll(2)));
    put(-0.18 * side, 0.45, 1.25, 0.12, () => hill(pen, roll(3)));
  },
  [Ground.MOUNTAIN](pen, put, roll, { metres }) {
    const side = roll(1) < 0.5 ? -1 : 1;
    put(0.08 * side, 0.38, 1.55 + 0.4 * Math.tanh((metres - 2700) / 1000), 0.14, () => peak(pen, true));
    put(-0.42 * side, 0.62, 0.85, 0.12, () => peak(pen, false));
  },
};

export function paintScenery(pen, { at, x, y, tile }) {
  if (tile.piece === Kind.CITY) return;
  let stream = 50;
  const roll = (stream) => chance(at, stream);
  // Draws a shape so wide, up to `scatter` from its place in the cell.
  const put = (across, down, width, scatter, draw) => {
    const [dx, dy] = [roll(stream++), roll(stream++)].map((part) => (part - 0.5) * scatter);
    placed(pen, { x: x + across + dx, y: y + down + dy }, width / 20, draw);
  };
  PAINTERS[tile.ground](pen, put, roll, tile);
}

function fir(pen, tone) {
  fill(pen, oval(4, 0, 10, 3.5), SHADOW);
  fill(pen, TRUNK, '#6b4a2e');
  fill(pen, FIR, blend([[44, 122, 84], [62, 140, 86]], tone));
  fill(pen, FIR_SHADE, 'rgb(10 50 50 / 32%)');
}

function broadleaf(pen, tone) {
  const leaves = [[52, 132, 66], [76, 150, 62], [112, 158, 58]];
  fill(pen, oval(4, 0, 10, 3.5), SHADOW);
  fill(pen, TRUNK, '#6b4a2e');
  fill(pen, oval(0, -14, 10), blend(leaves, tone, 0.82));
  fill(pen, oval(-1.5, -15.5, 8), blend(leaves, tone, 1.05));
  fill(pen, oval(-3.5, -18, 3.6, 3), blend(leaves, tone, 1.28));
}

function hill(pen, tone) {
  fill(pen, HILL, blend([[184, 202, 108], [210, 202, 122]], tone));
  fill(pen, HILL_SHADE, 'rgb(92 84 40 / 36%)');
  stroke(pen, HILL_CREST, 'rgb(104 96 48 / 55%)', 0.55);
}

function peak(pen, hasSnow) {
  fill(pen, oval(2.5, 0, 10, 2.6), 'rgb(40 40 50 / 20%)');
  stroke(pen, PEAK, 'rgb(62 62 80 / 55%)', 0.6);
  fill(pen, PEAK, '#bdb6b0');
  if (hasSnow) fill(pen, SNOW, '#fff');
  fill(pen, PEAK_SHADE, 'rgb(52 58 96 / 42%)');
}
