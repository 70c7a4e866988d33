/**
 * What JSON cannot say about the Sankeys and bar charts. This module must listen before chart.js
 * draws, hence its place at the head of the alphabet.
 */
import { create, on } from "./core.js";

/** @typedef {{name: string, depth: number, text: string, share?: number, actions?: {label: string, url: string}[]}} SankeyNode */

const language = document.documentElement.lang;
const leastColumnWidth = 180;

/** @param {number} share */
const percent = (share) => share.toLocaleString(language, { style: "percent", maximumFractionDigits: 1 });

/**
 * Keeps both ends of a long name, since pages often differ only at the end.
 * @param {string} text
 * @param {number} length
 */
function shorten(text, length) {
  const letters = [...text];
  return letters.length > length ? `${letters.slice(0, length / 2 - 1).join("")}…${letters.slice(-length / 2).join("")}` : text;
}

function closeMenu() {
  document.querySelector(".node-menu")?.remove();
}

/**
 * @param {SankeyNode} node
 * @param {MouseEvent} click
 */
function openMenu(node, click) {
  closeMenu();
  const items = node.actions?.map(({ label, url }) => create("a", { className: "item", href: url }, label)) ?? [];
  if (!items.length) return;
  const menu = create("div", { className: "popover node-menu" }, create("strong", {}, node.text), ...items);
  document.querySelector("main")?.append(menu);
  const { clientX, clientY } = /** @type {any} */ (click).changedTouches?.[0] ?? click;
  menu.style.left = `${Math.min(clientX, innerWidth - menu.offsetWidth - 12)}px`;
  menu.style.top = `${Math.min(clientY, innerHeight - menu.offsetHeight - 12)}px`;
  items[0].focus({ preventScroll: true });
}

on("pointerdown", "body", (_, event) => event.target.closest(".node-menu") || closeMenu());
on("keydown", "body", (_, event) => event.key === "Escape" && closeMenu());
addEventListener("scroll", closeMenu, { passive: true });

/**
 * @param {HTMLElement} element
 * @param {any} options
 * @param {any} drawn
 */
function completeSankey(element, options, drawn) {
  const [series] = options.series;
  /** @type {Map<string, SankeyNode>} */
  const nodes = new Map(series.data.map((/** @type {SankeyNode} */ node) => [node.name, node]));
  // A link is a share of its end that lies nearer the anchor, and has the colour of the other.
  const [near, far] = element.matches(".backward") ? ["target", "source"] : ["source", "target"];
  /** @type {Record<string, number>} */
  const totals = {};
  for (const link of series.links) totals[link[near]] = (totals[link[near]] ?? 0) + link.value;
  const columns = 1 + Math.max(...[...nodes.values()].map((node) => node.depth));
  if (element.parentElement?.matches(".scroller")) element.style.minWidth = `${columns * leastColumnWidth}px`;
  Object.assign(series, {
    left: 0, top: 8, bottom: 12, right: columns > 2 ? leastColumnWidth : 110,
    nodeWidth: 12, nodeGap: 14, nodeAlign: "left", layoutIterations: 0, draggable: false,
    emphasis: { focus: "adjacency" },
    lineStyle: { color: far, opacity: 0.2, curveness: 0.5 },
    label: {
      fontSize: 11.5, color: "var(--text)", textBorderColor: "var(--surface)", textBorderWidth: 2,
      formatter: (/** @type {any} */ { data, value }) =>
        `${shorten(data.text, 18)}  ${data.share ? percent(data.share) : `(${value.toLocaleString(language)})`}`,
    },
  });
  options.tooltip.formatter = (/** @type {any} */ { dataType, data, value }) => {
    const isLink = dataType === "edge";
    const title = isLink ? `${nodes.get(data.source)?.text} → ${nodes.get(data.target)?.text}` : data.text;
    const share = isLink ? value / totals[data[near]] : data.share;
    const amount = value.toLocaleString(language) + (share ? ` · ${percent(share)}` : "");
    return create("div", { className: "chart-tip" }, create("strong", {}, title), create("p", {}, create("span", {}, series.name), create("b", {}, amount)));
  };
  drawn.on("click", (/** @type {any} */ point) => point.dataType === "node" && openMenu(point.data, point.event.event));
}

/**
 * Says above each bar how many users of a series reached that step.
 * @param {any} reached
 * @param {string} separator
 */
function stepLabel(reached, separator) {
  const entered = reached.data[0].value;
  const formatter = (/** @type {any} */ { dataIndex }) => {
    const users = reached.data[dataIndex].value ?? 0;
    return entered ? percent(users / entered) + separator + users.toLocaleString(language) : "";
  };
  return { show: true, position: "top", lineHeight: 15, formatter };
}

/**
 * @param {HTMLElement} element
 * @param {any} options
 * @param {string} type
 */
function completeFunnel(element, options, type) {
  const [axis] = options.xAxis;
  axis.axisLabel = { interval: 0, width: element.clientWidth / axis.data.length - 24, overflow: "truncate", color: "var(--text)", fontSize: 12.5 };
  options.grid.top += 18;
  if (type === "rate") {
    options.yAxis[0].splitNumber = 5;
    return;
  }
  for (const series of options.series) series.barMaxWidth = 150;
  const previous = options.series.find((/** @type {any} */ series) => series.itemStyle.opacity);
  const top = options.series.findLast((/** @type {any} */ series) => series !== previous);
  top.label = { ...stepLabel(options.series[0], previous ? "\n" : " · "), color: "var(--text)", fontWeight: 600 };
  if (!previous) return;
  previous.label = { ...stepLabel(previous, "\n"), color: "var(--muted)", opacity: 1 };
  previous.labelLayout = top.labelLayout = { hideOverlap: true };
}

on("chartoptions", ".chart", (element, { detail: { options, chart, drawn } }) => {
  if (options.series?.[0]?.type === "sankey") completeSankey(element, options, drawn);
  if (element.matches(".funnel")) completeFunnel(element, options, chart.type);
  if (element.matches(".whole")) Object.assign(options.yAxis[0], { max: 1, interval: 0.25 });
  if (element.matches(".dotted")) for (const series of options.series) Object.assign(series, { showSymbol: true, symbolSize: 4 });
  if (element.matches(".leaders")) {
    element.style.height = `${70 + options.yAxis[0].data.length * (16 + 9 * options.series.length)}px`;
    drawn.resize();
    options.yAxis[0].axisLabel = { interval: 0, color: "var(--text)", formatter: (/** @type {string} */ name) => shorten(name, element.clientWidth < 600 ? 18 : 48) };
    for (const series of options.series) Object.assign(series, { barGap: "10%", barMaxWidth: 20 });
  }
});
