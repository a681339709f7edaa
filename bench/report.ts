// `npm run bench -- report [--ten-million]`: `forestall report` beside an equivalent pandas script.
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { formatSize } from "../dist/core/units.js";
import { formatCount, table } from "../dist/view/terminal.js";
import { median, outPath, peerPython, type Timing, timeCommand, timeForestall } from "./measure.ts";
import { BAD_NODE, sacctDump } from "./report/sacct-dump.ts";

const PEER = fileURLToPath(new URL("report/pandas_report.py", import.meta.url));
const ROUNDS = 3;

/** A race counts only if both give the same answer. */
function checkAgreement(ours: Timing, theirs: Timing): void {
  const [report, peer] = [JSON.parse(ours.stdout), JSON.parse(theirs.stdout)];
  const close = (one: number, other: number, what: string): void =>
    assert(Math.abs(one - other) <= 1e-6 * other, `${what}: ${one} against ${other}`);
  for (const [outcome, sums] of Object.entries<Record<string, number>>(peer.byOutcome)) {
    for (const [measure, sum] of Object.entries(sums)) {
      close(report.byOutcome[outcome][measure], sum, `${outcome} ${measure}`);
    }
  }
  for (const resource of ["memory", "time", "cpu"]) {
    close(report.requests[resource].used, peer[resource][1], `${resource} used`);
  }
  assert.equal(report.hiddenFailures.total.attempts, peer.hidden);
  assert.deepEqual(
    report.nodes.suspects.map(({ node }) => node),
    peer.suspects,
  );
  assert(peer.suspects.every((node: string) => node === BAD_NODE));
}

function line(jobCount: number, program: string, timings: Timing[]): string[] {
  const middle = (key: "wallSeconds" | "cpuSeconds" | "peakBytes"): number =>
    median(timings.map((timing) => timing[key]));
  const seconds = [middle("wallSeconds"), middle("cpuSeconds")].map((time) => time.toFixed(2));
  return [program, formatCount(jobCount), ...seconds, formatSize(middle("peakBytes"))];
}

const report = (jobCount: number): Timing =>
  timeForestall(["report", sacctDump(jobCount), "--json", "--html", outPath("report.html")]);

const lines = [100, 1_000_000].flatMap((jobCount) => {
  const rounds = Array.from({ length: ROUNDS }, () => ({
    ours: report(jobCount),
    theirs: timeCommand([peerPython(), PEER, sacctDump(jobCount)]),
  }));
  checkAgreement(rounds[0].ours, rounds[0].theirs);
  return [
    line(
      jobCount,
      "forestall",
      rounds.map((round) => round.ours),
    ),
    line(
      jobCount,
      "pandas",
      rounds.map((round) => round.theirs),
    ),
  ];
});
if (process.argv.includes("--ten-million")) lines.push(line(1e7, "forestall", [report(1e7)]));
console.log(table(["Program", "Jobs", "Wall s", "CPU s", "Peak memory"], lines));
