// What all the drawing shares: dice, colours, and paths around cells.

/** A cell's corners, clockwise. Corners `i` and `i + 1` end the side that faces direction `i`. */
const CORNERS = Array.from({ length: 7 }, (_, corner) => {
  const angle = (corner / 3 - 1 / 6) * Math.PI;
  return [Math.cos(angle), Math.sin(angle)];
});

export const INK = '#22283a';
export const CREAM = '#fffaf0';

/** A number from 0 to 1 that depends only on a cell's number and `stream`. */
export function chance(at, stream) {
  let bits = Math.imul(at + 1, 0x9e3779b1) ^ Math.imul(stream + 1, 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 15), 0x2c1b3c6d);
  bits = Math.imul(bits ^ (bits >>> 13), 0x297a2d39);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

/** The colour `part` of the way along a list of `[red, green, blue]`, times `light`. */
export function blend(colours, part, light = 1) {
  const place = Math.min(Math.max(part, 0), 0.999) * (colours.length - 1);
  const [from, to] = colours.slice(Math.floor(place));
  return `rgb(${from.map((value, i) => Math.round((value + (to[i] - value) * (place % 1)) * light))})`;
}

export function fill(pen, path, colour) {
  pen.fillStyle = colour;
  pen.fill(path);
}

export function stroke(pen, path, colour, width) {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.lineCap = pen.lineJoin = 'round';
  pen.stroke(path);
}

/** Calls `draw` with the origin moved to a point, and the unit scaled. */
export function placed(pen, { x, y }, scale, draw) {
  pen.save();
  pen.translate(x, y);
  pen.scale(scale, scale);
  draw();
  pen.restore();
}

export function oval(x, y, across, down = across) {
  const path = new Path2D();
  path.ellipse(x, y, across, down, 0, 0, 2 * Math.PI);
  return path;
}

export function pill(x, y, width, height) {
  const path = new Path2D();
  path.roundRect(x, y, width, height, height / 2);
  return path;
}

/** One path of a hexagon for each spot. */
export function hexagons(spots, size = 1) {
  const path = new Path2D();
  for (const { x, y } of spots) {
    CORNERS.forEach(([dx, dy], i) => path[i ? 'lineTo' : 'moveTo'](x + dx * size, y + dy * size));
  }
  return path;
}

function endsOf({ spot, way }) {
  return CORNERS.slice(way, way + 2).map(([dx, dy]) => [spot.x + dx, spot.y + dy]);
}

/** One path along the sides of cells. */
export function straight(sides) {
  const path = new Path2D();
  for (const [from, to] of sides.map(endsOf)) {
    path.moveTo(...from);
    path.lineTo(...to);
  }
  return path;
}

/** As `straight`, but curving from the middle of each side to the middle of the next. */
export function winding(sides) {
  const halves = sides.map(endsOf).flatMap(([from, to]) => {
    const middle = [(from[0] + to[0]) / 2, (from[1] + to[1]) / 2];
    return [from, to].map((corner) => ({ corner, middle }));
  });
  const nameOf = ({ corner: [x, y] }) => `${Math.round(x / CORNERS[0][0])} ${Math.round(y * 2)}`;
  const path = new Path2D();
  for (const meeting of Map.groupBy(halves, nameOf).values()) {
    meeting.forEach(({ corner, middle }, i) => {
      const onward = meeting.length > 1 ? meeting[(i + 1) % meeting.length].middle : corner;
      path.moveTo(...middle);
      path.quadraticCurveTo(...corner, ...onward);
    });
  }
  return path;
}
