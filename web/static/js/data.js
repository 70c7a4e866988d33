/** The Data page: uploading a file, changing how it is read, and loading it. */

import { enhance, fill, on, request } from "./core.js";

/** @param {string} selector */
const find = (selector) => /** @type {any} */ (document.querySelector(selector));

/**
 * Sends a file and opens its preview. Unlike fetch, XMLHttpRequest tells how far it is.
 * @param {HTMLElement} zone
 * @param {File | undefined} file
 */
function upload(zone, file) {
  if (!file) return;
  const [progress, failure] = [find(".drop progress"), find(".drop .error")];
  const sending = new XMLHttpRequest();
  sending.open("POST", `${zone.dataset.upload}?name=${encodeURIComponent(file.name)}`);
  sending.setRequestHeader("Accept", "application/json");
  sending.responseType = "json";
  sending.upload.onprogress = (event) => {
    progress.value = event.loaded / event.total;
  };
  sending.onloadend = () => {
    progress.hidden = true;
    find(".drop input").value = "";
    if (sending.status === 201) return location.assign(sending.response.url);
    failure.textContent = sending.response?.detail ?? document.body.dataset.failed;
    failure.hidden = false;
  };
  [progress.hidden, failure.hidden] = [false, true];
  sending.send(file);
}

// The whole page takes the drop, since a near miss would make the browser open the file instead.
enhance("[data-upload]", (zone) => {
  zone.addEventListener("change", () => upload(zone, find(".drop input").files[0]));
  document.addEventListener("dragleave", () => zone.classList.remove("over"));
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    upload(zone, event.dataTransfer?.files[0]);
  });
});

/** @param {unknown} error */
function showFailure(error) {
  find("#load-failure").textContent = error instanceof Error ? error.message : "";
  find("#load-failure").hidden = !error;
}

function choices() {
  const filled = [...new FormData(find("[data-mapping]"))].filter(([, value]) => value !== "");
  return new URLSearchParams(/** @type {string[][]} */ (filled));
}

async function refreshPreview() {
  const query = `?${choices()}`;
  const html = await (await request(location.pathname + query)).text();
  if (query !== `?${choices()}`) return;
  const [focused, opened] = [document.activeElement?.getAttribute("name"), find("#more-fields")?.open];
  fill(find("[data-preview]"), new DOMParser().parseFromString(html, "text/html").querySelector("[data-preview]")?.innerHTML ?? "");
  find("#more-fields")?.toggleAttribute("open", Boolean(opened));
  find(`[data-mapping] [name="${focused}"]`)?.focus();
  history.replaceState(null, "", query);
}

/** @param {string} overlap */
async function load(overlap) {
  find("#load-result").replaceChildren();
  [find("[data-preview]").hidden, find("#loading").hidden] = [true, false];
  const response = await request(`${location.pathname}?${choices()}&overlap=${overlap}`, { method: "POST" });
  const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop() ?? "";
    for (const { share, html } of lines.map((line) => JSON.parse(line))) {
      if (html) return fill(find("#load-result"), html);
      find("#loading progress").value = 0.9 * share; // storing the last batch takes the rest
    }
  }
  throw new Error(document.body.dataset.failed);
}

on("change", "[data-mapping]", () => refreshPreview().then(showFailure, showFailure));
on("submit", "[data-mapping]", (_, event) => event.preventDefault());

on("click", "[data-load]", async (button) => {
  try {
    showFailure(null);
    await load(button.dataset.load);
  } catch (error) {
    showFailure(error);
    find("[data-preview]").hidden = false;
  }
  find("#loading").hidden = true;
});

on("submit", "[data-undo]", (form, event) => {
  if (!confirm(form.dataset.undo)) event.preventDefault();
});
