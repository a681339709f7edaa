import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { forestall, scratchFolder } from "../../test/cli.ts";
import { sharedPath } from "../../test/shared.ts";

function startsIn(csv: string, jobColumn: string): Map<string, number> {
  const [header, ...rows] = csv
    .trim()
    .split("\n")
    .map((line) => line.trim().split(","));
  const [job, start] = [header.indexOf(jobColumn), header.indexOf("start")];
  return new Map(rows.map((row) => [row[job], Number(row[start])]));
}

const CASES = ["KTH-SP2", "CTC-SP2"].flatMap((log) =>
  ["fcfs", "easy", "easy-sjbf", "conservative"].map((schedule) => [log, schedule]),
);

test.each(CASES)("every start time of %s under %s is that of pyss", async (log, schedule) => {
  const attempts = join(scratchFolder(), "attempts.csv");
  const history = sharedPath(`schedules/${log}.swf.gz`);
  const ending = await forestall([
    "replay",
    history,
    "--schedule",
    schedule,
    "--attempts",
    attempts,
  ]);
  expect(ending.status, ending.stderr).toBe(0);

  const reference = gunzipSync(readFileSync(sharedPath(`schedules/${log}.${schedule}.csv.gz`)));
  const expected = startsIn(reference.toString(), "job_id");
  const ours = startsIn(readFileSync(attempts, "utf8"), "job");
  expect(ours.size).toBe(expected.size);
  expect([...expected].filter(([job, start]) => ours.get(job) !== start).slice(0, 5)).toEqual([]);
});
