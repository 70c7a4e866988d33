/** Prints the countries of the world as flat GeoJSON, each named by its ISO 3166 number. */
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const { feature } = require("topojson-client");
const world = require("world-atlas/countries-110m.json");

const antarctica = "010";

/**
 * Moves the western part of a ring that crosses the date line east, where it would else streak across the map.
 * @param {number[][]} ring
 */
function flatten(ring) {
  const crosses = ring.some(([x], i) => i > 0 && Math.abs(x - ring[i - 1][0]) > 180);
  return ring.map(([x, y]) => [crosses && x < 0 ? x + 360 : x, y].map((degrees) => Number(degrees.toFixed(2))));
}

const features = feature(world, world.objects.countries)
  .features.filter(({ id }) => id !== antarctica)
  .map(({ id, properties, geometry: { type, coordinates } }) => ({
    type: "Feature",
    properties: { name: id ?? properties.name },
    geometry: { type: "MultiPolygon", coordinates: (type === "Polygon" ? [coordinates] : coordinates).map((rings) => rings.map(flatten)) },
  }));
console.log(JSON.stringify({ type: "FeatureCollection", features }));
