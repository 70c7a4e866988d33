/** Keeps what was typed into a form while other controls of its page load the page again. */
import { enhance } from "./core.js";

enhance("form[data-draft]", (/** @type {HTMLFormElement} */ form) => {
  const key = `draft ${location.pathname}`;
  const isSamePage = document.referrer !== "" && new URL(document.referrer).pathname === location.pathname;
  /** @type {Record<string, string>} */
  const typed = JSON.parse((isSamePage && sessionStorage.getItem(key)) || "{}");
  const keep = () => sessionStorage.setItem(key, JSON.stringify(typed));
  keep();
  for (const [name, value] of Object.entries(typed)) {
    const field = /** @type {HTMLInputElement | HTMLSelectElement | null} */ (form.elements.namedItem(name));
    const isGone = field instanceof HTMLSelectElement && ![...field.options].some((option) => option.value === value);
    if (!field || isGone) continue;
    field.value = value;
    field.dispatchEvent(new Event("change"));
  }
  for (const type of ["input", "change"]) {
    form.addEventListener(type, (event) => {
      const field = /** @type {HTMLInputElement} */ (event.target);
      if (field.type === "checkbox") return; // its value is not what was typed
      typed[field.name] = field.value;
      keep();
    });
  }
});
