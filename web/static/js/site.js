/** Menus, preferences, help and progress. */
import { create, enhance, on, url } from "./core.js";

const root = document.documentElement;

/**
 * @param {string} name
 * @param {string} value
 */
function remember(name, value) {
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS
  document.cookie = `footfall_${name}=${value}; path=${url("/")}; max-age=31536000; samesite=lax`;
}

on("click", "[data-language]", (button) => {
  remember("language", button.dataset.language);
  location.reload();
});

on("click", "[data-toggle-theme]", () => {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  remember("theme", root.dataset.theme);
  dispatchEvent(new Event("themechange"));
});

on("click", ".menu-toggle", (button) => {
  button.ariaExpanded = String(button.ariaExpanded !== "true");
});

// On a narrow screen the open page's tab may lie beyond the edge.
enhance(".place-tabs:has([aria-current])", (tabs) => {
  const tab = tabs.querySelector("[aria-current]").getBoundingClientRect();
  tabs.scrollLeft = tab.left + tab.width / 2 - root.clientWidth / 2;
});

on("click", "[data-copy]", async (button) => {
  const code = button.parentElement.querySelector("code");
  getSelection()?.selectAllChildren(code);
  if (!navigator.clipboard) return; // without HTTPS, the selection is the most that a page can do
  await navigator.clipboard.writeText(code.textContent);
  button.classList.add("copied");
  setTimeout(() => button.classList.remove("copied"), 1500);
});

on("change", "form[data-submit-on-change]", (form) => form.requestSubmit());

on("submit", "form[data-confirm]", (form, event) => {
  if (!confirm(form.dataset.confirm)) event.preventDefault();
});

enhance("details.dropdown", (/** @type {HTMLDetailsElement} */ dropdown) => {
  const popover = /** @type {HTMLElement} */ (dropdown.querySelector(".popover"));
  dropdown.addEventListener("toggle", () => {
    popover.style.translate = "";
    const overflow = popover.getBoundingClientRect().right + scrollX - root.clientWidth + 12;
    if (dropdown.open && overflow > 0) popover.style.translate = `${-overflow}px`;
  });
});

for (const type of ["pointerdown", "focusin"]) {
  document.addEventListener(type, (event) => {
    for (const dropdown of document.querySelectorAll("details.dropdown[open]")) {
      if (!event.composedPath().includes(dropdown)) dropdown.removeAttribute("open");
    }
  });
}

on("keydown", "details.dropdown[open]", (dropdown, event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[/** @type {string} */ (event.key)];
  if (event.key === "Escape") {
    dropdown.open = false;
    dropdown.querySelector("summary").focus();
  } else if (step && event.target.matches("summary, .item, [type=search]")) {
    event.preventDefault();
    const stops = [...dropdown.querySelectorAll("[type=search], .item")].filter((stop) => stop.offsetParent);
    stops.at((stops.indexOf(event.target) + step) % stops.length)?.focus();
  }
});

// One tip serves the whole page, outside any table that would clip it.
const tip = create("div", { className: "tip", hidden: true, ariaHidden: "true" });
document.body.append(tip);
for (const type of ["pointerover", "focusin"]) {
  on(type, "body", (_, event) => {
    const source = event.target.closest("[data-tip]");
    tip.hidden = !source;
    if (!source) return;
    const box = source.getBoundingClientRect();
    tip.textContent = source.dataset.tip;
    tip.style.left = "0";
    tip.style.left = `${Math.max(8, Math.min(box.left - 20, root.clientWidth - tip.offsetWidth - 8))}px`;
    tip.style.top = `${box.bottom + 8}px`;
  });
}
addEventListener("scroll", () => tip.toggleAttribute("hidden", true), { passive: true });

addEventListener("beforeunload", () => root.classList.add("loading"));
addEventListener("pageshow", () => root.classList.remove("loading"));

// Sorting and paging load a new page, which should open where the reader was.
on("click", "thead a", () => sessionStorage.setItem("scroll", String(scrollY)));
on("click", ".pager a", (link) => sessionStorage.setItem("scroll", String(link.closest(".card").offsetTop - 60)));
if (sessionStorage.getItem("scroll")) scrollTo(0, Number(sessionStorage.getItem("scroll")));
sessionStorage.removeItem("scroll");

// So does a control, and someone at the keyboard should not have to tab back to it.
on("keydown", "[data-param]", (control) => sessionStorage.setItem("focus", control.dataset.param));
addEventListener("pointerdown", () => sessionStorage.removeItem("focus"));
const used = document.querySelector(`[data-param="${CSS.escape(sessionStorage.getItem("focus") ?? "")}"]`);
/** @type {HTMLElement | null | undefined} */ (used?.querySelector("summary, [aria-current], input:not([type=hidden])") ?? used)?.focus();
sessionStorage.removeItem("focus");
