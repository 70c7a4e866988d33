/** Keeps a digest's preview in step with its form. */
import { enhance } from "./core.js";

enhance("iframe[data-previews]", (/** @type {HTMLIFrameElement} */ frame) => {
  const form = /** @type {HTMLFormElement} */ (document.getElementById(frame.dataset.previews ?? ""));
  const address = new URL(frame.src);
  const settle = () => {
    frame.ariaBusy = "false";
    const page = frame.contentDocument?.documentElement;
    if (page) frame.style.height = `${page.offsetHeight + 2}px`;
  };
  frame.addEventListener("load", settle);
  if (frame.contentDocument?.URL === frame.src) settle();
  else frame.ariaBusy = "true";
  for (const name of ["dashboard", "every", "language", "as"]) {
    const field = /** @type {HTMLSelectElement} */ (form.elements.namedItem(name));
    field.addEventListener("change", () => {
      address.searchParams.set(name, field.value);
      frame.ariaBusy = "true";
      frame.contentWindow?.location.replace(address); // setting src would add to the history
    });
  }
});
