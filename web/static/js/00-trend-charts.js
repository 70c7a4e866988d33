/** What JSON cannot say about maps and rings. This module must listen before chart.js draws. */
import { on } from "./core.js";

const language = document.documentElement.lang;

/**
 * Shades by the square root, or one large country would leave all others pale.
 * @param {any} options
 * @param {{titles?: string[], labelled?: boolean}} chart
 */
function completeMap(options, chart) {
  const [series] = options.series;
  const names = new Intl.DisplayNames([language], { type: "region" });
  chart.titles = chart.titles?.map((code) => (/^[A-Z]{2}$/.test(code) && names.of(code)) || code);
  const data = series.data ?? [];
  const peak = Math.max(...data.map((/** @type {any} */ country) => Math.abs(country.value))) || 1;
  for (const country of data) {
    const areaColor = "var(--accent-solid)";
    const opacity = 0.18 + 0.82 * Math.sqrt(Math.abs(country.value) / peak);
    Object.assign(country, { itemStyle: { areaColor, opacity }, emphasis: { itemStyle: { areaColor, opacity: 1, borderColor: "var(--text)" } } });
  }
  const itemStyle = { areaColor: "var(--line)", borderColor: "var(--surface)", borderWidth: 0.6 };
  Object.assign(series, {
    map: "world", top: 0, bottom: 0, left: 0, right: 0, preserveAspect: true, aspectScale: 0.85, itemStyle, selectedMode: false, showLegendSymbol: false,
    emphasis: { itemStyle, label: { show: Boolean(chart.labelled), color: "var(--text)" } },
  });
  const tooltip = options.tooltip.formatter;
  options.tooltip.formatter = (/** @type {any} */ hovered) => (hovered.data ? tooltip({ ...hovered, color: "var(--accent-solid)" }) : "");
}

/** @param {any} options */
function completeRing(options) {
  const [series] = options.series;
  const value = series.label?.formatter;
  const percent = (/** @type {any} */ slice) => (slice.percent / 100).toLocaleString(language, { style: "percent", maximumFractionDigits: 1 });
  series.itemStyle = { borderColor: "var(--surface)", borderWidth: 2 };
  series.label = { color: "var(--text)", formatter: (/** @type {any} */ slice) => [slice.name, value?.(slice), percent(slice)].filter(Boolean).join(" · ") };
}

on("chartoptions", ".chart", (_, { detail: { options, chart } }) => {
  if (options.series?.[0]?.type === "map") completeMap(options, chart);
  if (options.series?.[0]?.type === "pie") completeRing(options);
});
