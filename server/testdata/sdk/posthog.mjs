import { PostHog } from "posthog-node";

const [host, key] = process.argv.slice(2);
const posthog = new PostHog(key, { host });
posthog.on("error", (error) => {
  throw error;
});
posthog.capture({ distinctId: "visitor", event: "$pageview", properties: { $current_url: "https://shop.example/shoes?utm_source=mail" } });
posthog.identify({ distinctId: "ann", properties: { plan: "pro" } });
posthog.alias({ distinctId: "ann", alias: "visitor" });
await posthog.flush();
posthog.capture({ distinctId: "ann", event: "buy", properties: { price: 19.9, note: "鞋 <b>".repeat(500) } });
await posthog.shutdown();
