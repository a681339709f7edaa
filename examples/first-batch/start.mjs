// `npm start`: runs the example from scratch. It succeeds if Forestall rescued the jobs that ran
// out of memory, and gave up only on the one that is broken.
import { execFileSync, spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";

const FORESTALL = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const STATE = "examples/first-batch/out/state";

rmSync("examples/first-batch/out", { recursive: true, force: true });
const run = [FORESTALL, "run", "examples/first-batch/jobs.yaml", "--state", STATE];
spawnSync(process.execPath, run, { stdio: "inherit" });

const asked = execFileSync(process.execPath, [FORESTALL, "status", "--json", "--state", STATE]);
const { jobs, recovered } = JSON.parse(asked);
const endedWell = ({ job, state }) => state === (job === "chart" ? "failed" : "completed");
if (jobs.every(endedWell) && recovered["out-of-memory"] > 0) {
  console.log(
    "\nThat is the ending this example is meant to have: chart.mjs is broken on purpose.",
  );
  console.log("To try the commands above in this checkout, put `npx` in front of them.");
} else {
  console.error("\nThe example should have completed every job but chart, some on a retry.");
  process.exitCode = 1;
}
