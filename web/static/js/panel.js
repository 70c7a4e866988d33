/** Panels fetch their own content, side by side, and each fails alone. */
import { create, enhance, fill, request, withParam } from "./core.js";

/** @param {HTMLElement} body */
async function load(body) {
  body.ariaBusy = "true";
  body.replaceChildren();
  try {
    fill(body, await (await request(body.dataset.panel ?? "")).text());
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
  link.href = withParam("filter", [...new Set([...filters, link.closest("[data-filter]").dataset.filter])]);
});
