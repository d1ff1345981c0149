// What things are called, and each player's colour.

import { chance } from './art/pen.js';

/** By number; 0 is nobody. */
export const PLAYERS = [
  null,
  { name: 'Crimson', colour: '#d9363e' },
  { name: 'Amber', colour: '#f08c1c' },
  { name: 'Violet', colour: '#6a3fc8' },
  { name: 'Orchid', colour: '#cc48d0' },
  { name: 'Cobalt', colour: '#1f68e0' },
  { name: 'Teal', colour: '#0c9c98' },
  { name: 'Onyx', colour: '#3d3a46' },
  { name: 'Umber', colour: '#8f5a2b' },
];

export const GROUND_NAMES = [null, 'Sea', 'Plains', 'Forest', 'Hills', 'Mountains'];
export const KIND_NAMES = [null, 'City', 'Settler', 'Soldier', 'Ship'];

const STARTS = `Alder Ash Bram Briar Cold Dun Elm Fair Fern Glen Haw High
  Iron Kings Lark Mill Oak Raven Red Stone Thorn Wil Win Wolf`.split(/\s+/);
const ENDS = 'bury by combe dale field ford gate haven holm hurst mere stead ton wick worth'.split(' ');

/** The name of a city on a cell. */
export function cityName(at) {
  const pick = (parts, stream) => parts[Math.floor(chance(at, stream) * parts.length)];
  return pick(STARTS, 90) + pick(ENDS, 91);
}

/** Such as "1 turn" or "3 turns". */
export function counted(count, thing, things = `${thing}s`) {
  return `${count} ${count === 1 ? thing : things}`;
}
