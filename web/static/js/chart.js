/** Draws the options that the server built, in the page's theme. Labels only ever become text nodes. */
import { create, enhance, request } from "./core.js";

/**
 * @typedef {object} Chart
 * @property {any} options
 * @property {string} type
 * @property {string[]} [titles]
 * @property {Record<string, string[]>} [names]
 * @property {number[]} [paired]
 * @property {Record<string, string>} [links]
 * @property {Axis[]} [axes]
 * @property {Record<number, number>} [onAxis]
 * @property {boolean} [labelled]
 * @property {string} [outlines]
 */

/** @typedef {{type: string, currency?: string, name?: string}} Axis */

const echarts = /** @type {any} */ (globalThis).echarts;
const axisWidth = 64;

const language = document.documentElement.lang;
const units = document.body.dataset.units?.split(",") ?? [];
const unitSeconds = [1, 60, 3600, 86400];

/**
 * Writes a value of one of the reports' column types.
 * @param {string} type
 * @param {number} value
 * @param {boolean} brief
 * @param {string} currency
 * @returns {string}
 */
export function format(type, value, brief = false, currency = "") {
  if (type === "seconds") {
    const unit = unitSeconds.findLastIndex((seconds) => Math.abs(value) >= 2 * seconds);
    if (unit < 0) return value.toLocaleString(language, { maximumFractionDigits: 3 }) + units[0];
    return format("number", Math.round((10 * value) / unitSeconds[unit]) / 10) + units[unit];
  }
  if (type === "rate") {
    const isSmall = Math.abs(value) < (brief ? 0.01 : 0.0005); // or an axis would repeat its labels
    return value.toLocaleString(language, { style: "percent", minimumFractionDigits: brief ? 0 : 1, maximumFractionDigits: isSmall ? 3 : 1 });
  }
  /** @type {Intl.NumberFormatOptions} */
  const money = type === "money" && /^[A-Z]{3}$/.test(currency) ? { style: "currency", currency } : {};
  const maximumFractionDigits = type === "number" && Math.abs(value) < 1 ? 4 : 2;
  if (brief) return value.toLocaleString(language, { ...money, notation: "compact", minimumFractionDigits: 0, maximumFractionDigits });
  return value.toLocaleString(language, { ...money, minimumFractionDigits: type === "money" ? 2 : 0, maximumFractionDigits });
}

/**
 * Writes a value as the axis of its series does.
 * @param {Chart} chart
 * @param {number} series
 * @param {number} value
 */
function formatOf(chart, series, value, brief = false) {
  const { type, currency } = chart.axes?.[chart.onAxis?.[series] ?? 0] ?? { type: chart.type };
  return format(type, value, brief, currency);
}

/**
 * Replaces each "var(--name)" under a colour's key by its value, which a canvas cannot look up.
 * @param {any} value
 * @param {(colour: string) => string} resolve
 * @returns {any}
 */
function withColours(value, resolve, key = "") {
  if (typeof value === "string") return /color$/i.test(key) && value.startsWith("var(--") ? resolve(value) : value;
  if (Array.isArray(value)) return value.map((item) => withColours(item, resolve, key));
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, withColours(item, resolve, name)]));
}

/**
 * @param {Chart} chart
 * @param {any} hovered
 */
function tooltip(chart, hovered) {
  const points = [hovered].flat();
  const title = (points[0].componentType === "series" && chart.titles?.[points[0].dataIndex]) || points[0].name;
  const tip = create("div", { className: "chart-tip" }, create("strong", {}, title));
  /** @type {Map<string, HTMLElement>} */
  const rows = new Map();
  for (const { seriesName, seriesIndex, dataIndex, color, value: raw } of points) {
    const value = [raw].flat().at(-1);
    if (typeof value !== "number") continue;
    if (chart.paired?.includes(seriesIndex)) {
      rows.get(seriesName)?.append(create("small", {}, formatOf(chart, seriesIndex, value)));
      continue;
    }
    if (rows.has(seriesName)) continue;
    const dot = create("i");
    dot.style.background = color;
    const name = chart.names?.[seriesName]?.[dataIndex] ?? (seriesName?.includes("\0") ? "" : seriesName);
    rows.set(seriesName, create("p", {}, dot, create("span", {}, name ?? ""), create("b", {}, formatOf(chart, seriesIndex, value))));
  }
  tip.append(...rows.values());
  return tip;
}

function theme() {
  const axis = { axisTick: { show: false }, axisLabel: { color: "var(--muted)", fontSize: 11.5, hideOverlap: true }, nameTextStyle: { color: "var(--muted)" } };
  return {
    color: [1, 2, 3, 4, 5, 6, 7, 8].map((n) => `var(--series-${n})`),
    textStyle: { fontFamily: getComputedStyle(document.body).fontFamily },
    categoryAxis: { ...axis, axisLine: { lineStyle: { color: "var(--edge)" } }, axisLabel: { ...axis.axisLabel, margin: 12 } },
    valueAxis: { ...axis, axisLine: { show: false }, splitLine: { lineStyle: { color: "var(--line)" } } },
    line: { symbol: "circle", symbolSize: 7, showSymbol: false },
    bar: { barMaxWidth: 56 },
    sankey: { label: { color: "var(--text)" } },
    legend: { textStyle: { color: "var(--muted)", lineHeight: 16 }, inactiveColor: "var(--edge)", pageTextStyle: { color: "var(--muted)" }, pageIconColor: "var(--muted)", pageIconInactiveColor: "var(--edge)" },
    tooltip: { backgroundColor: "var(--surface)", borderColor: "var(--edge)", borderRadius: 8, padding: [9, 12], axisPointer: { lineStyle: { color: "var(--edge)", type: "solid" } } },
  };
}

/**
 * Puts further value axes on the right, with the same lines as the first.
 * @param {Chart} chart
 * @param {any} options
 */
function addAxes({ axes = [], onAxis = {} }, options) {
  if (axes.length < 2) return;
  const width = innerWidth < 860 ? axisWidth * 0.75 : axisWidth;
  const colourOf = (/** @type {number} */ axis) => options.series.find((/** @type {any} */ _, /** @type {number} */ i) => (onAxis[i] ?? 0) === axis)?.itemStyle.color;
  options.yAxis = axes.map(({ name }, i) => ({
    axisLabel: name ? { color: colourOf(i) } : {},
    ...(i && { position: "right", offset: (i - 1) * width, alignTicks: true, splitLine: { show: false } }),
  }));
  for (const [series, axis] of Object.entries(onAxis)) options.series[series].yAxisIndex = axis;
}

/**
 * @param {Chart} chart
 * @param {any} options
 */
function addLabels(chart, options) {
  const position = options.yAxis?.[0].type === "category" ? "right" : "top";
  for (const [i, series] of options.series.entries()) {
    if (chart.paired?.includes(i) || series.lineStyle?.width < 2) continue;
    const formatter = (/** @type {any} */ { value }) => (typeof value === "number" && !Number.isNaN(value) ? formatOf(chart, i, value, Math.abs(value) >= 1e4) : "");
    series.label = { show: true, formatter, fontSize: 11.5, color: "var(--text)", textBorderColor: "var(--surface)", textBorderWidth: 2 };
    if (series.type === "line") Object.assign(series, { showSymbol: true, symbolSize: 4 });
    if (series.type === "line" || series.type === "bar") series.label.position = series.stack && series.type === "bar" ? "inside" : position;
    series.labelLayout = { hideOverlap: true };
  }
}

/** @param {Chart} chart */
function completeOptions(chart) {
  const options = structuredClone(chart.options);
  addAxes(chart, options);
  if (chart.labelled) addLabels(chart, options);
  const axes = [options.xAxis ?? [], options.yAxis ?? []].flat();
  const hasLegend = axes.length > 0 && new Set(options.series?.map((/** @type {any} */ series) => series.name)).size > 1;
  const allLines = options.series?.every((/** @type {any} */ series) => series.type === "line");
  // The first line matters most, so it lies on top.
  if (allLines) for (const [i, series] of options.series.entries()) series.z ??= 2 + options.series.length - i;
  for (const axis of axes) {
    if (axis.data || axis.type === "category") {
      axis.type = "category";
      if ([options.yAxis].flat().includes(axis)) axis.axisLabel = { width: Math.min(200, innerWidth / 3), overflow: "truncate", ...axis.axisLabel };
      if (allLines) Object.assign(axis, { boundaryGap: false, axisLabel: { padding: [0, 8], ...axis.axisLabel } });
    } else {
      const place = Math.max([options.yAxis].flat().indexOf(axis), 0);
      const { type, currency } = chart.axes?.[place] ?? { type: chart.type };
      const points = options.series?.flatMap((/** @type {any} */ series) => ((series.yAxisIndex ?? 0) === place && series.data) || []) ?? [];
      const peak = points.reduce((/** @type {number} */ most, /** @type {any} */ point) => Math.max(most, Number(point?.value) || 0), 0);
      axis.splitNumber ??= 4;
      axis.axisLabel = { ...axis.axisLabel, formatter: (/** @type {number} */ value) => format(type, value, true, currency) };
      if (type === "integer") axis.minInterval = 1;
      if (type === "rate" && (peak > 0.8 || peak === 0) && peak <= 1) axis.max ??= 1; // or the axis would run past 100%
      if (axis.max === 1) axis.interval = 0.25; // or the last step would be a short one
    }
  }
  return {
    ...options,
    animation: false,
    grid: { left: 0, right: 8, top: (hasLegend ? 40 : 12) + (chart.labelled ? 10 : 0), bottom: 4, outerBoundsMode: "same", outerBoundsContain: "all" },
    legend: { show: hasLegend, type: "scroll", top: 0, left: 0, icon: "circle", itemWidth: 9, itemHeight: 9, itemGap: 18, pageIconSize: 10, ...options.legend },
    tooltip: { trigger: axes.length ? "axis" : "item", ...options.tooltip, confine: true, transitionDuration: 0, formatter: (/** @type {any} */ hovered) => tooltip(chart, hovered) },
  };
}

enhance("[data-chart]", async (/** @type {HTMLElement} */ element) => {
  /** @type {Chart} */
  const chart = JSON.parse(element.dataset.chart ?? "");
  if (chart.outlines) echarts.registerMap("world", await (await request(chart.outlines)).json());
  /** @param {string} colour */
  const resolve = (colour) => {
    element.style.color = colour;
    return getComputedStyle(element).color;
  };
  /** @type {any} */
  let drawn;
  // A map cannot be fitted into an element that is hidden, or that has left the page.
  const hasRoom = () => element.clientWidth > 0 && element.clientHeight > 0;
  const draw = () => {
    drawn?.dispose();
    drawn = undefined;
    if (!hasRoom()) return;
    drawn = echarts.init(element, withColours(theme(), resolve));
    const options = completeOptions(chart);
    // An area's own script may adjust what JSON cannot say, such as a formatter.
    element.dispatchEvent(new CustomEvent("chartoptions", { bubbles: true, detail: { options, chart, drawn } }));
    drawn.setOption(withColours(options, resolve));
    drawn.on("click", (/** @type {any} */ point) => {
      const link = chart.links?.[`${point.dataType ?? point.seriesIndex}/${point.dataIndex}`];
      if (link) location.assign(link);
    });
  };
  draw();
  new ResizeObserver(() => {
    if (!drawn) draw();
    else if (hasRoom() && drawn.getWidth() !== element.clientWidth) drawn.resize();
  }).observe(element);
  addEventListener("themechange", draw);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
});
