// Takes an address and a read key, or a command and its arguments. Prints what it learns in each era of the protocol.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";

const [target, ...args] = process.argv.slice(2);
const ajv = addFormats(new Ajv());

for (const mode of ["legacy", { pin: "2026-07-28" }]) {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  client.onerror = (error) => {
    throw error;
  };
  await client.connect(
    target.startsWith("http")
      ? new StreamableHTTPClientTransport(new URL(target), { requestInit: { headers: { Authorization: `Bearer ${args[0]}` } } })
      : new StdioClientTransport({ command: target, args, env: process.env }),
  );
  const { tools } = await client.listTools();
  for (const tool of tools) ajv.compile(tool.inputSchema);
  const call = (name, parameters) => client.callTool({ name, arguments: parameters });
  const read = async (name, parameters) => JSON.parse((await call(name, parameters)).content[0].text);

  const { events } = await read("describe_project", {});
  const { values } = await read("list_values", { field: "os" });
  const { rows } = await read("run_trends", { from: "2025-06-14", to: "2025-06-14", event: ["open"], measure: "users" });
  const { panels } = await read("run_saved", { name: "Product health" });
  ajv.compile((await read("describe_report", { report: "why" })).parameters);
  const { isError } = await call("run_report", { report: "nothing" });
  const failed = panels.filter((panel) => panel.error);
  console.log(JSON.stringify([tools.length, events.rows[0][0], values, rows, panels.length, failed, isError]));
  await client.close();
}
