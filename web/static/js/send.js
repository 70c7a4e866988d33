/** Forms that are sent in the background, so that a refused one keeps what was typed. */
import { create, enhance, on, request } from "./core.js";

/**
 * Posts fields, and returns where the server says to go on to. A failure is shown in the container.
 * @param {string} address
 * @param {URLSearchParams} body
 * @param {Element} container
 * @returns {Promise<string | undefined>}
 */
export async function send(address, body, container) {
  container.querySelector(":scope > .error")?.remove();
  try {
    return (await (await request(address, { method: "POST", body })).json()).location;
  } catch (error) {
    container.prepend(create("p", { className: "note error", role: "alert" }, /** @type {Error} */ (error).message));
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement} [submitter]
 */
export function fieldsOf(form, submitter) {
  return new URLSearchParams(/** @type {any} */ (new FormData(form, submitter)));
}

// On the window, so that a confirmation which the document's listeners ask for comes first.
addEventListener("submit", async (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (event.defaultPrevented || form.dataset.send === undefined) return;
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  const address = event.submitter?.getAttribute("formaction") ?? form.action;
  const next = await send(address, fieldsOf(form, event.submitter ?? undefined), form);
  form.ariaBusy = String(Boolean(next));
  if (!next) return;
  if (form.dataset.send !== "reload") return location.assign(next);
  sessionStorage.setItem("reopen", form.dataset.reopen ?? "");
  sessionStorage.setItem("reveal", new URL(next, location.href).hash.slice(1));
  location.reload();
});

addEventListener("pageshow", () => {
  // What a form has added may lie far down. The browser first restores where the page was scrolled to.
  const added = document.getElementById(sessionStorage.getItem("reveal") || "none");
  if (added) requestAnimationFrame(() => added.scrollIntoView({ block: "nearest" }));
  sessionStorage.removeItem("reveal");
  for (const form of document.querySelectorAll("form[aria-busy]")) form.ariaBusy = "false";
  document.getElementById(sessionStorage.getItem("reopen") || "none")?.setAttribute("open", "");
  sessionStorage.removeItem("reopen");
});

// data-when="kind=a,b" shows a part of a form only while the field has one of the values.
enhance("form [data-when]", (/** @type {HTMLElement} */ part) => {
  const [name, values] = (part.dataset.when ?? "").split("=");
  const field = /** @type {HTMLSelectElement} */ (part.closest("form")?.elements.namedItem(name));
  const update = () => {
    part.hidden = !values.split(",").includes(field.value);
    for (const input of part.querySelectorAll("input")) input.disabled = Boolean(part.hidden);
  };
  field.addEventListener("change", update);
  addEventListener("pageshow", update);
  update();
});

// Opened here and not by default, since selecting the name a frame later could take the focus from another field.
on("click", "details.dropdown:has(> form.sheet) > summary", (summary, event) => {
  event.preventDefault();
  if (summary.parentElement.toggleAttribute("open")) summary.parentElement.querySelector("[name=name], [name=title]")?.select();
});
