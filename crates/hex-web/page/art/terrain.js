// Paints all that changes only with an order: sea, land, ice, rivers, borders, scenery and fog.

import { Ground, Kind } from '../chart.js';
import { PLAYERS } from '../names.js';
import { paintClouds } from './clouds.js';
import { blend, chance, fill, hexagons, placed, straight, stroke, winding } from './pen.js';
import { paintScenery } from './scenery.js';

/** For each ground: its colours, and the metres at which it has the first and the last. */
const TINTS = {
  [Ground.SEA]: { metres: [0, -4800], colours: [[62, 166, 200], [48, 142, 192], [40, 120, 180]] },
  [Ground.PLAINS]: { metres: [0, 1500], colours: [[130, 188, 88], [152, 194, 92], [178, 196, 102]] },
  [Ground.FOREST]: { metres: [0, 1500], colours: [[92, 160, 78], [112, 158, 82]] },
  [Ground.HILLS]: { metres: [1500, 2500], colours: [[158, 178, 92], [178, 172, 104]] },
  [Ground.MOUNTAIN]: { metres: [2500, 4000], colours: [[150, 150, 104], [142, 138, 124]] },
};

/** What lies over cells that are remembered, but not in sight. */
const HAZE = 'rgb(112 134 184 / 33%)';

/** How far from its cell's centre anything is painted. */
const REACH = 3;

export function groundColour({ ground, metres }, light = 1) {
  const { metres: [low, high], colours } = TINTS[ground];
  return blend(colours, (metres - low) / (high - low), light);
}

/** A text that differs whenever `paintTerrain` would paint the box differently. */
export function describeTerrain(chart, box) {
  const describe = ({ ground, metres, rivers, owner, isVisible, piece }) =>
    [ground, metres, rivers, owner, isVisible, piece === Kind.CITY].join();
  const spots = chart.spotsIn(box, REACH);
  return spots.map((spot) => (spot.tile ? describe(spot.tile) : chart.remoteness(spot))).join(' ');
}

export function paintTerrain(pen, chart, box) {
  const spots = chart.spotsIn(box, REACH);
  const known = spots.filter((spot) => spot.tile);
  const { sea = [], land = [] } = Object.groupBy(known, (spot) => (isSea(spot) ? 'sea' : 'land'));
  const coast = winding(chart.sides(land, (_, next) => isSea(next)));

  paintSea(pen, sea, coast);
  paintLand(pen, chart, land, coast);
  paintIce(pen, spots.filter((spot) => chart.isIce(spot)));
  paintRivers(pen, chart, land);
  for (const spot of known) paintScenery(pen, spot);
  paintBorders(pen, chart, known);
  fill(pen, hexagons(known.filter((spot) => !spot.tile.isVisible)), HAZE);
  paintClouds(pen, chart, spots);
}

function isSea(spot) {
  return spot.tile?.ground === Ground.SEA;
}

function paintSea(pen, sea, coast) {
  for (const spot of sea) {
    fill(pen, hexagons([spot], 1.04), groundColour(spot.tile, 0.99 + 0.02 * chance(spot.at, 0)));
  }
  stroke(pen, hexagons(sea), 'rgb(255 255 255 / 6%)', 0.035);
  for (const width of [2.3, 1.7, 1.15]) stroke(pen, coast, 'rgb(140 232 222 / 24%)', width);
  placed(pen, { x: 0, y: 0.07 }, 1, () => {
    stroke(pen, coast, 'rgb(255 255 255 / 75%)', 0.58);
    stroke(pen, coast, '#c4a468', 0.4);
  });
}

function paintLand(pen, chart, land, coast) {
  for (const spot of land) {
    // The sun is in the north-west, so a slope that rises to the south-east is bright.
    const [east, southEast, , west, northWest] = chart
      .neighbours(spot)
      .map((next) => Math.max((next.tile ?? spot.tile).metres, 0));
    const slope = Math.tanh((east + southEast - west - northWest) / 1400);
    const light = 0.98 + 0.06 * slope + 0.04 * chance(spot.at, 0);
    fill(pen, hexagons([spot], 1.02), groundColour(spot.tile, light));
  }
  const seams = straight(chart.sides(land, (_, next, way) => way < 3 && !isSea(next)));
  placed(pen, { x: 0.02, y: 0.035 }, 1, () => stroke(pen, seams, 'rgb(255 255 220 / 20%)', 0.035));
  stroke(pen, seams, 'rgb(50 80 30 / 17%)', 0.035);
  stroke(pen, coast, 'rgb(240 224 168 / 35%)', 0.56);
  stroke(pen, coast, '#f1dfa8', 0.33);
}

function paintIce(pen, ice) {
  placed(pen, { x: 0, y: 0.14 }, 1, () => fill(pen, hexagons(ice, 1.04), '#8fc4e2'));
  for (const spot of ice) {
    fill(pen, hexagons([spot], 1.03), blend([[206, 232, 246], [228, 244, 252]], chance(spot.at, 0)));
  }
  stroke(pen, hexagons(ice), '#b4d8ee', 0.04);
}

function paintRivers(pen, chart, land) {
  // Both banks mark a river, so each side is taken from one of them only.
  const isRiver = (spot, next, way) => (spot.tile.rivers >> way) & 1 && (way < 3 || !next.tile || isSea(next));
  const rivers = winding(chart.sides(land, isRiver));
  stroke(pen, rivers, 'rgb(50 110 70 / 35%)', 0.36);
  stroke(pen, rivers, '#3d9fd0', 0.23);
  stroke(pen, rivers, '#8edcf0', 0.09);
}

function paintBorders(pen, chart, known) {
  // From afar, a border keeps a width of a few pixels.
  const boldness = Math.max(1, (22 * Math.min(devicePixelRatio, 2)) / pen.getTransform().a);
  for (const [owner, realm] of Map.groupBy(known, (spot) => spot.tile.owner)) {
    if (owner === 0) continue;
    const border = straight(chart.sides(realm, (_, next) => next.tile && next.tile.owner !== owner));
    const { colour } = PLAYERS[owner];
    pen.save();
    pen.clip(hexagons(realm));
    for (const width of [0.85, 0.55]) stroke(pen, border, `${colour}20`, width);
    stroke(pen, border, colour, 0.24 * boldness);
    stroke(pen, border, 'rgb(255 255 255 / 80%)', 0.07);
    pen.restore();
  }
}
