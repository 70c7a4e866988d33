/** The funnel's step builder and its window, and the rows of events that are built like its steps. */
import { enhance, on, withParams } from "./core.js";
import { join, split } from "./escape.js";
import { findValues, suggest, whenOpened } from "./picker.js";

/** @typedef {{value: string, label?: string, count?: number, isPage?: boolean}} Step */

const pageView = "page_view";
const isPage = "page:eq:";

/** @param {Step} picked */
const eventOf = (picked) => join([picked.isPage ? pageView : picked.value], "|");

/**
 * A page is a page view with a filter, which replaces that of the page before.
 * @param {Step} picked
 * @param {string[]} filters
 */
function filtersOf(picked, filters) {
  return [...(picked.isPage ? [isPage + join([picked.value], "")] : []), ...filters.filter((text) => !text.startsWith(isPage))];
}

/**
 * Opens the funnel with one step changed or added.
 * @param {number} number 0 for a new step
 * @param {Step} picked
 */
function setStep(number, picked) {
  const query = new URLSearchParams(location.search);
  const steps = query.getAll("step").filter(Boolean);
  const at = number || steps.length + 1;
  steps[at - 1] = eventOf(picked);
  location.assign(withParams({ step: steps, [`filter${at}`]: filtersOf(picked, query.getAll(`filter${at}`)), [`page${at}`]: [] }));
}

/**
 * Lets another event or page fill a step too. A filter on the page would hold for every event of the step,
 * so the page moves to the parameter that narrows page views alone.
 * @param {number} number
 * @param {Step} picked
 */
function widenStep(number, picked) {
  const query = new URLSearchParams(location.search);
  const steps = query.getAll("step").filter(Boolean);
  const events = split(steps[number - 1], "|");
  const filters = query.getAll(`filter${number}`);
  const pages = new Set(query.getAll(`page${number}`));
  const own = filters.findIndex((text) => text.startsWith(isPage));
  if (steps[number - 1] === pageView && own >= 0 && !pages.size) pages.add(split(filters.splice(own, 1)[0].slice(isPage.length), "")[0]);
  if (picked.isPage && (pages.size || !events.includes(pageView))) pages.add(picked.value);
  if (!picked.isPage && picked.value === pageView) pages.clear();
  steps[number - 1] = join([...new Set([...events, picked.isPage ? pageView : picked.value])], "|");
  location.assign(withParams({ step: steps, [`filter${number}`]: filters, [`page${number}`]: [...pages] }));
}

/**
 * Offers events, and pages unless the picker is for events alone.
 * @param {HTMLDetailsElement} picker
 * @param {boolean} withPages
 * @param {(picked: Step) => void} pick
 */
function offerSteps(picker, withPages, pick) {
  const { values = "", pageLabel } = /** @type {HTMLElement} */ (picker.closest("[data-values]")).dataset;
  /** @param {string} typed */
  const find = async (typed) => {
    const [events, pages] = await Promise.all([findValues(values, typed, "event"), withPages ? findValues(values, typed, "page") : []]);
    return [...events, ...pages.map((page) => ({ ...page, label: `${pageLabel} · ${page.value}`, isPage: true }))];
  };
  whenOpened(picker, suggest(picker, find, pick));
}

enhance("[data-step-picker]", (picker) => {
  const change = "either" in picker.dataset ? widenStep : setStep;
  offerSteps(picker, true, (picked) => change(Number(picker.dataset.stepPicker), picked));
});

enhance("[data-event-picker]", (picker) => {
  const { eventPicker: name, where } = picker.dataset;
  offerSteps(picker, Boolean(where), (picked) => {
    const query = new URLSearchParams(location.search);
    const changes = where
      ? { [name]: [eventOf(picked)], [where]: filtersOf(picked, query.getAll(where)) }
      : { [name]: [...new Set([...query.getAll(name), eventOf(picked)])] };
    location.assign(withParams(changes));
  });
});

on("submit", "[data-duration]", (form, event) => {
  event.preventDefault();
  location.assign(withParams({ [form.dataset.duration]: [form.querySelector("input").valueAsNumber + form.querySelector("select").value] }));
});
