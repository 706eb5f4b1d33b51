// The page, its filters and the open memory live in the fragment, so that Back and reloading keep them:
// #/memories/ID?query=postgres
import { queryOf } from "./api.js";

export function route() {
  const [path, query] = location.hash.replace(/^#\/?/, "").split("?");
  const [page, id = ""] = path.split("/");
  // Unlike decodeURIComponent, this takes a stray % as text.
  return { page, id: new URLSearchParams(`id=${id}`).get("id"), inputs: Object.fromEntries(new URLSearchParams(query)) };
}

export function linkTo(page, inputs = {}, id = "") {
  const query = queryOf(inputs);
  return `#/${page}${id && `/${encodeURIComponent(id)}`}${query && `?${query}`}`;
}

/** The address of this page with a memory open above it, or with none. */
export function linkToMemory(id) {
  const { page, inputs } = route();
  return linkTo(page || document.querySelector("nav [aria-current]").hash.replace(/^#\/?/, ""), inputs, id);
}

/** Change some of this page's inputs. Unless an offset is among them, it starts from the top again. */
export function adjust(changes, { replace = false } = {}) {
  const { page, id, inputs } = route();
  location[replace ? "replace" : "assign"](linkTo(page, { ...inputs, offset: 0, ...changes }, id));
}
