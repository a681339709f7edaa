import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { report } from "../../src/commands/report/index.ts";
import { reportPage } from "../../src/view/report/page.tsx";
import { reportText } from "../../src/view/report/text.ts";
import { sharedPath } from "../shared.ts";

async function reportOn(trace: string, options = {}) {
  const result = await report({ history: [sharedPath(`traces/${trace}`)], ...options });
  const page = reportPage(result);
  expect(reportText(result) + page).not.toMatch(/\bNaN\b|undefined|Infinity/);
  return { ...result, page };
}

const fieldsOf = (trace: string, separator: RegExp) =>
  gunzipSync(readFileSync(sharedPath(`traces/${trace}`)))
    .toString()
    .split("\n")
    .filter((line) => /^\s*[\d|]/.test(line))
    .map((line) => line.trim().split(separator));

test("the Google month fits in a small page", async () => {
  const { page, measure, reading, changes } = await reportOn("google-2011/month");
  expect(reading.jobs).toBe(672_074);
  expect(measure).toBe("runHours");
  expect(changes).toHaveLength(5);
  expect(Buffer.byteLength(page)).toBeLessThan(3e6);
});

test("KTH's hours agree with a plain sum, and most of its failures are timeouts", async () => {
  const trace = "swf/KTH-SP2-1996-2.1-cln.swf.gz";
  const { totals, endedAtLimit, changeTotals } = await reportOn(trace);
  const failedHours = fieldsOf(trace, /\s+/)
    .filter((fields) => fields[10] === "0")
    .reduce((sum, fields) => sum + (Number(fields[3]) * Number(fields[4])) / 3600, 0);
  expect(totals.failed.cpuHours / failedHours).toBeCloseTo(1, 2);
  expect(endedAtLimit.cpuHours).toBeGreaterThan(failedHours / 2);
  expect(changeTotals[0].kind).toBe("more-time");
});

test("Kabré has CPU hours though it has no run times", async () => {
  const trace = "slurm/kabre.txt.gz";
  const seconds = fieldsOf(trace, /\|/).reduce((sum, fields) => sum + Number(fields[1]), 0);
  expect((await reportOn(trace)).totals.all.cpuHours / (seconds / 3600)).toBeCloseTo(1, 2);
});

test("no node is blamed for the minute in which a thousand jobs of one user failed", async () => {
  const columns = (
    "JobID,JobIDRaw,Cluster,Partition,QOS,Account,Group,GID,User,UID,Submit,Eligible,Start,End," +
    "Elapsed,ExitCode,State,NNodes,NCPUS,ReqCPUS,ReqMem,ReqTRES,AllocTRES,Timelimit,NodeList,JobName"
  ).split(",");
  const { nodes } = await reportOn("slurm/xdmod-no-header.txt.gz", { columns });
  expect(nodes.tested).toBeGreaterThan(100);
  expect(nodes.suspects).toEqual([]);
});

test.each([
  ["nextflow/methylseq.csv.gz", "less-memory"],
  ["nextflow/openproblems-b.txt", "more-memory"],
  ["swf/NASA-iPSC-1993-3.1-cln.swf.gz", undefined],
])("the first change for %s is %s", async (trace, kind) => {
  expect((await reportOn(trace)).changes[0]?.kind).toBe(kind);
});
