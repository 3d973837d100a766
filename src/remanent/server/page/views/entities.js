import { cards } from "../cards.js";
import { h } from "../dom.js";
import { number } from "../format.js";
import { graph } from "../graph.js";
import { inPages } from "../paging.js";
import { region } from "../region.js";
import { button, field, notice, section, select } from "../widgets.js";

export const about = "The people, places and systems that current facts name. A line joins two that share a fact.";

const MOST = 500;
const WIDE = { width: 620, height: 540, nodes: 40 };
const NARROW = { width: 340, height: 440, nodes: 16 };

export function draw(page) {
  const none = () =>
    notice("entities", "No entities yet", "They appear when a fact names a person, a place or a system.");
  const read = () => page.call("entities", { limit: MOST });
  return page.region(read, (entities) => (entities.length ? explorer(page, entities) : none())).element;
}

function explorer(page, entities) {
  const { state } = page;
  const byName = new Map(entities.map((entity) => [entity.name, entity]));
  const size = innerWidth < 600 ? NARROW : WIDE;
  const picture = graph(entities.slice(0, size.nodes), size, choose);
  let chosen = byName.get(state.entity) ?? entities[0];
  const names = [...byName.keys()].sort((a, b) => a.localeCompare(b));
  const picker = select(
    names.map((name) => [name, name]),
    chosen.name,
    choose,
  );
  const side = region(async () => [chosen, await page.call("facts", { about: chosen.name })], describe);

  function choose(name) {
    chosen = byName.get(name);
    picker.value = name;
    page.note({ entity: name, page: null });
    picture.highlight(name);
    side.load();
  }

  function describe([entity, facts]) {
    const linked = entity.linked
      .filter((name) => byName.has(name))
      .map((name) => button(name, () => choose(name), { look: "chip" }));
    return [
      linked.length > 0 && section("Named alongside", h("div.actions", {}, linked)),
      section(
        `Facts (${number(entity.facts)})`,
        inPages(page, facts, (some) => cards(page, some), { size: 20 }),
      ),
    ];
  }

  picture.highlight(chosen.name);
  const cut = entities.length > size.nodes && `The ${size.nodes} most spoken of are drawn. `;
  const keys = h(
    "figcaption.muted",
    { id: "graph-keys" },
    cut,
    "Arrow keys move through the graph, and Enter chooses.",
  );
  return h(
    "div.explorer",
    {},
    h("figure.panel", {}, picture.element, keys),
    h("div.stack", {}, field("Entity", picker), side.element),
  );
}
