/** Lists that suggest fields and values. */
import { create, enhance, request, withParams } from "./core.js";
import { join } from "./escape.js";

/**
 * @typedef {object} Suggestion
 * @property {string} value
 * @property {string} [label]
 * @property {number} [count]
 * @property {boolean} [dimension]
 * @property {string} [type]
 * @property {string} [type_label]
 * @property {string} [example]
 * @property {string[]} [events]
 * @property {string} [description]
 * @property {string} [group] the heading under which it is listed
 */

const typingPause = 120;
const mostOfAGroup = 100;

/**
 * Fetches the common values of a field that contain some text.
 * @param {string} source
 * @param {string} typed
 * @param {string} [field] unless the source names it
 * @returns {Promise<Suggestion[]>}
 */
export async function findValues(source, typed, field) {
  const address = new URL(source, location.href);
  if (field) address.searchParams.set("for", field);
  address.searchParams.set("q", typed);
  return (await request(address)).json();
}

/** @type {Map<string, Suggestion[]>} */
const fieldsBySource = new Map();

/**
 * Searches a report's fields, which are fetched once and come in groups. The properties of the events of the
 * control's row, or else of its page, form the first group.
 * @param {HTMLElement} control
 * @param {string} source
 * @param {string} typed
 */
export async function findFields(control, source, typed) {
  /** @type {Suggestion[]} */
  const fields = fieldsBySource.get(source) ?? (await (await request(source)).json());
  fieldsBySource.set(source, fields);
  const around = (/** @type {string} */ name) => control.closest(`[${name}]`)?.getAttribute(name);
  /** @type {string[]} */
  const chosen = JSON.parse(around("data-row-events") ?? control.dataset.events ?? "null") ?? [];
  const unwanted = around("data-without-fields")?.split(" ") ?? [];
  if (control.dataset.picker !== "by") unwanted.push("times"); // it is counted for a breakdown, and no event has it
  const isOwn = (/** @type {Suggestion} */ field) => field.events?.some((event) => chosen.includes(event));
  const found = fields.filter(({ value, label, description }) => !unwanted.includes(value) && `${value} ${label} ${description ?? ""}`.toLowerCase().includes(typed.toLowerCase()));
  const group = control.querySelector(".suggestions")?.getAttribute("data-own") ?? "";
  return [...found.filter(isOwn).map((field) => ({ ...field, group })), ...found.filter((field) => !isOwn(field))];
}

/**
 * Puts a heading before each group. Of a long group it keeps the first, since typing finds the others.
 * @param {Suggestion[]} found
 * @param {(suggestion: Suggestion) => HTMLElement} item
 */
function inGroups(found, item) {
  const names = [...new Set(found.map(({ group }) => group))];
  return names.flatMap((name) => {
    const members = found.filter(({ group }) => group === name).slice(0, mostOfAGroup);
    return [...(name ? [create("div", { className: "heading" }, name)] : []), ...members.map(item)];
  });
}

/**
 * What stands beside a suggestion: a value's count, or a property's example and type.
 * @param {Suggestion} suggestion
 */
function aside({ count, example, type_label }) {
  if (!type_label) return create("small", {}, count?.toLocaleString("en") ?? "");
  return create("small", { className: "about-field" }, create("span", { title: example ?? "" }, example ?? ""), create("span", { className: "type" }, type_label));
}

/**
 * Wires up the "search" template inside a container, and returns a function that starts it afresh.
 * @param {Element} container
 * @param {(typed: string) => Promise<Suggestion[]>} find
 * @param {(picked: Suggestion) => void} pick
 */
export function suggest(container, find, pick) {
  const input = /** @type {HTMLInputElement} */ (container.querySelector("[type=search]"));
  const list = /** @type {HTMLElement} */ (container.querySelector(".suggestions"));
  let latest = 0;
  let timer = 0;
  /** @param {Suggestion} suggestion */
  const item = (suggestion) =>
    create(
      "button",
      { className: "item", type: "button", value: suggestion.value, title: suggestion.description ?? "", onclick: () => pick(suggestion) },
      suggestion.label ?? suggestion.value,
      aside(suggestion),
    );
  const refresh = async () => {
    const turn = ++latest;
    const items = await find(input.value).then(
      (found) => (found.length ? inGroups(found, item) : [create("p", {}, list.dataset.none ?? "")]),
      (error) => [create("p", {}, error.message)],
    );
    if (turn === latest) list.replaceChildren(...items);
  };
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(refresh, typingPause);
  });
  input.addEventListener("keydown", async (event) => {
    if (event.key !== "Enter" || event.isComposing || input.form) return;
    const typed = input.value;
    const found = await find(typed);
    const best = found.find(({ value }) => value === typed) ?? found.find(({ label }) => label?.toLowerCase() === typed.toLowerCase()) ?? found[0];
    if (best || typed) pick(best ?? { value: typed });
  });
  return () => {
    input.value = "";
    input.focus();
    list.replaceChildren();
    refresh();
  };
}

/**
 * Starts a list as its menu opens. The toggle event comes later, and would wipe what has been typed by then.
 * @param {HTMLDetailsElement} menu
 * @param {() => void} start
 */
export function whenOpened(menu, start) {
  menu.querySelector("summary")?.addEventListener("click", (event) => {
    event.preventDefault();
    if (menu.toggleAttribute("open")) start();
  });
}

/**
 * Leaves out lists, which cannot be units, and puts the likeliest first: a workspace before an operating system.
 * @param {Suggestion[]} fields
 */
function asUnits(fields) {
  const rank = (/** @type {Suggestion} */ { value }) => (value.startsWith("prop.") ? 0 : value === "account" ? 1 : 2);
  return fields.filter(({ type }) => type !== "list").sort((a, b) => rank(a) - rank(b));
}

enhance("[data-picker]", (picker) => {
  const { picker: name, mode, source, separator } = picker.dataset;
  /** @type {string[]} */
  const chosen = JSON.parse(picker.dataset.chosen);
  /** @param {Suggestion} field */
  const isOffered = ({ value, type }) => type !== "segment" && (mode !== "join" || !chosen.includes(value));
  const offerFields = async (/** @type {string} */ typed) => {
    const fields = (await findFields(picker, source, typed)).filter(isOffered);
    return name === "unit" ? asUnits(fields) : fields;
  };
  const start = suggest(
    picker,
    (typed) => ("ofFields" in picker.dataset ? offerFields(typed) : findValues(source, typed)),
    ({ value }) => {
      const text = separator ? join(mode === "join" ? [...chosen, value] : [value], separator) : value;
      location.assign(withParams({ [name]: mode === "add" ? [...chosen, text] : [text] }));
    },
  );
  whenOpened(picker, start);
});
