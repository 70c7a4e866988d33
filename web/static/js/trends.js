/** The builder of a trend's metrics and formulas. */
import { enhance, on, withParams } from "./core.js";
import { join } from "./escape.js";
import { findFields, findValues, suggest, whenOpened } from "./picker.js";

/** @typedef {{value: string, label?: string, group?: string, kind?: "any" | "page" | "saved"}} Choice */

const isPage = "page:eq:";
const numbers = ["number", "seconds", "money"];

/**
 * Names a parameter of a metric, counted from 0.
 * @param {string} name
 * @param {number} place
 */
const numbered = (name, place) => (place || name === "filter" ? name + (place + 1) : name);

/**
 * Opens the trend with other events, or a saved metric, in one row. A page is a page view with a filter.
 * @param {HTMLElement} picker
 * @param {Choice} picked
 */
function setEvents(picker, { value, kind }) {
  const place = Number(picker.closest("[data-place]")?.getAttribute("data-place"));
  const query = new URLSearchParams(location.search);
  const now = (/** @type {string} */ name) => query.getAll(numbered(name, place)).filter(Boolean);
  const wasPage = now("event").join() === "page_view" && now("filter")[0]?.startsWith(isPage);
  const filter = now("filter").slice(wasPage ? 1 : 0);
  const event = join([kind === "page" ? "page_view" : value], "|");
  /** @type {Record<string, string[]>} */
  let row = { event: kind === "any" ? [] : [event], saved: [], filter, measure: [now("measure")[0] ?? picker.dataset.measure ?? "events"] };
  if (kind === "page") filter.unshift(isPage + join([value], ""));
  if (kind === "saved") row = { saved: [value], event: [], measure: [], field: [], first: [], filter };
  if (picker.dataset.metricPicker === "or") row = { event: [...new Set([...now("event"), event])] };
  location.assign(withParams(Object.fromEntries(Object.entries(row).map(([name, values]) => [numbered(name, place), values]))));
}

/**
 * @param {HTMLElement} picker
 * @param {string} typed
 * @returns {Promise<Choice[]>}
 */
async function findChoices(picker, typed) {
  const builder = /** @type {HTMLElement} */ (picker.closest(".metrics"));
  const values = builder.dataset.values ?? "";
  if (picker.dataset.metricPicker === "or") return findValues(values, typed, "event");
  const labels = JSON.parse(builder.dataset.labels ?? "");
  const [events, pages] = await Promise.all([findValues(values, typed, "event"), findValues(values, typed, "page")]);
  /** @type {Choice[]} */
  const own = [
    { value: "", label: labels.any, kind: "any" },
    ...JSON.parse(builder.dataset.saved ?? "").map((/** @type {string} */ value) => ({ value, label: value, group: labels.saved, kind: "saved" })),
  ];
  return [
    ...own.filter(({ label }) => label?.toLowerCase().includes(typed.toLowerCase())),
    ...events.map((event) => ({ group: labels.events, ...event })),
    ...pages.map((page) => /** @type {Choice} */ ({ ...page, group: labels.pages, kind: "page" })),
  ];
}

// The server may have written the address out, and the controls build on it.
enhance(".metrics[data-address]", (builder) => history.replaceState(null, "", builder.dataset.address + location.hash));

enhance("[data-metric-picker]", (picker) => {
  whenOpened(picker, suggest(picker, (typed) => findChoices(picker, typed), (picked) => setEvents(picker, picked)));
});

enhance("[data-metric-field]", (picker) => {
  const fits = (/** @type {{type?: string}} */ { type = "" }) => (picker.dataset.metricField ? numbers.includes(type) : type !== "segment");
  const start = suggest(
    picker,
    async (typed) => (await findFields(picker, picker.closest(".metrics").dataset.fields, typed)).filter(fits),
    ({ value }) => location.assign(withParams({ [picker.id]: [join([value], ",")] })),
  );
  whenOpened(picker, start);
  if (location.hash !== `#${picker.id}`) return;
  picker.open = true;
  setTimeout(start); // after the focus has gone back to the control that was used
});

enhance("[data-formula] input:target", (input) => setTimeout(() => input.select()));

for (const type of ["submit", "change"]) {
  on(type, "[data-formula]", (_, event) => {
    event.preventDefault();
    const inputs = /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll("[data-formula] input")]);
    if (inputs.every((input) => input.reportValidity())) location.assign(withParams({ formula: inputs.map(({ value }) => value.toUpperCase()) }));
  });
}
