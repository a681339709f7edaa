// The JSON Schema of a jobs file, made from the definition that reads one.
import { join } from "node:path";
import { isStale, ROOT, writeBuilt } from "../built-files.mjs";

export default async function buildJobsSchema() {
  const built = join(ROOT, "dist/jobs.schema.json");
  const sources = ["definition.js", "fields.js"].map((name) => join(ROOT, "dist/batch", name));
  if (!isStale(built, sources)) return;
  const { jobsFileJsonSchema } = await import(sources[0]);
  writeBuilt(built, `${JSON.stringify(jobsFileJsonSchema(), null, 2)}\n`);
}
