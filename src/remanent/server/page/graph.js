// Entities as a graph. It is one stop for Tab; the arrow keys move between nodes, and Enter chooses one.

import { svg } from "./dom.js";
import { clipped, counted } from "./format.js";
import { place } from "./graph-layout.js";

const LABEL_LETTERS = 11;
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function graph(entities, { width, height }, choose) {
  const indexOf = new Map(entities.map((entity, index) => [entity.name, index]));
  const ends = entities.flatMap((entity, a) =>
    entity.linked.filter((name) => indexOf.has(name)).map((name) => [a, indexOf.get(name)]),
  );
  const links = [...new Map(ends.map((pair) => [pair.toSorted().join(), pair])).values()];
  const points = place(entities.length, links, width, height);
  const lines = links.map(([a, b]) =>
    svg("line", { x1: points[a].x, y1: points[a].y, x2: points[b].x, y2: points[b].y }),
  );
  const nodes = entities.map(node);

  function node({ name, facts }, index) {
    const radius = 6 + 11 * Math.sqrt(facts / Math.max(entities[0].facts, 8));
    const attributes = {
      class: "node",
      role: "button",
      "aria-label": `${name}, ${counted(facts, "fact")}`,
      "data-key": `entity ${name}`,
      transform: `translate(${points[index].x} ${points[index].y})`,
      onclick: () => choose(name),
      onkeydown: (event) => pressed(event, index),
    };
    const halo = svg("circle", { class: "halo", r: radius + 5 });
    return svg(
      "g",
      attributes,
      halo,
      svg("circle", { class: "dot", r: radius }),
      svg(
        "text",
        { y: radius + 18 },
        labelLines(name).map((line, row) => svg("tspan", { x: 0, dy: row && 14 }, line)),
      ),
    );
  }

  function pressed(event, index) {
    const inOrder = { Home: 0, End: nodes.length - 1, PageDown: index + 1, PageUp: index - 1 };
    const next = event.key in DIRECTIONS ? nearest(points, index, DIRECTIONS[event.key]) : inOrder[event.key];
    if (event.key === "Enter" || event.key === " ") choose(entities[index].name);
    else if (next === undefined) return;
    else if (nodes[next]) stopAt(next).focus();
    event.preventDefault();
  }

  function stopAt(chosen) {
    nodes.forEach((each, index) => each.setAttribute("tabindex", index === chosen ? 0 : -1));
    return nodes[chosen];
  }

  function highlight(name) {
    const chosen = indexOf.get(name);
    const near = new Set(links.filter((pair) => pair.includes(chosen)).flat());
    lines.forEach((line, index) => line.classList.toggle("near", links[index].includes(chosen)));
    nodes.forEach((each, index) => {
      each.classList.toggle("near", near.has(index));
      each.setAttribute("aria-pressed", index === chosen);
    });
    stopAt(chosen ?? 0);
  }

  const described = { role: "group", "aria-label": "Graph of entities", "aria-describedby": "graph-keys" };
  return {
    element: svg("svg", { class: "graph", viewBox: `0 0 ${width} ${height}`, ...described }, lines, nodes),
    highlight,
  };
}

/** One line or two, each narrow enough to clear the next node's. */
function labelLines(name) {
  const space = name.length > LABEL_LETTERS ? name.lastIndexOf(" ", LABEL_LETTERS) : -1;
  const lines = space > 0 ? [name.slice(0, space), name.slice(space + 1)] : [name];
  return lines.map((line) => clipped(line, LABEL_LETTERS));
}

/** The index of the closest point in a direction, where straying to the side counts double. */
function nearest(points, from, [dx, dy]) {
  const costs = points.map((point) => {
    const [x, y] = [point.x - points[from].x, point.y - points[from].y];
    const ahead = x * dx + y * dy;
    return ahead > 0 ? ahead + 2 * Math.abs(x * dy + y * dx) : Infinity;
  });
  const least = Math.min(...costs);
  return least < Infinity ? costs.indexOf(least) : from;
}
