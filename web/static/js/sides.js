/** The segments that the editor of "Compare segments" offers whole, above the fields for a condition. */
import { join } from "./escape.js";
import { findValues } from "./picker.js";

/**
 * Writes a saved segment by its name alone, unless that could read as everyone or as a condition.
 * @param {string} name
 */
const written = (name) => (name === "all" || name.includes(":") ? `segment:eq:${join([name], "")}` : name);

/**
 * Finds everyone and the saved segments, except those that are compared already. Other editors get none.
 * @param {HTMLElement} editor
 * @param {string} typed
 * @returns {Promise<import("./picker.js").Suggestion[]>}
 */
export async function findSegments(editor, typed) {
  const { everyone, segmentLabel, values = "", lists = "" } = editor.dataset;
  if (!everyone) return [];
  const saved = (await findValues(values, typed, "segment")).map(({ value }) => ({ value: written(value), label: value }));
  /** @type {string[]} */
  const chosen = JSON.parse(lists).segment ?? [];
  return [{ value: "all", label: everyone }, ...saved]
    .filter(({ value, label }) => !chosen.includes(value) && label.toLowerCase().includes(typed.toLowerCase()))
    .map((segment) => ({ ...segment, whole: true, type_label: segmentLabel }));
}
