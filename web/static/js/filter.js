/** The filter editor: a field, an operator that suits its type, and as many values as that takes. */
import { create, enhance, withParams } from "./core.js";
import { join, split } from "./escape.js";
import { findFields, findValues, suggest, whenOpened } from "./picker.js";
import { findSegments } from "./sides.js";

/** @type {WeakMap<HTMLSelectElement, HTMLOptionElement[]>} */
const allOperators = new WeakMap();

/**
 * Leaves in a menu of operators those that suit a type, and one more if it is named.
 * @param {HTMLSelectElement} menu
 * @param {string} type
 * @param {string} [kept]
 */
export function offerOperators(menu, type, kept) {
  const [all, chosen] = [allOperators.get(menu) ?? [...menu.options], menu.value];
  allOperators.set(menu, all);
  const suitable = all.filter(({ value, dataset }) => value === kept || dataset.types?.split(" ").includes(type));
  for (const option of suitable) option.text = (type === "time" && option.dataset.timeLabel) || (option.dataset.label ?? "");
  menu.replaceChildren(...suitable);
  menu.value = suitable.some(({ value }) => value === chosen) ? chosen : suitable[0].value;
}

/**
 * Says how many values the chosen operator takes: none, one, two, many or pattern.
 * @param {HTMLSelectElement} menu
 */
export function arityOf(menu) {
  return menu.selectedOptions[0].dataset.arity;
}

/**
 * Keeps the values of a list as chips, each of which removes itself.
 * @param {HTMLElement} box
 * @param {HTMLInputElement} input
 */
function chipsIn(box, input) {
  const values = () => [...box.querySelectorAll("button")].map((chip) => chip.value);
  /** @param {string} value */
  const add = (value) => {
    if (!value || values().includes(value)) return;
    const chip = create("button", { className: "chip", type: "button", value, ariaLabel: box.dataset.remove?.replace("{value}", () => value) }, value);
    chip.addEventListener("click", () => {
      input.focus();
      chip.remove();
    });
    box.append(chip);
  };
  return { values, add };
}

/**
 * Opens the page with a further filter. An editor that starts a group takes the filter beside it along, and one
 * that has a place adds to the segment that stands there.
 * @param {HTMLElement} editor
 * @param {string} filter
 */
function addFilter(editor, filter) {
  const name = editor.dataset.filterEditor ?? "";
  /** @type {Record<string, string[]>} */
  const lists = JSON.parse(editor.dataset.lists ?? "");
  const { place, written } = editor.dataset;
  const values = place ? lists[name].with(Number(place), written + filter) : [...(lists[name] ?? []), filter];
  location.assign(withParams({ ...lists, [name]: [...new Set(values)] }));
}

enhance("[data-filter-editor]", (editor) => {
  const [fieldStep, form] = editor.querySelectorAll("[data-step]");
  const [menu, input, back, search, chipBox, bounds] = ["select", "[type=search]", "[data-back]", ".search", ".chips", ".bounds"].map((part) => form.querySelector(part));
  const [lower, upper] = bounds.querySelectorAll("input");
  const chips = chipsIn(chipBox, input);
  /** @type {import("./picker.js").Suggestion} */
  let field = { value: "" };

  const showInputs = () => {
    const arity = arityOf(menu);
    bounds.hidden = lower.disabled = !(arity === "two" || (arity === "one" && field.type === "time"));
    upper.parentElement.hidden = upper.disabled = arity !== "two";
    search.hidden = arity === "none" || !bounds.hidden;
    chipBox.hidden = arity !== "many";
    for (const bound of [lower, upper]) bound.type = field.type === "time" ? "date" : "text";
  };
  // Commas separate what is typed, unless the whole of it is a value that is on offer.
  const addTyped = () => {
    const isOffered = [...form.querySelectorAll(".item")].some((item) => item.value === input.value);
    for (const value of isOffered ? [input.value] : split(input.value, ",")) chips.add(value.trim());
  };
  // A filter keeps an event's own name, which outlasts its readable one.
  const typedValue = () => {
    const offered = [...form.querySelectorAll(".item")];
    const meant = offered.find((item) => item.value === input.value) ?? offered.find((item) => item.firstChild.textContent === input.value);
    return meant?.value ?? input.value;
  };
  const written = () => {
    const arity = arityOf(menu);
    if (arity === "many") addTyped();
    if (arity === "many" || arity === "two") return join(arity === "many" ? chips.values() : [lower.value, upper.value], ",");
    return arity === "pattern" ? input.value : join([bounds.hidden ? typedValue() : lower.value], "");
  };

  const startValues = suggest(
    form,
    (typed) => findValues(editor.dataset.values, typed, field.value),
    ({ value }) => {
      if (arityOf(menu) === "many") {
        chips.add(value);
        return input.value ? startValues() : input.focus();
      }
      input.value = arityOf(menu) === "pattern" ? value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&") : value;
      form.requestSubmit();
    },
  );
  const startFields = suggest(
    fieldStep,
    async (typed) => (await Promise.all([findSegments(editor, typed), findFields(editor, editor.dataset.fields, typed)])).flat(),
    (picked) => {
      if ("whole" in picked) return addFilter(editor, picked.value);
      field = picked;
      offerOperators(menu, field.type ?? "text");
      showInputs();
      chipBox.replaceChildren();
      lower.value = upper.value = "";
      back.lastElementChild.textContent = field.label ?? field.value;
      [fieldStep.hidden, form.hidden] = [true, false];
      startValues();
      if (search.hidden) (bounds.hidden ? menu : lower).focus();
    },
  );
  const restart = () => {
    [fieldStep.hidden, form.hidden] = [false, true];
    startFields();
  };

  whenOpened(editor, restart);
  back.addEventListener("click", restart);
  menu.addEventListener("change", showInputs);
  form.addEventListener("submit", (/** @type {Event} */ event) => {
    event.preventDefault();
    if (arityOf(menu) === "many" && input.value && document.activeElement === input) {
      addTyped(); // Enter ends a value, and only a second one the list
      return startValues();
    }
    const test = `${field.value}:${menu.value}`;
    if (arityOf(menu) === "none") return addFilter(editor, test);
    const value = written();
    if (value) addFilter(editor, `${test}:${value}`);
    else input.focus();
  });
});
