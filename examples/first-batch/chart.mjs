// Draws the table as bars. It is broken on purpose: the column is called "primes", not "count".
import { readFileSync } from "node:fs";

const [header, ...rows] = readFileSync("out/table.csv", "utf8").trim().split("\n");
const column = header.split(",").indexOf("count");
if (column < 0) {
  console.error(`chart.mjs: out/table.csv has no column "count". It has: ${header}`);
  process.exit(1);
}
for (const cells of rows.map((row) => row.split(","))) {
  console.log(cells[0].padStart(10), "#".repeat(cells[column] / 2e5));
}
