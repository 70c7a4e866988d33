import { Analytics } from "@segment/analytics-node";

const [host, writeKey] = process.argv.slice(2);
const analytics = new Analytics({ writeKey, host });
analytics.on("error", (error) => {
  throw error;
});
analytics.page({ anonymousId: "visitor", name: "Shoes", properties: { url: "https://shop.example/shoes?utm_source=mail" } });
analytics.identify({ userId: "ann", anonymousId: "visitor", traits: { plan: "pro" } });
analytics.track({ userId: "ann", event: "buy", properties: { price: 19.9, note: "鞋 <b>".repeat(500) } });
await analytics.closeAndFlush();
