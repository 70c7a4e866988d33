/** Panels fetch their own content, side by side, and each fails alone. */
import { create, enhance, fill, request, withParams } from "./core.js";

/** @type {Map<string, Promise<string>>} */
const underWay = new Map();

/**
 * Fetches a panel's content. Panels that show parts of one source share the request.
 * @param {DOMStringMap} data
 */
async function contentOf({ panel = "", part }) {
  const fetching = underWay.get(panel) ?? request(panel).then((response) => response.text());
  underWay.set(panel, fetching);
  const html = await fetching.finally(() => underWay.delete(panel));
  return (part && create("div", { innerHTML: html }).querySelector(`[data-part="${part}"]`)?.innerHTML) || html;
}

/** @param {HTMLElement} body */
async function load(body) {
  body.ariaBusy = "true";
  body.replaceChildren();
  try {
    fill(body, await contentOf(body.dataset));
    if (body.querySelector("[data-blank]")) body.closest(".optional")?.remove();
  } catch (error) {
    const retry = create("button", { className: "button", onclick: () => load(body) }, document.body.dataset.retry ?? "");
    body.replaceChildren(create("div", { className: "empty", role: "alert" }, create("p", {}, /** @type {Error} */ (error).message), retry));
  }
  body.ariaBusy = "false";
}

enhance("[data-panel]", load);

// On a page of panels, a row filters all of them and not just its own report.
enhance("[data-filters-page] [data-filter] a", (link) => {
  const filters = new URLSearchParams(location.search).getAll("filter");
  link.href = withParams({ filter: [...new Set([...filters, link.closest("[data-filter]").dataset.filter])] });
});
