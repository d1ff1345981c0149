// Cities and units. Shapes are drawn 20 to a cell's radius, about the cell's centre.

import { Kind } from '../chart.js';
import { cityName, PLAYERS } from '../names.js';
import { CREAM, fill, INK, oval, pill, placed, stroke } from './pen.js';

const SHADOW = 'rgb(16 28 40 / 30%)';
const WOOD = '#7a4a26';

const WALLS = new Path2D('M-4 0v-5.5l4 -4l4 4v5.5z');
const SIDE_WALL = new Path2D('M4 0v-5.5h5v4.5z');
const ROOF = new Path2D('M-0.5 -10.2l5.8 -0.6l4.7 5l-6 0.8z');
const GABLE = new Path2D('M-4.7 -5l4.5 -4.8');
const DOOR = new Path2D('M-1.1 0v-2.6a1.1 1.1 0 0 1 2.2 0v2.6z');
const KEEP = new Path2D('M-4.5 0v-14l-1.2 -1.5v-4h2.6v1.8h1.8v-1.8h2.6v1.8h1.8v-1.8h2.6v4l-1.2 1.5v14z');
const KEEP_SHADE = new Path2D('M1.5 0v-17.7h1.6v-1.8h2.6v4l-1.2 1.5v14z');
const PENNANT = new Path2D('M0 -28q3 -1 5 0.6t5 1q-2 2.5 -5 2t-5 1z');
const POLE = new Path2D('M0 -18v-10');

const SHIELD = new Path2D('M0 -14q5 3 11 2.5v9q0 9.5 -11 14.5q-11 -5 -11 -14.5v-9q6 0.5 11 -2.5z');
const SHIELD_SHADE = new Path2D('M0 -14q5 3 11 2.5v9q0 9.5 -11 14.5z');
const SWORD = new Path2D('M0 -10.5l1.9 2.6v9.4h3v2h-3.8v3.2a1.6 1.6 0 1 1 -2.2 0v-3.2h-3.8v-2h3v-9.4z');
const COVER = new Path2D('M-11 1q-3.5 -8 -1.5 -13q12.5 3 25 0q2 5 -1.5 13z');
const HOOPS = new Path2D('M-4 1q-1 -6 -0.5 -11.5M4 1q1 -6 0.5 -11.5');
const CART = new Path2D('M-12 0h24l-1.5 6h-21z');
const HULL = new Path2D('M-15 1q4 3 9 3h12q6 0 10 -4.5q-2 11 -9 11.5h-14q-6 -1 -8 -10z');
const SAILS = new Path2D('M-8 -15h15q5 8 1 16h-16q3 -8 0 -16z');
const SAIL_STRIPE = new Path2D('M-2.5 -15h4q4 8 0.5 16h-4.3q3.2 -8 -0.2 -16z');
const MAST = new Path2D('M0 4v-23M-9 -15h17');
const WAKE = new Path2D('M-16 10.5q3 2.5 6 0.5t6 0.5t7 0t6 -0.5t7 -0.5');

const PAINTERS = {
  [Kind.CITY](pen, colour) {
    fill(pen, oval(0, 3, 17, 12.5), 'rgb(96 84 48 / 35%)');
    fill(pen, oval(0, 2, 16.5, 12), '#e3d0a0');
    house(pen, -11, 0, colour);
    house(pen, 8, -1, colour);
    placed(pen, { x: -1, y: 3 }, 1, () => keep(pen, colour));
    house(pen, -8.5, 10, colour);
    house(pen, 5.5, 10.5, colour);
  },
  [Kind.SETTLER](pen, colour) {
    fill(pen, oval(1, 10.5, 13, 3.5), SHADOW);
    outlined(pen, COVER, colour);
    stroke(pen, HOOPS, CREAM, 1.3);
    outlined(pen, CART, WOOD);
    for (const x of [-6.5, 6.5]) {
      fill(pen, oval(x, 7, 4.5), INK);
      fill(pen, oval(x, 7, 3.2), '#e8c88a');
      fill(pen, oval(x, 7, 1.1), INK);
    }
  },
  [Kind.SOLDIER](pen, colour) {
    fill(pen, oval(1, 11.5, 10, 3.5), SHADOW);
    outlined(pen, SHIELD, colour);
    fill(pen, SHIELD_SHADE, 'rgb(0 0 0 / 14%)');
    fill(pen, SWORD, CREAM);
  },
  [Kind.SHIP](pen, colour) {
    stroke(pen, MAST, INK, 1.4);
    outlined(pen, HULL, WOOD);
    outlined(pen, SAILS, colour);
    fill(pen, SAIL_STRIPE, CREAM);
    stroke(pen, WAKE, 'rgb(255 255 255 / 85%)', 1.6);
  },
};

export function paintPiece(pen, point, { piece, side }, size = 1) {
  placed(pen, point, size / 20, () => PAINTERS[piece](pen, PLAYERS[side].colour));
}

/** A city's name, or a unit's strength where the player knows it. A gold tag waits for orders. */
export function paintTag(pen, point, { at, piece, side, strength }, size, isWaiting) {
  if (piece !== Kind.CITY && strength === 0) return;
  placed(pen, point, size / 20, () => {
    pen.textAlign = 'center';
    if (piece === Kind.CITY) {
      const text = strength > 0 ? `${cityName(at)} · ${strength}` : cityName(at);
      pen.font = 'bold 7px system-ui, sans-serif';
      const width = pen.measureText(text).width + 9;
      stroke(pen, pill(-width / 2, 9.5, width, 10), CREAM, 1.6);
      fill(pen, pill(-width / 2, 9.5, width, 10), PLAYERS[side].colour);
      pen.fillStyle = '#fff';
      pen.fillText(text, 0, 17);
    } else {
      stroke(pen, oval(9.5, 8, 5.2), isWaiting ? INK : CREAM, 1.4);
      fill(pen, oval(9.5, 8, 5.2), isWaiting ? '#ffd45e' : INK);
      pen.font = 'bold 6.2px system-ui, sans-serif';
      pen.fillStyle = isWaiting ? INK : CREAM;
      pen.fillText(strength, 9.5, 10.2);
    }
  });
}

/** Fills a shape inside a cream rim and a dark line, so that it stands out on any ground. */
function outlined(pen, path, colour) {
  stroke(pen, path, INK, 3.6);
  stroke(pen, path, CREAM, 2.2);
  fill(pen, path, colour);
}

function house(pen, x, y, colour) {
  placed(pen, { x, y }, 0.95, () => {
    for (const part of [WALLS, SIDE_WALL, ROOF]) stroke(pen, part, '#5a4632', 0.9);
    fill(pen, WALLS, CREAM);
    fill(pen, SIDE_WALL, '#d3c2a4');
    fill(pen, ROOF, colour);
    stroke(pen, GABLE, colour, 1.2);
    fill(pen, DOOR, WOOD);
  });
}

function keep(pen, colour) {
  stroke(pen, POLE, INK, 0.8);
  stroke(pen, PENNANT, CREAM, 1);
  fill(pen, PENNANT, colour);
  stroke(pen, KEEP, '#4c4a55', 0.9);
  fill(pen, KEEP, '#e9e6df');
  fill(pen, KEEP_SHADE, '#b4b2b8');
  placed(pen, { x: -0.8, y: -9 }, 1, () => fill(pen, DOOR, INK));
}
