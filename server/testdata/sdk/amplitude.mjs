import { createRequire } from "node:module";

const amplitude = createRequire(import.meta.url)("@amplitude/analytics-node");
const [host, key] = process.argv.slice(2);

/** @param {{promise: Promise<{code: number, message: string}>}} call */
async function send(call) {
  const { code, message } = await call.promise;
  if (code !== 200) throw new Error(message);
}

await amplitude.init(key, { serverUrl: `${host}/2/httpapi`, flushQueueSize: 1, flushIntervalMillis: 1 }).promise;
const page = { "[Amplitude] Page Location": "https://shop.example/shoes?utm_source=mail" };
await send(amplitude.track("[Amplitude] Page Viewed", page, { device_id: "visitor" }));
await send(amplitude.identify(new amplitude.Identify().set("plan", "pro"), { user_id: "ann", device_id: "visitor" }));
await send(amplitude.groupIdentify("company", "acme", new amplitude.Identify().set("seats", 5), { user_id: "ann" }));

const batches = amplitude.createInstance();
await batches.init(key, { serverUrl: `${host}/batch`, useBatch: true, flushIntervalMillis: 1 }).promise;
await send(batches.track("buy", { note: "鞋 <b>".repeat(500) }, { user_id: "ann", price: 9.95, quantity: 2 }));
