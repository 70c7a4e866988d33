// Footfall's tracking script. It speaks Segment's protocol, and is served without comments and indentation.
(() => {
  /** @typedef {Record<string, unknown>} Fields */
  const script = /** @type {HTMLScriptElement} */ (document.currentScript);
  const host = /** @type {Window & {footfall?: Function & {q?: unknown[][]}}} */ (window);
  const random = () => crypto.getRandomValues(new BigUint64Array(2)).reduce((id, n) => id + n.toString(36), "");
  /** @type {{anonymousId?: string, userId?: string}} */
  let ids = {};
  let shown = "";
  let referrer = document.referrer;

  /**
   * Reads the ids afresh, since another tab may have signed in or out. Without storage they last for one page.
   * @param {typeof ids} [change]
   */
  const identity = (change) => {
    try {
      ids = JSON.parse(localStorage.footfall);
    } catch {}
    ids = { ...ids, ...change };
    ids.anonymousId ||= random();
    try {
      localStorage.footfall = JSON.stringify(ids);
    } catch {}
    return ids;
  };

  /** @type {(item: Fields, wait: number) => Promise<void>} */
  const post = async (item, wait) => {
    const body = JSON.stringify({ ...item, writeKey: script.dataset.key, sentAt: new Date() });
    const answer = await fetch(new URL("v1/t", script.src), { method: "POST", body, keepalive: true }).catch(() => {});
    if ((!answer || answer.status > 499) && wait < 1e5) setTimeout(post, wait, item, wait * 2);
  };

  /** @type {(type: string, fields?: Fields) => void} */
  const send = (type, fields) => {
    if (/bot\/|crawl|spider/i.test(navigator.userAgent)) return;
    const context = { page: { url: location.href, referrer } };
    post({ type, ...fields, ...identity(), context, messageId: random(), timestamp: new Date() }, 1e3);
  };

  /** @type {(url: string) => string} */
  const route = (url) => url.split(/[?#]/)[0] + (url.match(/#!?\/[^?#=]+(?=[?#]|$)/) || "");

  const page = () => {
    if (shown === location.href) return;
    const same = route(shown) === route(location.href);
    if (!same) referrer = shown || referrer;
    // Only the server knows which parameters tell pages apart.
    send("page", same ? { previousUrl: shown } : {});
    shown = location.href;
  };

  /** @type {Record<string, Function>} */
  const commands = {
    /** @type {(event: string, properties?: Fields) => void} */
    track: (event, properties) => send("track", { event, properties }),
    /** @type {(userId: string, traits?: Fields) => void} */
    identify: (userId, traits) => {
      identity({ userId });
      send("identify", { traits });
    },
    reset: () => identity({ anonymousId: "", userId: "" }),
  };

  for (const name of /** @type {const} */ (["pushState", "replaceState"])) {
    const original = history[name];
    history[name] = (...args) => {
      original.apply(history, args);
      page();
    };
  }
  addEventListener("popstate", page);
  page();
  const queued = host.footfall?.q || [];
  /** @type {(command: string, ...args: unknown[]) => void} */
  host.footfall = (command, ...args) => commands[command](...args);
  for (const args of queued) host.footfall(...args);
})();
