/** Lists that suggest fields and values, and the filter editor that is made of two. */
import { create, enhance, request, withParam } from "./core.js";

/** @typedef {{value: string, label?: string, count?: number, dimension?: boolean, type?: string}} Suggestion */

const typingPause = 120;

/**
 * Fetches suggestions. The server searches values; fields are few, so they are searched here.
 * @param {string} source
 * @param {Record<string, string>} query
 * @returns {Promise<Suggestion[]>}
 */
async function fetchSuggestions(source, query) {
  const address = new URL(source, location.href);
  for (const [name, value] of Object.entries(query)) address.searchParams.set(name, value);
  /** @type {Suggestion[]} */
  const all = await (await request(address)).json();
  return all
    .filter(({ value, label }) => !label || `${value} ${label}`.toLowerCase().includes(query.q.toLowerCase()))
    .sort((a, b) => Number(b.dimension ?? 0) - Number(a.dimension ?? 0));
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
      { className: "item", type: "button", value: suggestion.value, onclick: () => pick(suggestion) },
      suggestion.label ?? suggestion.value,
      create("small", {}, suggestion.count?.toLocaleString("en") ?? ""),
    );
  const refresh = async () => {
    const turn = ++latest;
    const items = await find(input.value).then(
      (found) => (found.length ? found.map(item) : [create("p", {}, list.dataset.none ?? "")]),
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
    const best = found.find(({ value }) => value === typed) ?? found[0];
    if (best || typed) pick(best ?? { value: typed });
  });
  return () => {
    input.value = "";
    input.focus();
    list.replaceChildren();
    refresh();
  };
}

enhance("[data-picker]", (picker) => {
  const { picker: name, mode, source } = picker.dataset;
  /** @type {string[]} */
  const chosen = JSON.parse(picker.dataset.chosen);
  const start = suggest(
    picker,
    async (q) => (await fetchSuggestions(source, { q })).filter(({ value, type }) => type !== "segment" && (mode !== "join" || !chosen.includes(value))),
    ({ value }) => {
      const values = mode === "set" ? [value] : [...chosen, value];
      location.assign(withParam(name, mode === "join" ? [values.join(",")] : values));
    },
  );
  picker.addEventListener("toggle", () => picker.open && start());
});

enhance("[data-filter-editor]", (editor) => {
  const [fieldStep, form] = editor.querySelectorAll("[data-step]");
  const [operator, input, back] = ["select", "[type=search]", "[data-back]"].map((part) => form.querySelector(part));
  let field = "";
  const takesList = () => ["in", "not_in"].includes(operator.value);
  const takesValue = () => !["set", "unset"].includes(operator.value);
  const listed = () => (takesList() ? input.value.split(",") : [input.value]);

  const startValues = suggest(
    form,
    () => fetchSuggestions(editor.dataset.values, { for: field, q: listed().at(-1) }),
    ({ value }) => {
      input.value = takesList() ? [...listed().slice(0, -1), value, ""].join(",") : value;
      if (takesList()) input.focus();
      else form.requestSubmit();
    },
  );
  const startFields = suggest(
    fieldStep,
    (q) => fetchSuggestions(editor.dataset.fields, { q }),
    ({ value, label, type }) => {
      field = value;
      for (const option of operator.options) option.hidden = type === "segment" && !["eq", "ne", "in", "not_in"].includes(option.value);
      if (operator.selectedOptions[0].hidden) operator.value = "eq";
      operator.dispatchEvent(new Event("change"));
      back.lastElementChild.textContent = label ?? value;
      [fieldStep.hidden, form.hidden] = [true, false];
      startValues();
    },
  );
  const restart = () => {
    [fieldStep.hidden, form.hidden] = [false, true];
    startFields();
  };
  editor.addEventListener("toggle", () => editor.open && restart());
  back.addEventListener("click", restart);
  operator.addEventListener("change", () => {
    input.hidden = input.nextElementSibling.hidden = !takesValue();
  });
  form.addEventListener("submit", (/** @type {Event} */ event) => {
    event.preventDefault();
    const value = listed().filter(Boolean).join(",");
    if (takesValue() && !value) return input.focus();
    const filter = takesValue() ? `${field}:${operator.value}:${value}` : `${field}:${operator.value}`;
    location.assign(withParam(editor.dataset.filterEditor, [...new Set([...JSON.parse(editor.dataset.chosen), filter])]));
  });
});
