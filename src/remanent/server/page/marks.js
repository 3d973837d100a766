// Stored text with stretches of it marked. A stretch is `{start, end, look}`, in JavaScript's string offsets.

import { h } from "./dom.js";

const WORDS = new Intl.Segmenter(undefined, { granularity: "word" });
const COMMON = new Set(
  `a about am an and are as at be by can did do does for from had has have he her his how i in is it its me my of on or
  our she that the their they this to was we were what when where which who why will with you your`.split(/\s+/),
);

/** `wrap` may make something else of a marked piece, given the stretches that cover it. */
export function marked(text, stretches, wrap = (mark) => mark) {
  const edges = new Set([0, text.length, ...stretches.flatMap(({ start, end }) => [start, end])]);
  const sorted = [...edges].filter((edge) => edge >= 0 && edge <= text.length).sort((a, b) => a - b);
  return sorted.slice(1).map((to, index) => {
    const piece = text.slice(sorted[index], to);
    const covering = stretches.filter(({ start, end }) => start < to && to <= end);
    const looks = [...new Set(covering.map(({ look }) => look))].join(" ");
    return covering.length ? wrap(h("mark", { class: looks }, piece), covering) : piece;
  });
}

/** At most about `most` characters, which take in the first stretch. */
export function excerpt(text, stretches, most) {
  const first = stretches[0]?.end > most ? stretches[0].start : 0;
  const from = wordStart(text, Math.max(Math.min(first - Math.floor(most / 4), text.length - most), 0));
  const to = from + most < text.length ? wordStart(text, from + most) : text.length;
  const moved = stretches.map((each) => ({ ...each, start: each.start - from, end: each.end - from }));
  return [from > 0 && "…", marked(text.slice(from, to), moved), to < text.length && "…"];
}

function wordStart(text, offset) {
  const space = text.lastIndexOf(" ", offset);
  if (offset > 0 && space > 0 && offset - space < 30) return space + 1;
  return /[\udc00-\udfff]/.test(text.charAt(offset)) ? offset - 1 : offset; // never within a character
}

/** Where a source states a fact, or did before it was withdrawn. The store counts code points. */
export function statedIn(source, fact, look = "fact") {
  const span = fact.details.spans?.[source.id];
  if (!span) return [];
  const [start, end] = span.map(
    (count) =>
      Array.from(source.text.slice(0, 2 * count))
        .slice(0, count)
        .join("").length,
  );
  return [{ start, end, look, fact }];
}

const wordsOf = (text) => [...WORDS.segment(text)].filter((each) => each.isWordLike);
const stem = (word) =>
  word
    .toLowerCase()
    .replace(/['’]s$/, "")
    .replace(/(?<=\p{L}{3})(ing|ed|es|e|s)$/u, "");

/** The query's words in a part of a text. It only guides the eye, and ranks nothing. */
export function matchingWords(text, query = "", [from, to] = [0, text.length]) {
  const asked = wordsOf(query).filter(({ segment }) => !COMMON.has(segment.toLowerCase()));
  const stems = new Set(asked.map(({ segment }) => stem(segment)));
  return (stems.size ? wordsOf(text.slice(from, to)) : [])
    .filter(({ segment }) => stems.has(stem(segment)))
    .map(({ segment, index }) => ({ start: from + index, end: from + index + segment.length, look: "word" }));
}
