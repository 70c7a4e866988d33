/** Offers the browser's time zones, and starts with its own. */
import { create, enhance } from "./core.js";

enhance("[data-time-zone]", (/** @type {HTMLInputElement} */ input) => {
  input.value ||= new Intl.DateTimeFormat().resolvedOptions().timeZone;
  input.list?.append(...Intl.supportedValuesOf("timeZone").map((value) => create("option", { value })));
});
