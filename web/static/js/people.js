/** The rule editor, the sizes of segments, and the names of events. */
import { create, enhance, on, request } from "./core.js";

const typingPause = 250;

/** @param {string} address */
async function fetchCount(address) {
  const { people } = await (await request(address)).json();
  return people.toLocaleString("en");
}

enhance("[data-count]", async (element) => {
  element.textContent = await fetchCount(element.dataset.count).catch((error) => error.message);
  if (element.dataset.one && element.textContent === "1") element.nextElementSibling.textContent = element.dataset.one;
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
  const address = new URL(form.dataset.values ?? "", location.href);
  const field = /** @type {HTMLSelectElement | null | undefined} */ (input.parentElement?.querySelector("select[name=name]"));
  address.searchParams.set("for", field?.value ?? "event");
  address.searchParams.set("q", input.value);
  /** @type {{value: string, label?: string}[]} */
  const found = await request(address).then((response) => response.json(), () => []);
  if (document.activeElement === input) input.list?.replaceChildren(...found.map(({ value, label }) => create("option", { value }, label ?? "")));
}

enhance("[data-rule]", (form) => {
  const output = form.querySelector("output");
  let latest = 0;
  let timer = 0;
  const refresh = async () => {
    const turn = latest;
    const query = new URLSearchParams(/** @type {any} */ (new FormData(form)));
    const text = await fetchCount(`${form.dataset.rule}?${query}`).then(
      (count) => output.dataset.format.replace("{count}", count),
      (error) => error.message,
    );
    if (turn === latest) Object.assign(output, { textContent: text, ariaBusy: "false" });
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
  form.addEventListener("input", (/** @type {any} */ { target }) => target.name !== "title" && changed());
  form.addEventListener("focusin", (/** @type {any} */ { target }) => target.list && offerValues(form, target));
  form.addEventListener("click", (/** @type {any} */ { target }) => {
    const button = target.closest("[data-add], [data-remove]");
    if (!button) return;
    const line = button.closest(".line");
    if (button.dataset.add) {
      const added = form.querySelector(`template[data-kind=${button.dataset.add}]`).content.firstElementChild.cloneNode(true);
      if (line) withFilters(line).at(-1)?.after(added);
      else form.querySelector(".lines").append(added);
      added.querySelector("select").focus();
    } else {
      for (const gone of withFilters(line)) gone.remove();
      form.querySelector(".actions [data-add]").focus();
    }
    changed();
  });
  changed();
});

on("change", "[data-name-event]", (form) => form.requestSubmit());

on("submit", "[data-name-event]", async (form, event) => {
  event.preventDefault();
  const output = form.querySelector("output");
  const problem = await request(form.action, { method: "POST", body: new URLSearchParams(/** @type {any} */ (new FormData(form))) }).then(
    () => "",
    (error) => error.message,
  );
  Object.assign(output, { textContent: problem || output.dataset.saved, className: problem ? "failed" : "" });
});
