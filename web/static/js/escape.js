/**
 * Commas and bars inside values, as package query reads them. A backslash escapes either. Backslashes just
 * before one are doubled, and all others stand for themselves.
 */

const escapable = /(\\*)([,|])/g;

/**
 * @param {string[]} values
 * @param {string} separator a comma, a bar, or nothing for a single value
 */
export function join(values, separator) {
  return values
    .map((value, i) => {
      const text = value.replace(escapable, (_, backslashes, sign) => `${backslashes}${backslashes}${sign === separator ? "\\" : ""}${sign}`);
      return i < values.length - 1 ? text.replace(/\\+$/, "$&$&") : text;
    })
    .join(separator);
}

/**
 * The inverse of join.
 * @param {string} text
 * @param {string} separator
 */
export function split(text, separator) {
  const values = [""];
  let read = 0;
  for (const { 1: backslashes, 2: sign, index } of text.matchAll(escapable)) {
    values[values.length - 1] += text.slice(read, index + Math.floor(backslashes.length / 2));
    read = index + backslashes.length + 1;
    if (sign === separator && backslashes.length % 2 === 0) values.push("");
    else values[values.length - 1] += sign;
  }
  values[values.length - 1] += text.slice(read);
  return values;
}
