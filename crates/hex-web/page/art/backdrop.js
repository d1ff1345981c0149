// The terrain, painted once into square sheets, so that a pan or a zoom only copies pixels.

import { describeTerrain, paintTerrain } from './terrain.js';

const SHEET_PIXELS = 512;
/** The sheets that are kept beyond those that cover the canvas. Each takes 1 MiB. */
const SPARE_SHEETS = 40;

export class Backdrop {
  /** The sheets by column and row, with the one that was used longest ago first. */
  #sheets = new Map();
  /** The scale at which the sheets were painted, in pixels of the canvas. */
  #scale = 0;

  /** Covers the canvas with a box of the plane. While `isZooming`, it stretches the sheets that it has. */
  draw(pen, chart, box, isZooming) {
    const scale = pen.canvas.width / (box.right - box.left);
    const misfit = Math.abs(Math.log2(scale / this.#scale));
    if (misfit > (isZooming ? 1 : 1e-6)) {
      this.#sheets.clear();
      this.#scale = scale;
    }
    const side = SHEET_PIXELS / this.#scale;
    // Sheets start and end on whole pixels, so that no line shows between them.
    const pixel = (place, origin) => Math.round((place * side - origin) * scale);
    for (let row = Math.floor(box.top / side); row * side < box.bottom; row++) {
      for (let column = Math.floor(box.left / side); column * side < box.right; column++) {
        const [x, y] = [pixel(column, box.left), pixel(row, box.top)];
        const [width, height] = [pixel(column + 1, box.left) - x, pixel(row + 1, box.top) - y];
        pen.drawImage(this.#sheet(chart, column, row, side), x, y, width, height);
      }
    }
    const inView = ((box.right - box.left) / side + 2) * ((box.bottom - box.top) / side + 2);
    while (this.#sheets.size > inView + SPARE_SHEETS) this.#sheets.delete(this.#sheets.keys().next().value);
  }

  /** The canvas of one sheet, which is painted again only if its part of the chart has changed. */
  #sheet(chart, column, row, side) {
    const name = `${column} ${row}`;
    let sheet = this.#sheets.get(name);
    if (sheet?.chart !== chart) {
      const box = { left: column * side, top: row * side, right: (column + 1) * side, bottom: (row + 1) * side };
      const contents = describeTerrain(chart, box);
      sheet = { chart, contents, canvas: sheet?.contents === contents ? sheet.canvas : this.#paint(chart, box) };
    }
    this.#sheets.delete(name);
    this.#sheets.set(name, sheet);
    return sheet.canvas;
  }

  #paint(chart, box) {
    const canvas = new OffscreenCanvas(SHEET_PIXELS, SHEET_PIXELS);
    const pen = canvas.getContext('2d');
    pen.scale(this.#scale, this.#scale);
    pen.translate(-box.left, -box.top);
    paintTerrain(pen, chart, box);
    return canvas;
  }
}
