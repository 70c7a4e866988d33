/** The search that Ctrl-K opens: a combobox whose options the server renders. */
import { enhance, on, request } from "./core.js";

/** How long typing must rest before names are searched, and before people are, which reads the events. */
const pauses = { quick: 60, slow: 250 };

class Finder {
  /** @param {HTMLDialogElement} dialog */
  constructor(dialog) {
    this.dialog = dialog;
    this.input = /** @type {HTMLInputElement} */ (dialog.querySelector("input"));
    this.list = /** @type {HTMLElement} */ (dialog.querySelector("[role=listbox]"));
    this.status = /** @type {HTMLElement} */ (dialog.querySelector("[role=status]"));
    this.parts = [.../** @type {NodeListOf<HTMLElement>} */ (dialog.querySelectorAll("[data-source]"))];
    this.searching = new AbortController();
    /** One for each part, settled once that shows what belongs to the typed text. @type {Promise<void>[]} */
    this.answers = [];
  }

  get options() {
    return [.../** @type {NodeListOf<HTMLAnchorElement>} */ (this.list.querySelectorAll("[role=option]"))];
  }

  get chosen() {
    return this.options.find((option) => option.ariaSelected === "true");
  }

  open() {
    this.dialog.showModal();
    this.input.select();
    this.search();
  }

  /** @param {HTMLElement | undefined} chosen */
  choose(chosen) {
    for (const [i, option] of this.options.entries()) {
      option.id = `finding-${i}`;
      option.ariaSelected = String(option === chosen);
    }
    if (chosen) this.input.setAttribute("aria-activedescendant", chosen.id);
    else this.input.removeAttribute("aria-activedescendant");
  }

  /** @param {number} step */
  move(step) {
    const { options, chosen } = this;
    const next = options.at(((chosen ? options.indexOf(chosen) : -1) + step) % options.length);
    this.choose(next);
    (next === options[0] ? next?.parentElement : next)?.scrollIntoView({ block: "nearest" });
  }

  async search() {
    this.searching.abort();
    this.searching = new AbortController();
    const { signal } = this.searching;
    const { waiting = "", results = "", none = "" } = this.dialog.dataset;
    this.list.ariaBusy = "true";
    this.status.textContent = waiting;
    this.answers = this.parts.map((part) => this.load(part, signal));
    const failure = (await Promise.allSettled(this.answers)).find((answer) => answer.status === "rejected");
    if (signal.aborted) return;
    const found = this.options.length;
    this.status.textContent = failure?.reason.message ?? (found ? results.replace("{n}", String(found)) : none);
    this.list.ariaBusy = "false";
  }

  /**
   * The quick part keeps its old options until the new ones come, so that the list does not flicker.
   * @param {HTMLElement} part
   * @param {AbortSignal} signal
   */
  async load(part, signal) {
    const typed = this.input.value.trim();
    const isSlow = "slow" in part.dataset;
    if (isSlow) part.replaceChildren();
    if (isSlow && !typed) return;
    if (typed) await new Promise((resume) => setTimeout(resume, isSlow ? pauses.slow : pauses.quick));
    let html = "";
    try {
      html = await (await request(`${part.dataset.source}?${new URLSearchParams({ q: typed })}`, { signal })).text();
    } finally {
      if (!signal.aborted) {
        part.innerHTML = html;
        if (!isSlow) this.list.scrollTop = 0;
        this.choose((isSlow && this.chosen) || this.options[0]);
        this.list.hidden = !this.chosen;
        this.input.ariaExpanded = String(!this.list.hidden);
      }
    }
  }

  /** Someone who types faster than the server answers still gets what they typed. */
  async follow() {
    const { signal } = this.searching;
    for (const answer of this.answers) {
      await answer.catch(() => {});
      if (signal.aborted) return;
      if (this.chosen) return this.chosen.click();
    }
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !(step || event.key === "Enter")) return;
    event.preventDefault();
    if (step) this.move(step);
    else this.follow();
  }
}

enhance("dialog.finder", (/** @type {HTMLDialogElement} */ dialog) => {
  const finder = new Finder(dialog);
  finder.input.addEventListener("input", () => finder.search());
  finder.input.addEventListener("keydown", (event) => finder.press(event));
  dialog.addEventListener("close", () => dialog.open || finder.searching.abort());
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  on("pointermove", ".finder [role=option]", (option) => finder.choose(option));
  on("click", "[data-open-search]", () => finder.open());
  addEventListener("pagehide", () => dialog.close());
  addEventListener("keydown", (event) => {
    if (event.key?.toLowerCase() !== "k" || !(event.ctrlKey || event.metaKey) || event.shiftKey || event.altKey) return;
    event.preventDefault();
    if (dialog.open) dialog.close();
    else finder.open();
  });
});

enhance(".search-button kbd", (key) => {
  if (/Mac|iPad/.test(navigator.userAgent)) key.textContent = "⌘ K";
});
