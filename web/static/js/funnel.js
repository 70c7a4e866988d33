/** The funnel's step builder, and its window. */
import { enhance, on, withParams } from "./core.js";
import { join, split } from "./escape.js";
import { findValues, suggest } from "./picker.js";

/** @typedef {{value: string, label?: string, count?: number, isPage?: boolean}} Step */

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
  if (picked.isPage) filters.unshift(`page:eq:${join([picked.value], "")}`);
  const event = picked.isPage ? "page_view" : picked.value;
  steps[index] = join(either ? [...split(steps[index], "|"), event] : [event], "|");
  location.assign(withParams({ step: steps, [filter]: filters }));
}

enhance("[data-step-picker]", (picker) => {
  const { values, pageLabel } = picker.closest("[data-values]").dataset;
  const either = "either" in picker.dataset;
  const start = suggest(
    picker,
    async (typed) => {
      const [events, pages] = await Promise.all([findValues(values, typed, "event"), either ? [] : findValues(values, typed, "page")]);
      return [...events, ...pages.map((page) => ({ ...page, label: `${pageLabel} · ${page.value}`, isPage: true }))];
    },
    (picked) => setStep(Number(picker.dataset.stepPicker), picked, either),
  );
  picker.addEventListener("toggle", () => picker.open && start());
});

on("submit", "[data-duration]", (form, event) => {
  event.preventDefault();
  location.assign(withParams({ [form.dataset.duration]: [form.querySelector("input").valueAsNumber + form.querySelector("select").value] }));
});
