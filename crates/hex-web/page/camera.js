// Which part of the map's plane the canvas shows.

import { ROW_HEIGHT } from './chart.js';

const [MIN_SCALE, MAX_SCALE] = [9, 80];
const GLIDE_MS = 350;

export const prefersStillness = matchMedia('(prefers-reduced-motion: reduce)');

/** Sends `change` whenever it moves. */
export class Camera extends EventTarget {
  /** The point in the middle of the canvas. */
  x = 0;
  y = 0;
  /** CSS pixels from a cell's centre to its corners. */
  scale = 32;
  /** The map's rows, past which the camera does not go. */
  rows = 1;
  #canvas;
  #glide = 0;

  constructor(canvas) {
    super();
    this.#canvas = canvas;
  }

  get isGliding() {
    return this.#glide !== 0;
  }

  /** The part of the plane that is in view. */
  get box() {
    const { x: left, y: top } = this.toPlane({ x: 0, y: 0 });
    const { x: right, y: bottom } = this.toPlane({ x: this.#canvas.clientWidth, y: this.#canvas.clientHeight });
    return { left, top, right, bottom };
  }

  toPlane({ x, y }) {
    return {
      x: this.x + (x - this.#canvas.clientWidth / 2) / this.scale,
      y: this.y + (y - this.#canvas.clientHeight / 2) / this.scale,
    };
  }

  toScreen({ x, y }) {
    return {
      x: (x - this.x) * this.scale + this.#canvas.clientWidth / 2,
      y: (y - this.y) * this.scale + this.#canvas.clientHeight / 2,
    };
  }

  jumpTo({ x, y }) {
    cancelAnimationFrame(this.#glide);
    this.#glide = 0;
    this.x = x;
    this.y = Math.min(Math.max(y, 0), (this.rows - 1) * ROW_HEIGHT);
    this.dispatchEvent(new Event('change'));
  }

  glideTo(goal) {
    const [from, start] = [{ x: this.x, y: this.y }, performance.now()];
    const step = () => {
      const part = prefersStillness.matches ? 1 : Math.min((performance.now() - start) / GLIDE_MS, 1);
      const eased = 1 - (1 - part) ** 3;
      this.jumpTo({ x: from.x + (goal.x - from.x) * eased, y: from.y + (goal.y - from.y) * eased });
      if (part < 1) this.#glide = requestAnimationFrame(step);
    };
    step();
  }

  /** Glides to a point, unless it is well within the view already. */
  bringIntoView(point) {
    const { right, bottom } = this.box;
    const isNear = (offset, half) => Math.abs(offset) < half * 0.55;
    if (!isNear(point.x - this.x, right - this.x) || !isNear(point.y - this.y, bottom - this.y)) {
      this.glideTo(point);
    }
  }

  /** Drags the map by so many pixels. */
  pan(across, down) {
    this.jumpTo({ x: this.x - across / this.scale, y: this.y - down / this.scale });
  }

  /** Zooms, keeping what is under the pixel `about` in its place. */
  zoom(factor, about = this.toScreen(this)) {
    const before = this.toPlane(about);
    this.scale = Math.min(Math.max(this.scale * factor, MIN_SCALE), MAX_SCALE);
    const after = this.toPlane(about);
    this.jumpTo({ x: this.x + before.x - after.x, y: this.y + before.y - after.y });
  }
}
