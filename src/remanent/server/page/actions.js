// The changes that can be made to a record. Each calls `done` once it is made.

import { confirm } from "./dialogs.js";
import { h } from "./dom.js";
import { clipped, counted } from "./format.js";
import { field, toast } from "./widgets.js";

export function correct(page, record, done) {
  const text = h("textarea", { rows: 6, dir: "auto", autofocus: true }, record.text);
  confirm({
    title: "Correct this memory",
    body: [field("Text", text), h("p.muted", {}, "The earlier text stays in its history. To erase that, forget it.")],
    verb: "Save",
    async act() {
      await page.change("update", { id: record.id, text: text.value });
      done();
    },
  });
}

export function forget(page, record, done = () => {}) {
  const sources = record.form === "fact" ? ", and the words that it came from" : "";
  confirm({
    title: "Forget this memory?",
    body: [
      h("blockquote.stored", { dir: "auto" }, clipped(record.text, 240)),
      h("p.muted", {}, `This erases it, its history, all that was derived from it${sources}. It can't be undone.`),
    ],
    verb: "Forget",
    isDangerous: true,
    async act() {
      toast(`Erased ${counted(await page.change("forget", { id: record.id }), "record")}.`);
      done();
    },
  });
}
