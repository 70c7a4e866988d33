// Reads one JSON string of SQL a line, and answers each with its rows and the engine's own time.
import { createInterface } from "node:readline";
import { DuckDBInstance } from "@duckdb/node-api";

const connection = await (await DuckDBInstance.create(process.argv[2])).connect();
for await (const line of createInterface({ input: process.stdin })) {
  try {
    const start = performance.now();
    const result = await connection.run(JSON.parse(line));
    const seconds = (performance.now() - start) / 1000;
    const rows = (await result.getRows()).map((row) => row.join(","));
    console.log(JSON.stringify({ seconds, rows }));
  } catch (error) {
    console.log(JSON.stringify({ error: String(error) }));
  }
}
