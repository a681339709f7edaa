// Sets each count beside the prime number theorem's estimate.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";

const rows = readdirSync("out")
  .filter((name) => name.endsWith(".txt"))
  .map((name) => [Number.parseInt(name, 10) * 1e6, Number(readFileSync(`out/${name}`, "utf8"))])
  .sort(([one], [other]) => one - other)
  .map(([below, count]) => `${below},${count},${Math.round(below / Math.log(below))}\n`);
writeFileSync("out/table.csv", `below,primes,estimate\n${rows.join("")}`);
console.log(`Wrote ${rows.length} rows to out/table.csv.`);
