/** The funnel's step builder. */
import { enhance, request } from "./core.js";
import { suggest } from "./picker.js";

/** @typedef {{value: string, label?: string, count?: number, isPage?: boolean}} Step */

/**
 * @param {string} source
 * @param {string} field
 * @param {string} typed
 * @returns {Promise<Step[]>}
 */
async function fetchValues(source, field, typed) {
  const address = new URL(source, location.href);
  address.searchParams.set("for", field);
  address.searchParams.set("q", typed);
  return (await request(address)).json();
}

/**
 * Opens the funnel with one step changed or added. A page is a page view with a filter.
 * @param {number} number 0 for a new step
 * @param {Step} picked
 * @param {boolean} either whether the step keeps its events
 */
function setStep(number, picked, either) {
  const query = new URLSearchParams(location.search);
  const steps = query.getAll("step").filter(Boolean);
  const index = (number || steps.length + 1) - 1;
  const filter = `filter${index + 1}`;
  const filters = query.getAll(filter).filter((text) => either || !text.startsWith("page:eq:"));
  if (picked.isPage) filters.unshift(`page:eq:${picked.value}`);
  const event = picked.isPage ? "page_view" : picked.value;
  steps[index] = either ? `${steps[index]}|${event}` : event;
  for (const name of ["step", filter, "offset"]) query.delete(name);
  for (const step of steps) query.append("step", step);
  for (const text of filters) query.append(filter, text);
  location.assign(`${location.pathname}?${query}`);
}

enhance("[data-step-picker]", (picker) => {
  const { values, pageLabel } = picker.closest("[data-values]").dataset;
  const either = "either" in picker.dataset;
  const start = suggest(
    picker,
    async (typed) => {
      const [events, pages] = await Promise.all([fetchValues(values, "event", typed), either ? [] : fetchValues(values, "page", typed)]);
      return [...events, ...pages.map((page) => ({ ...page, label: `${pageLabel} · ${page.value}`, isPage: true }))];
    },
    (picked) => setStep(Number(picker.dataset.stepPicker), picked, either),
  );
  picker.addEventListener("toggle", () => picker.open && start());
});
