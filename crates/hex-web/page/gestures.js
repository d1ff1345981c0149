// Turns the mouse and fingers on the canvas into pans, zooms, taps and hovering.

/** A press that moves farther than this many pixels is a drag, not a tap. */
const TAP_SLACK = 8;

/** Calls `tap(pixel, isTouch)`, `hover(pixel or null)`, and `cancel()` for a right click. */
export function watchGestures(canvas, camera, { tap, hover, cancel }) {
  const pressed = new Map();
  const pixelOf = (event) => ({ x: event.offsetX, y: event.offsetY });
  let isDrag = false;

  canvas.addEventListener('pointerdown', (event) => {
    if (event.button === 2) return cancel();
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, pixelOf(event));
    isDrag = pressed.size > 1 || event.button !== 0;
  });
  canvas.addEventListener('pointermove', (event) => {
    const [from, to] = [pressed.get(event.pointerId), pixelOf(event)];
    if (!from) return hover(to);
    isDrag ||= distance(from, to) > TAP_SLACK;
    if (!isDrag) return;
    pressed.set(event.pointerId, to);
    camera.pan((to.x - from.x) / pressed.size, (to.y - from.y) / pressed.size);
    const other = pressed.values().find((pixel) => pixel !== to);
    if (other && distance(from, other) > 0) {
      const middle = { x: (to.x + other.x) / 2, y: (to.y + other.y) / 2 };
      camera.zoom(distance(to, other) / distance(from, other), middle);
    }
  });
  canvas.addEventListener('pointerup', (event) => {
    if (pressed.delete(event.pointerId) && !isDrag) tap(pixelOf(event), event.pointerType === 'touch');
  });
  canvas.addEventListener('pointercancel', (event) => pressed.delete(event.pointerId));
  canvas.addEventListener('pointerleave', (event) => event.pointerType !== 'touch' && hover(null));
  canvas.addEventListener('contextmenu', (event) => event.preventDefault());
  canvas.addEventListener('wheel', (event) => zoomByWheel(camera, event, pixelOf(event)), { passive: false });
}

function zoomByWheel(camera, event, about) {
  event.preventDefault();
  const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32);
  // A pinch on a touchpad comes as small turns of the wheel with Ctrl held.
  const doublings = -pixels / (event.ctrlKey ? 80 : 400);
  camera.zoom(2 ** Math.min(Math.max(doublings, -0.5), 0.5), about);
}

function distance(a, b) {
  return Math.hypot(a.x - b.x, a.y - b.y);
}
