// The whole map in small, centred on the camera. A click on it takes the camera there.

import { COLUMN_WIDTH, ROW_HEIGHT } from '../chart.js';
import { PLAYERS } from '../names.js';
import { SKY } from './clouds.js';
import { groundColour } from './terrain.js';

export function showMinimap(canvas, play, camera) {
  const pen = canvas.getContext('2d');
  let [sheet, chart] = [null, null];

  const draw = () => {
    if (!play.chart) return;
    if (chart !== play.chart) [sheet, chart] = [paint(play.chart, canvas), play.chart];
    const scale = canvas.width / chart.span;
    const shift = Math.round(canvas.width / 2 - camera.x * scale) % canvas.width;
    for (const lap of [-1, 0, 1]) pen.drawImage(sheet, shift + lap * canvas.width, 0);
    const { left, top, right, bottom } = camera.box;
    const [width, height] = [(right - left) * scale, (bottom - top) * scale];
    pen.strokeStyle = '#fff';
    pen.lineWidth = 3;
    pen.strokeRect((canvas.width - width) / 2, top * scale, width, height);
  };
  camera.addEventListener('change', draw);
  play.addEventListener('change', () => chart !== play.chart && draw());
  canvas.addEventListener('click', ({ offsetX, offsetY }) => {
    const scale = canvas.clientWidth / chart.span;
    camera.glideTo({ x: camera.x + offsetX / scale - chart.span / 2, y: offsetY / scale });
  });
}

function paint(chart, { width, height }) {
  const sheet = new OffscreenCanvas(width, height);
  const pen = sheet.getContext('2d');
  pen.fillStyle = SKY;
  pen.fillRect(0, 0, width, height);
  pen.scale(width / chart.span, width / chart.span);
  const whole = { left: 0, top: 0, right: chart.span, bottom: chart.height * ROW_HEIGHT };
  for (const { x, y, tile } of chart.spotsIn(whole, 1).filter((spot) => spot.tile)) {
    const player = PLAYERS[tile.side || tile.owner];
    pen.fillStyle = player?.colour ?? groundColour(tile);
    pen.fillRect(x - COLUMN_WIDTH / 2, y, COLUMN_WIDTH * 1.15, ROW_HEIGHT * 1.15);
  }
  return sheet;
}
