/** What every script shares. */

/** @type {[string, (element: any) => void][]} */
const enhancers = [];

/**
 * Calls setUp for each element that matches, now and in whatever fill() adds later.
 * @param {string} selector
 * @param {(element: any) => void} setUp
 */
export function enhance(selector, setUp) {
  enhancers.push([selector, setUp]);
  for (const element of document.querySelectorAll(selector)) setUp(element);
}

/**
 * Replaces an element's content with HTML that the server rendered.
 * @param {Element} container
 * @param {string} html
 */
export function fill(container, html) {
  container.innerHTML = html;
  for (const [selector, setUp] of enhancers) {
    for (const element of container.querySelectorAll(selector)) setUp(element);
  }
}

/**
 * Listens for an event on every element that matches, also future ones.
 * @param {string} type
 * @param {string} selector
 * @param {(element: any, event: any) => void} handle
 */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    if (element) handle(element, event);
  });
}

/**
 * Makes an element. Strings among the children stay text.
 * @param {string} tag
 * @param {Record<string, unknown>} properties
 * @param {(Node | string)[]} children
 */
export function create(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * Puts the base path before a path of this site. Addresses from the server have it already.
 * @param {string} path
 */
export function url(path) {
  return document.documentElement.dataset.base + path;
}

/**
 * Fetches, and throws an Error with a sentence fit to show if that fails.
 * @param {string | URL} address
 * @param {RequestInit} options
 */
export async function request(address, options = {}) {
  const unreachable = document.body.dataset.failed;
  const headers = { Accept: "application/json, text/html", ...options.headers };
  const response = await fetch(address, { ...options, headers }).catch((cause) => {
    throw new Error(unreachable, { cause });
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Error(problem.detail ?? unreachable);
}

/**
 * Returns this page's address with all values of some parameters replaced, back at its first row.
 * @param {Record<string, string[]>} changes
 */
export function withParams(changes) {
  const query = new URLSearchParams(location.search);
  query.delete("offset");
  for (const [name, values] of Object.entries(changes)) {
    query.delete(name);
    for (const value of values) query.append(name, value);
  }
  return `${location.pathname}?${query.toString().replace(/%3A|%2C|%2F/g, decodeURIComponent)}`;
}
