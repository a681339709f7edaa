import { expect, test } from "vitest";
import type { Evaluation } from "../../src/commands/evaluate/index.ts";
import { busyCluster, csvOf, GAP_SECONDS, steady } from "../../src/forecast/histories.fixture.ts";
import { batchIn } from "../run/batches.ts";

const ROWS = busyCluster(800);
const FROM = String(500 * GAP_SECONDS);

function evaluating(history: string = csvOf(ROWS)) {
  const folder = batchIn({ "history.csv": history });
  const call = (...flags: string[]) => folder.call("evaluate", "history.csv", ...flags);
  const json = async (...flags: string[]): Promise<Evaluation> =>
    JSON.parse((await call("--json", ...flags)).stdout);
  return { ...folder, call, json };
}

test("the forecasts file has a row for each scored attempt, and gives the scores shown", async () => {
  const { json, lines } = evaluating();
  const { scored, scores, remedies } = await json("--from", FROM, "--forecasts", "forecasts.csv");
  const [header, ...rows] = lines("forecasts.csv").map((line) => line.split(","));
  expect(header.join()).toBe(
    "job,attempt,failure_probability,cause,run_seconds,memory_bytes,stop_after_seconds",
  );
  expect(rows.map(([job]) => job)).toEqual(ROWS.slice(500).map(({ job }) => job));
  expect(scores.map(({ name }) => name)).toEqual(["boosted", "last", "constant"]);

  const errors = rows.map(([job, , chance]) => +chance - +(ROWS[+job].outcome !== "completed"));
  const brier = errors.reduce((total, error) => total + error ** 2, 0) / scored;
  expect(scores[0].failure.brier).toBeCloseTo(brier, 5);
  expect(rows.filter((row) => row[6] !== "")).toHaveLength(remedies.stop.stops);
});

test("the terminal and the page show every section, and a second run repeats the first", async () => {
  const { call, lines } = evaluating();
  const { status, stdout } = await call("--html", "page.html");
  expect(status).toBe(0);
  for (const words of ["Brier score", "Calibration", "Ended as", "Net job time saved"]) {
    expect(stdout).toContain(words);
    expect(lines("page.html").join()).toContain(words);
  }
  expect(stdout + lines("page.html").join()).not.toMatch(/NaN|undefined/);
  expect((await call()).stdout).toBe(stdout);
});

test("a sweep tries each model over each window, and shows the best in full", async () => {
  const { sweep, model } = await evaluating().json("--model", "lda,qda,last", "--window", "1d,2d");
  expect(sweep.map((point) => `${point.model} ${point.windowSeconds}`)).toEqual([
    ...["lda 86400", "lda 172800", "qda 86400", "qda 172800", "last null"],
  ]);
  expect(model).toBe(sweep.toSorted((one, other) => one.errorShare - other.errorShare)[0].model);
});

test.each([
  ["one job", csvOf(steady(1))],
  ["outcomes alone", "job,outcome\na,completed\nb,failed\nc,completed\n"],
])("a history of %s is scored, with a warning", async (_, history) => {
  const { status, stdout } = await evaluating(history).call("--html", "page.html");
  expect(status).toBe(0);
  expect(stdout).toContain("So few attempts are scored");
  expect(stdout).not.toMatch(/NaN|undefined/);
});

test.each([
  [["--model", "bosted"], /boosted/],
  [["--from", "999999999"], /--from 999999999: no attempt/],
  [["--from", "soon"], /--from/],
  [["--features", "statik"], /static/],
  [["--window", "0s"], /--window/],
  [["--forecasts", "missing/forecasts.csv"], /--forecasts/],
])("%s is refused", async (flags, message) => {
  const { status, stdout, stderr } = await evaluating().call(...flags);
  expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
  expect(stderr).toMatch(message);
});

test.each([
  ["job,submit,start,end\na,1,2,3\n", /--outcomes/],
  ["job,submit,outcome\na,1,completed\n", /an end or a run time/],
])("a history that cannot be scored says what it lacks", async (history, message) => {
  const { status, stderr } = await evaluating(history).call();
  expect(status).toBe(2);
  expect(stderr).toMatch(message);
});
