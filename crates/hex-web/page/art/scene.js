// Draws the canvas whenever the game or the camera has changed, and animates walks and wounds.

import { prefersStillness } from '../camera.js';
import { Kind } from '../chart.js';
import { Backdrop } from './backdrop.js';
import { paintChoices, paintRoute, paintWound } from './marks.js';
import { paintPiece, paintTag } from './pieces.js';

const STEP_MS = 110;
const WOUND_MS = 1600;
/** How long after the last zoom the terrain is painted sharp again. */
const ZOOM_REST_MS = 160;

export class Scene {
  #pen;
  #play;
  #camera;
  #backdrop = new Backdrop();
  #frame = 0;
  /** The camera's last scale, and when it changed. */
  #zoom = { scale: 0, time: -Infinity };
  /** The events of the last order, and when they were first drawn. */
  #events = [];
  #eventsTime = null;

  constructor(canvas, play, camera) {
    [this.#pen, this.#play, this.#camera] = [canvas.getContext('2d'), play, camera];
    new ResizeObserver(() => this.#redraw()).observe(canvas);
    camera.addEventListener('change', () => this.#redraw());
    play.addEventListener('change', () => this.#redraw());
    play.addEventListener('played', ({ detail }) => {
      [this.#events, this.#eventsTime] = [detail.events, null];
    });
  }

  /** Whether the canvas shows all that has happened, and nothing on it moves. */
  get isStill() {
    return this.#frame === 0;
  }

  #redraw() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      if (this.#play.chart && this.#pen.canvas.clientWidth > 0) this.#draw();
    });
  }

  #draw() {
    const [pen, play, { box, scale, x }] = [this.#pen, this.#play, this.#camera];
    const density = Math.min(devicePixelRatio, 2);
    // Setting a canvas's size also clears it, and resets its transform.
    pen.canvas.width = Math.round(pen.canvas.clientWidth * density);
    pen.canvas.height = Math.round(pen.canvas.clientHeight * density);

    if (scale !== this.#zoom.scale) this.#zoom = { scale, time: performance.now() };
    const isZooming = performance.now() - this.#zoom.time < ZOOM_REST_MS;
    if (isZooming) this.#redraw();
    this.#backdrop.draw(pen, play.chart, box, isZooming);
    this.#eventsTime ??= performance.now();

    pen.scale(scale * density, scale * density);
    pen.translate(-box.left, -box.top);
    const spots = play.chart.spotsIn(box, 3);
    paintChoices(pen, play, spots);
    if (play.route) paintRoute(pen, play, x);
    this.#drawPieces(spots.filter((spot) => spot.tile?.piece));
    this.#drawWounds();
  }

  #drawPieces(spots) {
    const { scale } = this.#camera;
    const waiting = new Set(this.#play.waiting.map((unit) => unit.at));
    // From afar, pieces and their tags are drawn larger than their cells, to stay readable.
    const [size, tagSize] = [Math.max(1, 15 / scale), Math.max(1, 24 / scale)];
    const places = spots.map((spot) => [this.#placeOf(spot), spot.tile]);
    for (const [place, tile] of places) {
      paintPiece(this.#pen, place, tile, tile.piece === Kind.CITY ? size * 1.08 : size * 0.88);
    }
    for (const [place, tile] of scale >= 17 ? places : []) {
      paintTag(this.#pen, place, tile, tagSize, waiting.has(tile.at));
    }
  }

  /** Where a piece is drawn: on its spot, or on the way there. */
  #placeOf(spot) {
    const walk = this.#events.find((event) => event.what === 'moved' && event.path.at(-1) === spot.at);
    const steps = (performance.now() - this.#eventsTime) / STEP_MS;
    if (!walk || steps >= walk.path.length - 1 || prefersStillness.matches) return spot;
    this.#redraw();
    const [from, to] = this.#play.chart.spotsAlong(walk.path, spot.x).slice(Math.floor(steps));
    return { x: from.x + (to.x - from.x) * (steps % 1), y: from.y + (to.y - from.y) * (steps % 1) };
  }

  #drawWounds() {
    const age = (performance.now() - this.#eventsTime) / WOUND_MS;
    for (const { what, at, by } of age < 1 ? this.#events : []) {
      if (what !== 'wounded' && what !== 'lost') continue;
      const spot = this.#play.chart.spotOf(at, this.#camera.x);
      paintWound(this.#pen, spot, what === 'lost' ? 'Lost' : `−${by}`, age);
      this.#redraw();
    }
  }
}
