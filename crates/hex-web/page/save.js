// Keeps the game in the browser's local storage, as Base64.

const KEY = 'hex_world.strategy';

/** The text that this tab last read or wrote. */
let last = null;

/** The stored text. It is null if there is none, or if the browser blocks storage. */
export function readSave() {
  try {
    return (last = localStorage.getItem(KEY));
  } catch {
    return null;
  }
}

/** Throws if the browser refuses. */
export function writeSave(bytes) {
  const text = bytes.toBase64();
  localStorage.setItem(KEY, text);
  last = text;
}

/** Calls `changed(text)` when another tab has saved, so that this one does not store an older game over it. */
export function watchSave(changed) {
  const compare = () => {
    const [before, now] = [last, readSave()];
    if (now !== null && now !== before) changed(now);
  };
  addEventListener('storage', compare);
  // A tab that was asleep, or behind the Back button, has missed those events.
  document.addEventListener('visibilitychange', compare);
}
