import { promisify } from "node:util";
import Mixpanel from "mixpanel";

const [address, key] = process.argv.slice(2);
const mixpanel = Mixpanel.init(key, { host: new URL(address).host, protocol: "http", key });
const time = new Date(Date.now() - 60_000);
const view = { distinct_id: "visitor", $insert_id: "1", $current_url: "https://shop.example/shoes?utm_source=mail" };
await promisify(mixpanel.import)("$mp_web_page_view", time, { ...view });
await promisify(mixpanel.track_batch)([{ event: "$mp_web_page_view", properties: { ...view, time } }]);
await promisify(mixpanel.alias)("ann", "visitor");
await promisify(mixpanel.people.set).call(mixpanel.people, "ann", { plan: "pro" });
await promisify(mixpanel.groups.set).call(mixpanel.groups, "company", "acme", { seats: 5 });
mixpanel.set_config({ verbose: true });
await promisify(mixpanel.track)("buy", { distinct_id: "ann", $insert_id: "2", price: 19.9, note: "鞋 <b>".repeat(500) });
