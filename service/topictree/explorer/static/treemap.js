// The squarified treemap of Bruls, Huizing and van Wijk (2000).

// Labels are wider than they are tall, so the ideal tile is too.
const IDEAL_ASPECT = 1.35;

/** Divides a box {x, y, width, height} into one for each size, which come largest first. */
export function squarify(sizes, box) {
  let [x, y, width, height] = [0, 0, box.width / IDEAL_ASPECT, box.height];
  const scale = (width * height) / sum(sizes);
  const areas = sizes.map((size) => size * scale);
  const tiles = [];
  while (areas.length) {
    const side = Math.min(width, height);
    const row = areas.splice(0, rowLength(areas, side));
    const thickness = sum(row) / side;
    const upright = width >= height;
    let offset = 0;
    for (const length of row.map((area) => area / thickness)) {
      tiles.push(upright ? [x, y + offset, thickness, length] : [x + offset, y, length, thickness]);
      offset += length;
    }
    if (upright) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return tiles.map(([left, top, across, down]) => ({
    x: box.x + left * IDEAL_ASPECT,
    y: box.y + top,
    width: across * IDEAL_ASPECT,
    height: down,
  }));
}

/** A row takes areas for as long as that makes its worst tile squarer. */
function rowLength(areas, side) {
  const worst = (length) => {
    const square = (sum(areas.slice(0, length)) / side) ** 2;
    return Math.max(areas[0] / square, square / areas[length - 1]);
  };
  let length = 1;
  while (length < areas.length && worst(length + 1) <= worst(length)) length += 1;
  return length;
}

const sum = (values) => values.reduce((total, value) => total + value, 0);
