/** Arranging a dashboard's panels: by dragging, by the arrow keys and from each panel's menu. */
import { on } from "./core.js";
import { fieldsOf, send } from "./send.js";

const scrollEdge = 70;

/** Changes are sent one after another, so that the last is the one that stays. @type {Promise<unknown>} */
let sending = Promise.resolve();

/**
 * @param {HTMLElement} tiles
 * @param {string} address
 * @param {URLSearchParams} body
 */
function store(tiles, address, body) {
  tiles.ariaBusy = "true";
  const sent = sending.then(() => send(address, body, tiles));
  sending = sent;
  sent.then(() => {
    if (sending === sent) tiles.ariaBusy = "false";
  });
  return sent;
}

/** @param {Element} tiles */
function panelsOf(tiles) {
  return [.../** @type {NodeListOf<HTMLElement>} */ (tiles.querySelectorAll("[data-saved]"))];
}

/**
 * Moves the panels in between and not the panel itself, which so keeps its focus and its open menu.
 * @param {HTMLElement} panel
 * @param {number} to
 */
function move(panel, to) {
  const tiles = /** @type {HTMLElement} */ (panel.parentElement);
  const panels = panelsOf(tiles);
  const from = panels.indexOf(panel);
  if (to === from || !panels[to]) return;
  if (to < from) panel.after(...panels.slice(to, from));
  else panel.before(...panels.slice(from + 1, to + 1));
  panel.scrollIntoView({ block: "nearest" });
  const status = /** @type {Element} */ (document.querySelector("[data-position]"));
  status.textContent = (tiles.dataset.moved ?? "").replace("{n}", String(to + 1)).replace("{count}", String(panels.length));
  store(tiles, tiles.dataset.order ?? "", new URLSearchParams(panelsOf(tiles).map((each) => ["saved", each.dataset.saved ?? ""])));
}

/**
 * @param {Element} control
 * @param {number} steps
 */
function nudge(control, steps) {
  const panel = /** @type {HTMLElement} */ (control.closest("[data-saved]"));
  move(panel, panelsOf(/** @type {Element} */ (panel.parentElement)).indexOf(panel) + steps);
}

on("click", ".tiles [data-move]", (button) => nudge(button, Number(button.dataset.move)));

on("keydown", "[data-grip]", (grip, event) => {
  const steps = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[/** @type {string} */ (event.key)];
  if (!steps) return;
  event.preventDefault();
  nudge(grip, steps);
});

on("pointerdown", "[data-grip]", (grip, down) => {
  if (down.button !== 0) return;
  const panel = grip.closest("[data-saved]");
  const panels = panelsOf(panel.parentElement);
  const drag = new AbortController();
  const { signal } = drag;
  let pointer = down;
  /** @type {HTMLElement | undefined} */
  let target;
  const follow = () => {
    if (signal.aborted) return;
    if (pointer !== down) {
      scrollBy(0, (Math.max(pointer.clientY - innerHeight + scrollEdge, 0) + Math.min(pointer.clientY - scrollEdge, 0)) / 4);
      panel.classList.add("dragged");
      panel.style.translate = `${pointer.clientX - down.clientX}px ${pointer.clientY + scrollY - startY}px`;
      const under = document.elementsFromPoint(pointer.clientX, pointer.clientY);
      target = panels.find((other) => other !== panel && under.includes(other));
      for (const other of panels) other.classList.toggle("drop-target", other === target);
    }
    requestAnimationFrame(follow);
  };
  /** @param {boolean} dropped */
  const end = (dropped) => {
    if (dropped) follow();
    drag.abort();
    panel.style.translate = "";
    for (const other of panels) other.classList.remove("dragged", "drop-target");
    if (dropped && target) move(panel, panels.indexOf(target));
  };
  const startY = down.clientY + scrollY;
  grip.setPointerCapture(down.pointerId);
  addEventListener("pointermove", (event) => (pointer = event), { signal });
  addEventListener("pointerup", () => end(true), { signal });
  addEventListener("pointercancel", () => end(false), { signal });
  addEventListener("keydown", (event) => event.key === "Escape" && end(false), { signal });
  follow();
});

on("change", "[data-panel-look]", async (form, event) => {
  const panel = form.closest("[data-saved]");
  panel.dataset.width = form.elements.width.value;
  if ((await store(panel.parentElement, form.action, fieldsOf(form))) && event.target.name === "show") location.reload();
});
