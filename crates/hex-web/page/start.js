// Loads the game, and says why if that fails.

const loading = document.getElementById('loading');
try {
  if (!Uint8Array.fromBase64) throw new Error('This browser is too old.');
  await import('./main.js');
  loading.hidden = true;
} catch (error) {
  loading.textContent = `The game could not start. ${error.message ?? error}`;
  console.error(error);
}
