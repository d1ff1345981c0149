// The words and buttons around the map. Everything is put in as text.

import { fill, hexagons, placed } from './art/pen.js';
import { paintPiece } from './art/pieces.js';
import { paintScenery } from './art/scenery.js';
import { groundColour } from './art/terrain.js';
import { Kind } from './chart.js';
import { cityName, counted, GROUND_NAMES, KIND_NAMES, PLAYERS } from './names.js';

const NOTICE_MS = 5000;
const MAX_NOTICES = 4;

export const byId = (id) => document.getElementById(id);

export function showPanel(play) {
  const { view, unit, waiting } = play;
  byId('turn').textContent = `Turn ${view.turn}`;
  byId('undo').disabled = !view.canUndo;
  byId('next').disabled = view.units.length === 0;
  byId('waiting').textContent = waiting.length;
  byId('waiting').hidden = waiting.length === 0;
  byId('end-turn').classList.toggle('is-due', waiting.length === 0);
  byId('settle').hidden = !play.canSettle;
  byId('halt').hidden = !unit || unit.goal === unit.at;
  showRealms(view);
  showCard(play);
}

/** For a few seconds, shows these notices in place of any others. A click on one calls its `follow`. */
export function notify(notices) {
  const shown = notices.slice(0, MAX_NOTICES).map(({ text, isBad, follow }) => {
    const notice = element(follow ? 'button' : 'p', isBad ? 'notice is-bad' : 'notice', text);
    if (follow) notice.addEventListener('click', follow);
    setTimeout(() => notice.remove(), NOTICE_MS);
    return notice;
  });
  byId('notices').replaceChildren(...shown);
}

/** What to say of an event, if anything. */
export function newsOf({ what, at, kind }) {
  const name = kind === Kind.CITY ? cityName(at) : KIND_NAMES[kind]?.toLowerCase();
  if (what === 'gained') return kind === Kind.CITY ? `${name} is yours.` : `A new ${name} is ready.`;
  if (what === 'lost') return kind === Kind.CITY ? `${name} has fallen.` : `You have lost a ${name}.`;
  if (what === 'wounded') return 'You are under attack.';
}

function element(tag, className, textContent = '') {
  return Object.assign(document.createElement(tag), { className, textContent });
}

/** Lists the players that are known, with the cities that are known of each. */
function showRealms({ cells, you, ally }) {
  const met = new Set(cells.flatMap((tile) => [tile.side, tile.owner])).add(you).add(ally);
  const rows = PLAYERS.flatMap((player, number) => {
    if (!player || !met.has(number)) return [];
    const role = { [you]: 'you', [ally]: 'ally' }[number] ?? 'foe';
    // A friend's city is always in sight, so one that is only remembered has fallen.
    const held = cells.filter((tile) => tile.side === number && (tile.isVisible || role === 'foe'));
    const cities = held.filter((tile) => tile.piece === Kind.CITY).length;
    const [row, crest] = [element('li', ''), element('span', 'crest')];
    crest.style.background = player.colour;
    row.append(crest, element('b', '', player.name), element('i', '', role));
    row.append(element('span', 'cities', counted(cities, 'city', 'cities') + (role === 'foe' ? ' found' : '')));
    return [row];
  });
  byId('realms').replaceChildren(...rows);
}

/** Describes the selected unit or, failing that, the cell that is pointed at. */
function showCard(play) {
  const { chart, unit, pointed, view, waiting } = play;
  const tile = chart.tiles.get(unit?.at ?? pointed);
  const facts = `${counted(waiting.length, 'unit')} can act`;
  const words = { title: 'Your move', facts, hint: 'Pick one with a gold tag.' };
  if (unit) {
    words.title = KIND_NAMES[tile.piece];
    words.facts = `Strength ${tile.strength} · Moves ${unit.pointsLeft} of ${unit.points}`;
    words.hint = adviceFor(play);
  } else if (tile) {
    Object.assign(words, describe(tile));
  } else if (waiting.length === 0) {
    Object.assign(words, { facts: 'Every unit has its orders', hint: 'End the turn to go on.' });
  }
  for (const [part, text] of Object.entries(words)) byId(`card-${part}`).textContent = text;
  showPortrait(tile ?? { piece: Kind.CITY, side: view.you });
}

function describe(tile) {
  const ground = GROUND_NAMES[tile.ground];
  const title = tile.piece === Kind.CITY ? cityName(tile.at) : (KIND_NAMES[tile.piece] ?? ground);
  const facts = tile.piece
    ? [PLAYERS[tile.side].name, tile.strength ? `Strength ${tile.strength}` : ground]
    : [`${Math.abs(tile.metres)} m ${tile.metres < 0 ? 'deep' : 'high'}`, PLAYERS[tile.owner]?.name ?? 'Unclaimed'];
  const cost = tile.cost ? `${counted(tile.cost, 'move')} to enter.` : 'Nobody can pass or see past.';
  const hint = tile.piece === Kind.CITY ? 'Claims land and recruits units.' : cost;
  return { title, facts: facts.join(' · '), hint: tile.isVisible ? hint : `${hint} Out of sight.` };
}

function adviceFor({ unit, pointed, route, canSettle, isSettler }) {
  const confirm = matchMedia('(hover: none)').matches && pointed !== null ? ' Tap again.' : '';
  if (unit.targets.includes(pointed)) return `Attack! That ends this unit's turn.${confirm}`;
  if (route) return (route.length === 1 ? 'Arrives this turn.' : `Arrives in ${route.length} turns.`) + confirm;
  if (pointed !== null && !unit.range.includes(pointed)) return 'It cannot go there.';
  if (unit.targets.length > 0) return 'Pick a foe in red to attack.';
  if (canSettle) return 'There is room for a city here.';
  if (unit.sites.length > 0) return 'Lead it to a little house to settle.';
  if (isSettler) return 'No room for a city is known yet.';
  return unit.pointsLeft > 0 ? 'Pick a cell, near or far.' : 'It can move again next turn.';
}

function showPortrait(tile) {
  const pen = byId('portrait').getContext('2d');
  const [{ width }, centre] = [pen.canvas, { x: 0, y: 0 }];
  pen.reset();
  placed(pen, { x: width / 2, y: width * 0.55 }, width * 0.38, () => {
    fill(pen, hexagons([centre], 1.12), tile.ground ? groundColour(tile) : '#9cc763');
    if (tile.piece) paintPiece(pen, centre, tile);
    else paintScenery(pen, { ...centre, at: tile.at, tile });
  });
}
