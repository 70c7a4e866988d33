/** The search of the data dictionary, and the builder of definitions. */
import { create, enhance, fill, request, withParams } from "./core.js";

const typingPause = 200;

/**
 * Returns a function that fills an element anew once typing pauses. An answer that a later one overtakes is dropped.
 * @param {Element} target
 * @param {() => Promise<string>} fetchHTML
 */
function refresher(target, fetchHTML) {
  let latest = 0;
  return async () => {
    const turn = ++latest;
    target.ariaBusy = "true";
    await new Promise((resume) => setTimeout(resume, turn > 1 ? typingPause : 0));
    if (turn !== latest) return;
    const html = await fetchHTML().catch((error) => create("p", { className: "padded muted" }, error.message).outerHTML);
    if (turn !== latest) return;
    fill(target, html);
    target.ariaBusy = "false";
  };
}

/** @param {string} address */
const fetchText = async (address) => (await request(address)).text();

enhance("[data-live-search]", (form) => {
  const id = form.dataset.liveSearch;
  const refresh = refresher(/** @type {Element} */ (document.getElementById(id)), async () => {
    const page = new DOMParser().parseFromString(await fetchText(location.href), "text/html");
    return page.getElementById(id)?.innerHTML ?? "";
  });
  form.addEventListener("input", () => {
    history.replaceState(null, "", withParams({ q: [form.elements.q.value] }));
    refresh();
  });
});

// The builder's state is its address, so what is typed goes there too, and along with each of its links.
enhance("[data-builder]", (builder) => {
  const preview = /** @type {HTMLElement} */ (document.querySelector("[data-preview]"));
  const refresh = refresher(preview, () => fetchText(preview.dataset.preview + location.search));
  builder.addEventListener("input", (/** @type {any} */ { target }) => {
    if (!target.matches("[form=definition]")) return;
    history.replaceState(null, "", withParams({ [target.name]: [target.value] }));
    for (const link of builder.querySelectorAll("a[href*='?']")) {
      const address = new URL(link.href);
      address.searchParams.set(target.name, target.value);
      link.href = address.href;
    }
    if (!target.closest(".naming")) refresh();
  });
  refresh();
});
