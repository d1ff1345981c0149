// What is drawn over the map for the selected unit: its range, its targets, city sites and its route.

import { CREAM, fill, hexagons, INK, oval, placed, stroke } from './pen.js';

const GOLD = '#ffd45e';
const SITE = new Path2D('M-4 4v-4.5h-1.7l5.7 -5l5.7 5h-1.7v4.5z');

/** The marks that lie on the ground, under the pieces. */
export function paintChoices(pen, { unit, pointed }, spots) {
  const among = (cells) => {
    const set = new Set(cells);
    return spots.filter((spot) => set.has(spot.at));
  };
  if (unit) {
    const range = hexagons(among(unit.range), 0.8);
    fill(pen, range, 'rgb(255 250 205 / 22%)');
    stroke(pen, range, 'rgb(20 50 70 / 22%)', 0.12);
    stroke(pen, range, 'rgb(255 255 240 / 92%)', 0.06);
    for (const spot of among(unit.sites)) paintSite(pen, spot);
    ring(pen, among(unit.targets), '#ff4438');
    ring(pen, among([unit.at]), GOLD);
  }
  stroke(pen, hexagons(among([pointed]), 0.9), '#fff', 0.11);
}

/** The route: gold for this turn and white for later ones, with a number where each turn ends. */
export function paintRoute(pen, { chart, route, unit }, x) {
  const legs = route.map((cells) => {
    const leg = chart.spotsAlong(cells, x);
    x = leg.at(-1).x;
    return leg;
  });
  legs.forEach((leg, turn) => {
    const line = new Path2D();
    for (const spot of leg) line.lineTo(spot.x, spot.y);
    pen.setLineDash(turn === 0 ? [] : [0.01, 0.34]);
    stroke(pen, line, INK, turn === 0 ? 0.22 : 0.24);
    stroke(pen, line, turn === 0 ? GOLD : CREAM, turn === 0 ? 0.13 : 0.16);
  });
  pen.setLineDash([]);
  legs.forEach((leg, turn) => {
    if (leg.at(-1).at === unit.at) return;
    placed(pen, leg.at(-1), (turn === legs.length - 1 ? 1.2 : 1) / 20, () => {
      fill(pen, oval(0, 0, 8), INK);
      fill(pen, oval(0, 0, 6.9), turn === 0 ? GOLD : CREAM);
      pen.font = 'bold 8.5px system-ui, sans-serif';
      pen.textAlign = 'center';
      pen.fillStyle = INK;
      pen.fillText(turn + 1, 0, 3);
    });
  });
}

/** A wound's number, which rises and fades as `age` goes from 0 to 1. */
export function paintWound(pen, { x, y }, text, age) {
  placed(pen, { x, y: y - 0.3 - age }, 1 / 20, () => {
    pen.globalAlpha = Math.min(3 * (1 - age), 1);
    pen.font = 'bold 15px system-ui, sans-serif';
    pen.textAlign = 'center';
    pen.lineWidth = 3.5;
    pen.strokeStyle = CREAM;
    pen.strokeText(text, 0, 0);
    pen.fillStyle = '#c4161c';
    pen.fillText(text, 0, 0);
  });
}

function ring(pen, spots, colour) {
  fill(pen, hexagons(spots, 0.92), `${colour}70`);
  stroke(pen, hexagons(spots, 0.92), colour, 0.13);
}

function paintSite(pen, spot) {
  placed(pen, spot, 0.04, () => {
    stroke(pen, SITE, 'rgb(34 40 58 / 55%)', 2);
    fill(pen, SITE, CREAM);
  });
}
