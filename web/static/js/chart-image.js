/** Saves a page's chart as an image. */
import { create, enhance } from "./core.js";

enhance("[data-save-image]", (button) => {
  const chart = /** @type {HTMLElement | null} */ (document.querySelector("main [data-chart]"));
  button.hidden = !chart;
  button.addEventListener("click", () => {
    const drawn = /** @type {any} */ (globalThis).echarts.getInstanceByDom(chart);
    const { backgroundColor } = getComputedStyle(chart?.closest(".card") ?? document.body);
    // The page names a lone series in its heading, which the image lacks.
    const { legend, grid } = drawn.getOption();
    if (grid?.length && !legend[0].show) drawn.setOption({ legend: { show: true }, grid: { top: 40 } });
    create("a", { href: drawn.getDataURL({ pixelRatio: 2, backgroundColor }), download: button.dataset.saveImage }).click();
    if (grid?.length) drawn.setOption({ legend: { show: legend[0].show }, grid: { top: grid[0].top } });
  });
});
