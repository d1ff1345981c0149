// The map as the player knows it, laid out on a plane on which a cell's corners are 1 from its centre.
//
// The map wraps, so each cell appears again and again from west to east. A *spot* is one such
// appearance: its column can be any whole number, and its `at` is the number of the cell.

// These follow the order of `Ground` and `Kind` in the rules.
export const Ground = { SEA: 1, PLAINS: 2, FOREST: 3, HILLS: 4, MOUNTAIN: 5 };
export const Kind = { NONE: 0, CITY: 1, SETTLER: 2, SOLDIER: 3, SHIP: 4 };

export const COLUMN_WIDTH = Math.sqrt(3);
export const ROW_HEIGHT = 1.5;

/** The six directions, clockwise from east, as steps in half columns and rows. */
const STEPS = [[2, 0], [1, 1], [-1, 1], [-2, 0], [-1, -1], [1, -1]];

/** The farthest from the known cells that `remoteness` counts. */
export const MAX_REMOTENESS = 8;

export class Chart {
  #remoteness;

  constructor({ width, height, cells }) {
    this.width = width;
    this.height = height;
    this.span = width * COLUMN_WIDTH;
    /** The known cells, by number. */
    this.tiles = new Map(cells.map((tile) => [tile.at, tile]));
    this.#remoteness = new Map(cells.map((tile) => [tile.at, 0]));
    for (const next of cells.flatMap((tile) => this.neighbours(this.spotOf(tile.at)))) {
      if (!this.isOnMap(next)) this.#remoteness.set(next.at, 0);
    }
    for (const [at, steps] of this.#remoteness) {
      if (steps + 1 === MAX_REMOTENESS) break;
      for (const next of this.neighbours(this.spotOf(at))) {
        if (!this.#remoteness.has(next.at)) this.#remoteness.set(next.at, steps + 1);
      }
    }
  }

  /** A spot. Past the poles its `at` is no cell of the map, and nothing is known of it. */
  spot(column, row) {
    const at = row * this.width + (((column % this.width) + this.width) % this.width);
    const [x, y] = [(column + (row & 1) / 2) * COLUMN_WIDTH, row * ROW_HEIGHT];
    return { column, row, at, x, y, tile: this.tiles.get(at) };
  }

  /** The spot of a cell that is nearest to `x`. */
  spotOf(at, x = this.span / 2) {
    const row = Math.floor(at / this.width);
    const column = at - row * this.width;
    const laps = Math.round((x - column * COLUMN_WIDTH) / this.span);
    return this.spot(column + laps * this.width, row);
  }

  /** The spots of a path, unbroken at the seam, which starts near `x`. */
  spotsAlong(path, x) {
    return path.map((at) => {
      const spot = this.spotOf(at, x);
      x = spot.x;
      return spot;
    });
  }

  /** The spot under a point. */
  spotAt({ x, y }) {
    const near = this.spotsIn({ left: x, right: x, top: y, bottom: y }, 1);
    const distance = (spot) => Math.hypot(spot.x - x, spot.y - y);
    return near.reduce((best, spot) => (distance(spot) < distance(best) ? spot : best));
  }

  /** Every spot within `margin` of a box, and a few more, from north to south. */
  spotsIn({ left, top, right, bottom }, margin) {
    const spots = [];
    for (let row = Math.floor((top - margin) / ROW_HEIGHT); row * ROW_HEIGHT <= bottom + margin; row++) {
      const first = Math.floor((left - margin) / COLUMN_WIDTH);
      for (let column = first; column * COLUMN_WIDTH <= right + margin; column++) {
        spots.push(this.spot(column, row));
      }
    }
    return spots;
  }

  /** The six spots around one, clockwise from east. */
  neighbours({ column, row }) {
    return STEPS.map(([across, down]) => this.spot((2 * column + (row & 1) + across) >> 1, row + down));
  }

  /** The sides of these spots for which `test(spot, neighbour, direction)` holds. */
  sides(spots, test) {
    return spots.flatMap((spot) =>
      this.neighbours(spot).flatMap((next, way) => (test(spot, next, way) ? [{ spot, way }] : [])),
    );
  }

  isOnMap({ row }) {
    return row >= 0 && row < this.height;
  }

  /** Whether a spot is just past a pole and beside a known cell. Ice there shows that the map ends. */
  isIce(spot) {
    return !this.isOnMap(spot) && this.remoteness(spot) === 0;
  }

  /** The steps from a spot to the nearest known cell or ice. */
  remoteness({ at }) {
    return this.#remoteness.get(at) ?? MAX_REMOTENESS;
  }
}
