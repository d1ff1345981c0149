// Starts the game, and connects its parts. The exports are for `cargo xtask web-check` to look at.

import { showMinimap } from './art/minimap.js';
import { Scene } from './art/scene.js';
import { Camera } from './camera.js';
import { Kind } from './chart.js';
import { keepGames } from './games.js';
import { watchGestures } from './gestures.js';
import loadRules from './hex_web.js';
import { byId, newsOf, notify, showPanel } from './panel.js';
import { Play } from './play.js';

export const play = new Play();
export const camera = new Camera(byId('map'));
export const scene = new Scene(byId('map'), play, camera);

/** What each button does, by its id. */
const BUTTONS = {
  'end-turn': () => play.endTurn(),
  undo: () => play.undo(),
  settle: () => play.settle(),
  halt: () => play.halt(),
  next: showNextUnit,
  'zoom-in': () => camera.zoom(1.35),
  'zoom-out': () => camera.zoom(1 / 1.35),
  'show-help': showHelp,
  'show-new-game': () => byId('new-game').showModal(),
  'play-again': () => byId('new-game').showModal(),
};

const KEYS = {
  e: BUTTONS['end-turn'],
  z: BUTTONS.undo,
  f: BUTTONS.settle,
  n: BUTTONS.next,
  '+': BUTTONS['zoom-in'],
  '=': BUTTONS['zoom-in'],
  '-': BUTTONS['zoom-out'],
  escape: () => play.select(null),
  arrowleft: () => camera.pan(60, 0),
  arrowright: () => camera.pan(-60, 0),
  arrowup: () => camera.pan(0, 60),
  arrowdown: () => camera.pan(0, -60),
};

function lookAt(at) {
  camera.bringIntoView(play.chart.spotOf(at, camera.x));
}

function showNextUnit() {
  play.selectNext();
  if (play.unit) lookAt(play.unit.at);
}

function showHelp() {
  byId('fingerprint').textContent = `Map ${play.view.seed} · world hash ${play.table.hash()}`;
  byId('help').showModal();
}

/** Looks at a city of the player's or, if there is none, at a unit. */
function goHome() {
  const { cells, you, height } = play.view;
  const own = cells.filter((tile) => tile.side === you);
  const home = own.find((tile) => tile.piece === Kind.CITY) ?? own[0] ?? cells[0];
  camera.rows = height;
  camera.jumpTo(play.chart.spotOf(home.at));
}

function tell({ order, events }) {
  // The wounds of the player's own attack are no news.
  const news = events.filter((event) => newsOf(event) && (event.what !== 'wounded' || order.do === 'end-turn'));
  const notices = Map.groupBy(news, newsOf);
  notify([...notices].map(([text, [{ what, at }]]) => ({ text, isBad: what !== 'gained', follow: () => lookAt(at) })));
}

let lastOutcome = null;

function showOutcome({ outcome, turn }) {
  if (outcome && outcome !== lastOutcome) {
    byId('outcome-title').textContent = outcome === 'won' ? 'Victory' : 'Defeat';
    const cause = outcome === 'won' ? 'No foe holds a city' : 'Your realm is gone';
    byId('outcome-text').textContent = `${cause}, in turn ${turn}.`;
    byId('outcome').showModal();
  }
  lastOutcome = outcome;
}

function cellUnder(pixel) {
  const spot = pixel && play.chart.spotAt(camera.toPlane(pixel));
  return spot && play.chart.isOnMap(spot) ? spot.at : null;
}

function pressKey(event) {
  const key = event.key.toLowerCase();
  const isBrowsers = event.altKey || ((event.ctrlKey || event.metaKey) && key !== 'z');
  if (!Object.hasOwn(KEYS, key) || isBrowsers || document.querySelector('dialog[open]')) return;
  event.preventDefault();
  KEYS[key]();
}

await loadRules();
camera.scale = innerWidth < 700 ? 29 : 36;
showMinimap(byId('minimap'), play, camera);
play.addEventListener('change', () => showPanel(play));
play.addEventListener('change', () => showOutcome(play.view));
play.addEventListener('played', ({ detail }) => tell(detail));
play.addEventListener('refused', ({ detail }) => notify([{ text: detail, isBad: true }]));
for (const [id, act] of Object.entries(BUTTONS)) byId(id).addEventListener('click', () => act());
addEventListener('keydown', pressKey);
watchGestures(byId('map'), camera, {
  tap: (pixel, isTouch) => play.choose(cellUnder(pixel), isTouch),
  hover: (pixel) => cellUnder(pixel) !== play.pointed && play.point(cellUnder(pixel)),
  cancel: () => play.select(null),
});
keepGames(play, () => {
  document.body.classList.add('has-game');
  notify([]);
  goHome();
});
