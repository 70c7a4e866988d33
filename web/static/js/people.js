/** The rule editor and the sizes of segments. */
import { create, enhance, request } from "./core.js";
import { join, split } from "./escape.js";
import { arityOf, offerOperators } from "./filter.js";
import { findValues } from "./picker.js";

const typingPause = 250;

/** @param {string} address */
async function fetchCount(address) {
  const { people, ...words } = await (await request(address)).json();
  return { count: people.toLocaleString("en"), ...words };
}

enhance("[data-count]", async (element) => {
  element.textContent = await fetchCount(element.dataset.count).then(
    ({ count }) => count,
    (error) => error.message,
  );
  if (element.dataset.singular && element.textContent === "1") element.nextElementSibling.textContent = element.dataset.singular;
  element.ariaBusy = "false";
});

/**
 * Returns the line of a condition, followed by those of its filters.
 * @param {Element} line
 */
function withFilters(line) {
  const lines = [line];
  for (let next = line.nextElementSibling; !line.matches(".where") && next?.matches(".where"); next = next.nextElementSibling) lines.push(next);
  return lines;
}

/**
 * Offers the common values of the field that an input is about.
 * @param {HTMLFormElement} form
 * @param {HTMLInputElement} input
 */
async function offerValues(form, input) {
  const [field, operator] = /** @type {HTMLSelectElement[]} */ ([...(input.closest(".line")?.querySelectorAll("select:not([name=kind])") ?? [])]);
  const isList = operator && arityOf(operator) === "many";
  const earlier = isList ? split(input.value, ",") : [input.value];
  const found = await findValues(form.dataset.values ?? "", earlier.pop() ?? "", field?.value ?? "event").catch(() => []);
  const options = found.map(({ value, label }) => create("option", { value: isList ? join([...earlier, value], ",") : value }, label ?? ""));
  if (document.activeElement === input) input.list?.replaceChildren(...options);
}

/**
 * Fits a line's operators to its field, and its inputs to its operator.
 * @param {any} line
 * @param {boolean} keepsOperator whether the chosen one stays on offer, as that of a saved rule must
 */
function fitLine(line, keepsOperator) {
  const [field, operator] = line.querySelectorAll("select:not([name=kind])");
  if (!operator) return;
  offerOperators(operator, field.selectedOptions[0].dataset.type, keepsOperator ? operator.value : undefined);
  const value = line.querySelector("[name=value]");
  value.hidden = arityOf(operator) === "none";
  value.placeholder = arityOf(operator) === "many" ? value.dataset.listHint : "";
  line.querySelector("[name=upper]").parentElement.hidden = arityOf(operator) !== "two";
}

enhance("[data-rule]", (form) => {
  const output = form.querySelector("output");
  let latest = 0;
  let timer = 0;
  const refresh = async () => {
    const turn = latest;
    const query = new URLSearchParams(/** @type {any} */ (new FormData(form)));
    const [text, who] = await fetchCount(`${form.dataset.rule}?${query}`).then(
      ({ count, note, format = output.dataset.format, who = output.dataset.users }) => [format.replace("{count}", count) + (note ? ` · ${note}` : ""), who],
      (error) => [error.message],
    );
    if (turn !== latest) return;
    Object.assign(output, { textContent: text, ariaBusy: "false" });
    if (who) form.querySelector("[data-who]").textContent = who;
  };
  const changed = () => {
    latest++;
    output.ariaBusy = "true";
    clearTimeout(timer);
    timer = setTimeout(() => {
      refresh();
      if (document.activeElement?.matches("[list]")) offerValues(form, /** @type {any} */ (document.activeElement));
    }, typingPause);
  };
  for (const line of form.querySelectorAll(".line")) fitLine(line, true);
  form.addEventListener("input", (/** @type {any} */ { target }) => {
    if (target.matches(".line select")) fitLine(target.closest(".line"), target.name === "operator");
    if (target.name !== "title") changed();
  });
  // A rule keeps an event's own name, which outlasts its readable one.
  form.addEventListener("change", (/** @type {any} */ { target }) => {
    const offered = [...(target.list?.options ?? [])];
    const meant = offered.find(({ value }) => value === target.value) ?? offered.find(({ text }) => text && text === target.value);
    if (meant) target.value = meant.value;
  });
  form.addEventListener("focusin", (/** @type {any} */ { target }) => target.list && offerValues(form, target));
  form.addEventListener("click", (/** @type {any} */ { target }) => {
    const button = target.closest("[data-add], [data-remove]");
    if (!button) return;
    const line = button.closest(".line");
    if (button.dataset.add) {
      const added = form.querySelector(`template[data-kind=${button.dataset.add}]`).content.firstElementChild.cloneNode(true);
      if (line) withFilters(line).at(-1)?.after(added);
      else form.querySelector(".lines").append(added);
      fitLine(added, false);
      added.querySelector("select").focus();
    } else {
      for (const gone of withFilters(line)) gone.remove();
      form.querySelector(".actions [data-add]").focus();
    }
    changed();
  });
  changed();
});
