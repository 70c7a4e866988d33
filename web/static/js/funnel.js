/** The funnel's step builder, and its window. */
import { enhance, on, withParams } from "./core.js";
import { join, split } from "./escape.js";
import { findValues, suggest, whenOpened } from "./picker.js";

/** @typedef {{value: string, label?: string, count?: number, isPage?: boolean}} Step */

const pageView = "page_view";
const isPage = "page:eq:";

/**
 * Opens the funnel with one step changed or added. A page is a page view with a filter.
 * @param {number} number 0 for a new step
 * @param {Step} picked
 */
function setStep(number, picked) {
  const query = new URLSearchParams(location.search);
  const steps = query.getAll("step").filter(Boolean);
  const at = number || steps.length + 1;
  const filters = query.getAll(`filter${at}`).filter((text) => !text.startsWith(isPage));
  if (picked.isPage) filters.unshift(isPage + join([picked.value], ""));
  steps[at - 1] = join([picked.isPage ? pageView : picked.value], "|");
  location.assign(withParams({ step: steps, [`filter${at}`]: filters, [`page${at}`]: [] }));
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

enhance("[data-step-picker]", (picker) => {
  const { values, pageLabel } = picker.closest("[data-values]").dataset;
  const change = "either" in picker.dataset ? widenStep : setStep;
  const start = suggest(
    picker,
    async (typed) => {
      const [events, pages] = await Promise.all([findValues(values, typed, "event"), findValues(values, typed, "page")]);
      return [...events, ...pages.map((page) => ({ ...page, label: `${pageLabel} · ${page.value}`, isPage: true }))];
    },
    (picked) => change(Number(picker.dataset.stepPicker), picked),
  );
  whenOpened(picker, start);
});

on("submit", "[data-duration]", (form, event) => {
  event.preventDefault();
  location.assign(withParams({ [form.dataset.duration]: [form.querySelector("input").valueAsNumber + form.querySelector("select").value] }));
});
