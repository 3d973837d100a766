// Place a graph's nodes: links pull, nodes push, and the same graph always gets the same picture.

const ROUNDS = 300;
const GOLDEN_ANGLE = 2.39996;
const MARGIN = { x: 52, y: 52 };
const ROOM = { x: 84, y: 72 }; // for a node and its label

/** `links` are pairs of indexes. Gives an {x, y} for each node. */
export function place(count, links, width, height) {
  const points = Array.from({ length: count }, (_, index) => ({
    x: Math.sqrt(index) * Math.cos(index * GOLDEN_ANGLE),
    y: Math.sqrt(index) * Math.sin(index * GOLDEN_ANGLE),
  }));
  const pairs = points.flatMap((a, index) => points.slice(index + 1).map((b) => [a, b]));
  const linked = links.map((ends) => ends.map((index) => points[index]));
  for (let round = ROUNDS; round > 0; round--) {
    const heat = (0.1 * round) / ROUNDS;
    for (const [a, b] of pairs) part(a, b, (distance) => heat / Math.max(distance, 0.2));
    for (const [a, b] of linked) part(a, b, (distance) => -Math.min(heat * distance ** 2, distance / 4));
    for (const point of points) Object.assign(point, { x: point.x * (1 - 0.4 * heat), y: point.y * (1 - 0.4 * heat) });
  }
  stretch(points, "x", width);
  stretch(points, "y", height);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [a, b] of pairs) unclutter(a, b);
    for (const point of points) Object.assign(point, { x: within(point, "x", width), y: within(point, "y", height) });
  }
  return points;
}

function part(a, b, amount) {
  const distance = Math.hypot(a.x - b.x, a.y - b.y) || 1;
  const share = amount(distance) / distance;
  for (const axis of ["x", "y"]) {
    const by = (a[axis] - b[axis]) * share;
    a[axis] += by;
    b[axis] -= by;
  }
}

function unclutter(a, b) {
  const apart = Math.hypot((a.x - b.x) / ROOM.x, (a.y - b.y) / ROOM.y);
  if (apart < 1) part(a, b, () => (1 - apart) * (ROOM.y / 2));
}

const within = (point, axis, size) => Math.min(Math.max(point[axis], MARGIN[axis]), size - MARGIN[axis]);

/** Centre the points along an axis, and spread them over as much of it as their number calls for. */
function stretch(points, axis, size) {
  const values = points.map((point) => point[axis]);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const length = Math.min(size - 2 * MARGIN[axis], points.length * ROOM[axis]);
  for (const point of points) point[axis] = size / 2 + ((point[axis] - (low + high) / 2) / (high - low || 1)) * length;
}
