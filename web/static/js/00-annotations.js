/** Draws the notes on dates, and adds them to a tooltip. The name sorts this file before any that draws a chart. */
import { create, on } from "./core.js";

const narrowestLabel = 44;

on("chartoptions", "[data-chart]", (element, event) => {
  const { options } = event.detail;
  const line = options.series?.[0]?.markLine;
  /** @type {{xAxis: number, notes: string[], label?: object}[]} */
  const marks = line?.data ?? [];
  if (!marks[0]?.notes) return;

  // A label may reach as far as the next note, and the last one runs backwards if there is more room that way.
  const periods = [options.xAxis].flat()[0].data.length;
  const step = (element.clientWidth - 50) / periods;
  marks.forEach((mark, i) => {
    const after = ((marks[i + 1]?.xAxis ?? periods - 1) - mark.xAxis) * step - 14;
    const before = i === marks.length - 1 ? ((mark.xAxis - (marks[i - 1]?.xAxis ?? -mark.xAxis)) * step) / 2 - 14 : 0;
    const backwards = after < 110 && before > Math.max(after, 80);
    const width = backwards ? before : after;
    mark.label = { show: width >= narrowestLabel, width, align: backwards ? "right" : "left", formatter: () => mark.notes.join(" · ") };
    if (backwards && i > 0) Object.assign(marks[i - 1].label ?? {}, { width: before, show: true });
  });
  Object.assign(line, {
    silent: true,
    symbol: ["none", "circle"],
    symbolSize: 6,
    lineStyle: { color: "var(--warning)", type: [2, 3], width: 1 },
    label: { position: "end", distance: 0, verticalAlign: element.matches(".whole") ? "bottom" : "middle", padding: [0, 7], overflow: "truncate", color: "var(--warning)", fontSize: 11.5, textBorderColor: "var(--surface)", textBorderWidth: 4 },
  });

  const tooltip = options.tooltip.formatter;
  options.tooltip.formatter = (/** @type {any} */ hovered) => {
    const tip = tooltip(hovered);
    const mark = marks.find(({ xAxis }) => xAxis === [hovered].flat()[0].dataIndex);
    tip.append(...(mark?.notes ?? []).map((note) => create("em", {}, note)));
    return tip;
  };
});
