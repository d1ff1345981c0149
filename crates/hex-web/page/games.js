// Where a game comes from and goes: the save, a new game, and the dialogs about both.

import { Table } from './hex_web.js';
import { byId } from './panel.js';
import { readSave, watchSave, writeSave } from './save.js';

/** The map of a player's first game. */
const FIRST_SEED = 62;

/** Opens the saved game or a first one, and from then on saves after every order. */
export function keepGames(play, opened) {
  let isDamaged = false;
  const open = (table) => {
    isDamaged = false;
    play.open(table);
    byId('damaged').close();
    opened();
  };
  const start = (table) => {
    open(table);
    store(table);
  };
  const resume = (saved) => {
    try {
      open(Table.load(Uint8Array.fromBase64(saved)));
    } catch (reason) {
      isDamaged = true;
      showDamage(saved, reason);
    }
  };

  // Until the player has chosen to replace a damaged save, nothing may be stored over it.
  play.addEventListener('played', () => isDamaged || store(play.table));
  byId('damaged').addEventListener('close', () => isDamaged && byId('damaged').showModal());
  watchSave(resume);
  watchNewGameForm(start);
  byId('replace').addEventListener('click', () => start(startAnywhere()));

  const saved = readSave();
  if (saved !== null) return resume(saved);
  start(Table.start(FIRST_SEED));
  byId('help').showModal();
}

function store(table) {
  try {
    writeSave(table.save());
    byId('unsaved').hidden = true;
  } catch (reason) {
    byId('unsaved').textContent = `This game is not being saved. ${reason.message ?? reason}`;
    byId('unsaved').hidden = false;
  }
}

function showDamage(saved, reason) {
  const isNotBase64 = reason instanceof SyntaxError;
  byId('damage').textContent = isNotBase64 ? 'The save is damaged: it is not Base64.' : reason;
  byId('download').href = URL.createObjectURL(new Blob([saved], { type: 'text/plain' }));
  byId('damaged').showModal();
}

function watchNewGameForm(start) {
  const [dialog, seed] = [byId('new-game'), byId('seed')];
  seed.addEventListener('input', () => seed.setCustomValidity(''));
  dialog.querySelector('form').addEventListener('submit', (event) => {
    try {
      start(seed.value === '' ? startAnywhere() : Table.start(seed.valueAsNumber));
    } catch (reason) {
      event.preventDefault();
      seed.setCustomValidity(String(reason));
      seed.reportValidity();
    }
  });
}

/** A game on a map picked at random. A few maps have no room for eight players, so it tries again. */
function startAnywhere(tries = 50) {
  try {
    return Table.start(Math.floor(Math.random() * 1e6));
  } catch (reason) {
    if (tries === 0) throw reason;
    return startAnywhere(tries - 1);
  }
}
