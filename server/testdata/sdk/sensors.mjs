import { createRequire } from "node:module";

const SensorsAnalytics = createRequire(import.meta.url)("sa-sdk-node");
const [host, key] = process.argv.slice(2);
const sensors = new SensorsAnalytics();
sensors.submitTo(`${host}/sa?project=default&token=${key}`).catch((error) => {
  throw error;
});
sensors.track("visitor", "$pageview", { $url: "https://shop.example/shoes?utm_source=mail" });
sensors.trackSignup("ann", "visitor");
sensors.profileSet("ann", { plan: "pro" });
sensors.track("ann", "buy", { price: 19.9, note: "鞋 <b>".repeat(500) });
sensors.onCompleted();
