// What a view works with. It is bound to one space, so nothing that it began can reach another.

import { advance, amend, linkTo } from "./address.js";
import { call, isRefusal } from "./api.js";
import { drawer } from "./drawer.js";
import { region } from "./region.js";

export function pageFor(state, scroll, onChange) {
  const { space } = state;
  const regions = [];
  const reload = () => regions.forEach((each) => each.load());
  const page = {
    /** The view's fields of the address. */
    state,
    call: (operation, fields) => call(space, operation, fields),
    link: (view, fields) => linkTo({ view, space, ...fields }),

    /** Resolves to a test of whether the credential has this access to the space. */
    permission: () => page.call("rights").then((rights) => (access) => rights.includes(access)),

    /** Resolves to null for a record that is no longer stored. */
    ifKept: (id) => page.call("get", { id }).catch((error) => (error.status === 404 ? null : Promise.reject(error))),

    /** A region that is loaded again after each change. */
    region(read, draw, options) {
      regions.push(region(read, draw, options));
      return regions.at(-1);
    },

    /** Add to the address what only follows from it. */
    amend: (changes) => amend(Object.assign(state, changes)),

    /** Put a choice in the address. */
    note(changes) {
      scroll.save();
      Object.assign(state, changes);
      advance({ ...state });
    },

    /** The same, and show its result from the top. */
    set(changes) {
      scroll.save();
      Object.assign(state, changes);
      advance({ ...state, top: null });
      scroll.restore();
      reload();
    },

    open(id, passage) {
      scroll.save();
      page.drawer.open(id, passage);
    },

    async change(operation, fields) {
      const result = await page.call(operation, fields).catch((error) => {
        if (isRefusal(error)) error.message = `Nothing was changed. ${error.message}`;
        throw error;
      });
      reload();
      onChange();
      return result;
    },
  };
  page.drawer = drawer(page);
  return page;
}
