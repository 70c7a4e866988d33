/** Keeps a piece of the page up to date while it is being looked at. */
import { create, enhance, fill, request } from "./core.js";

const usualPause = 1500;

enhance("[data-live]", async (/** @type {HTMLElement} */ element) => {
  const pause = Number(element.dataset.pause ?? usualPause);
  for (let shown = ""; ; await new Promise((resume) => setTimeout(resume, pause))) {
    if (document.hidden && shown) continue;
    const html = await request(element.dataset.live ?? "").then(
      (response) => response.text(),
      (error) => create("div", { className: "empty" }, create("p", {}, error.message)).outerHTML,
    );
    // Leaving equal content alone keeps a selection.
    if (html !== shown) fill(element, html);
    shown = html;
    element.ariaBusy = "false";
  }
});
