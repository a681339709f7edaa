// `npm run bench -- NAME [arguments]` runs bench/NAME.ts.
import { readdirSync } from "node:fs";

const [name] = process.argv.splice(2, 1);
const names = readdirSync(new URL(".", import.meta.url))
  .filter((file) => file.endsWith(".ts") && file !== "run.ts" && file !== "measure.ts")
  .map((file) => file.slice(0, -3));

if (names.includes(name)) {
  await import(`./${name}.ts`);
} else {
  console.error(`Name a benchmark: ${names.join(", ")}.`);
  process.exitCode = 2;
}
