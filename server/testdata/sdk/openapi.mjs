// Validates the OpenAPI document, and the answers to some GET requests against it. Prints what is wrong.
import { Validator } from "@seriousme/openapi-schema-validator";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";

const [address, key, ...paths] = process.argv.slice(2);
const get = (path) => fetch(address + path, { headers: { Authorization: `Bearer ${key}` } });
const text = await (await get("/api/v1/openapi.json")).text();

const { valid, errors } = await new Validator().validate(JSON.parse(text));
if (!valid) console.log(JSON.stringify(errors));

// The document allows members that it does not name. Here each of those is a fault.
const document = JSON.parse(text.replaceAll("#/components/schemas/", ""), (_, value) =>
  value?.type && value.properties ? { ...value, additionalProperties: false } : value,
);
const ajv = addFormats(new Ajv({ allErrors: true, allowUnionTypes: true, schemas: document.components.schemas }));
const check = (what, schema, value) => ajv.validate(schema, value) || console.log(what, JSON.stringify(ajv.errors.slice(0, 3)));

const ids = new Set();
for (const operation of Object.values(document.paths).flatMap(Object.values)) {
  if (ids.has(operation.operationId)) console.log(operation.operationId, "is the id of two operations");
  ids.add(operation.operationId);
  for (const { name, schema } of operation.parameters ?? []) {
    if ("default" in schema) check(`${operation.operationId}: the default of ${name}`, schema, schema.default);
  }
  for (const body of [operation.requestBody, ...Object.values(operation.responses)]) {
    for (const { schema } of Object.values(body?.content ?? {})) ajv.compile(schema);
  }
}

const unasked = new Set(Object.keys(document.paths).filter((template) => document.paths[template].get));
for (const path of paths) {
  const fits = (template) => new RegExp(`^${template.replaceAll(".", "\\.").replace(/{\w+}/g, "[^/.]+")}$`).test(path.split("?")[0]);
  const template = Object.keys(document.paths).find(fits);
  const [answer, { responses }] = [await get(path), document.paths[template].get];
  const { content } = responses[answer.status] ?? responses.default;
  check(path, (content[answer.headers.get("Content-Type").split(";")[0]] ?? content["*/*"]).schema, await answer.json());
  if (answer.ok) unasked.delete(template);
}
for (const template of unasked) console.log(template, "gave no answer to validate");
