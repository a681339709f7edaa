import { describe, expect, test } from "vitest";
import { loadHistory } from "../../commands/load-history.ts";
import { GIB, HOUR, KIB, MIB, MINUTE } from "../../core/units.ts";
import { MACHINE } from "../google/trace.ts";
import { folderOf, lines, read, rowsOf, utc } from "../history.fixture.ts";
import {
  GOOGLE_2019,
  jobEvents2011,
  NEXTFLOW,
  PODS,
  SAMPLES,
  SWF,
  sacctJson,
} from "./samples.fixture.ts";

test.each(Object.entries(SAMPLES))("%s is recognised from its content", async (format, text) => {
  expect((await read(text)).reading.sources).toMatchObject([{ format }]);
});

describe("sacct --json", () => {
  test.each([false, true])("with the forms of 23.02: %s", async (isNew) => {
    expect((await read(sacctJson(isNew))).rows).toMatchObject([
      {
        ...{ job: "7", outcome: "out-of-memory", exitCode: 2, nodes: "n1,n2", seconds: 60 },
        ...{ cpus: 2, memoryBytes: 4 * GIB, limitSeconds: 90 * MINUTE },
      },
    ]);
  });

  test("an infinite limit is unknown", async () => {
    const time = { limit: { set: false, infinite: true, number: 0 } };
    expect((await read(sacctJson(true, { time }))).rows[0]).not.toHaveProperty("limitSeconds");
  });
});

describe("Standard Workload Format", () => {
  const job = (id: number, status: number, { submit = id, wait = 0, run = 10 } = {}) =>
    `${id} ${submit} ${wait} ${run} 1 -1 -1 1 60 -1 ${status} 1 1 1 1 -1 -1 -1`;
  const outcomesOf = async (...jobs: string[]) =>
    (await read(lines(...jobs))).rows.map((row) => row.outcome);

  test("memory is KB a processor, and times count from UnixStartTime", async () => {
    const { rows, history } = await read(SWF);
    expect(rows[0]).toMatchObject({
      ...{ submit: 1e9, start: 1e9 + 10, end: 1e9 + 110, cpus: 4, limitSeconds: HOUR },
      ...{ memoryBytes: 4 * 4096 * KIB, peakMemoryBytes: 4 * 2048 * KIB },
    });
    expect(rows[1]).not.toHaveProperty("memoryBytes");
    expect(history.capacity.cpus).toBe(64);
  });

  test("0 is failed, 1 completed, 5 cancelled and -1 unknown", async () => {
    const outcomes = await outcomesOf(job(1, 0), job(2, 1), job(3, 5), job(4, -1));
    expect(outcomes).toEqual(["failed", "completed", "cancelled", "unknown"]);
  });

  test("2 to 4 are parts of one job", async () => {
    const outcomes = await outcomesOf(job(1, 2), job(1, 3), job(2, 2), job(2, 4));
    expect(outcomes).toEqual(["completed", "failed"]);
  });

  test("exit codes in place of a status are not read by that rule", async () => {
    const text = lines(job(1, 0), job(2, 1), job(3, 137));
    const { rows, notes } = await read(text);
    expect(rows.map((row) => row.outcome)).toEqual(["unknown", "unknown", "unknown"]);
    expect(notes).toContain("does not follow the standard");
    const told = await read(text, { outcomes: { "0": "completed", "*": "failed" } });
    expect(told.rows.map((row) => row.outcome)).toEqual(["completed", "failed", "failed"]);
  });

  test("unknown waits, fractions, any order, and runs of 0 or past the limit", async () => {
    const { rows } = await read(
      lines(
        job(3, 1, { wait: -1 }),
        job(1, 1, { submit: 0.5, run: 2.25 }),
        job(2, 1, { run: 0 }),
        job(4, 1, { run: 600 }),
      ),
    );
    const secondsByJob = Object.fromEntries(rows.map((row) => [row.job, row.seconds]));
    expect(secondsByJob).toEqual({ 1: 2.25, 2: 0, 3: 10, 4: 600 });
    expect(rows.find((row) => row.job === "3")).not.toHaveProperty("start");
  });
});

describe("Google 2011", () => {
  test("a job spans the parts of a folder, and each ending has its outcome", async () => {
    const jobs = [2, 3, 4, 5, 6];
    const folder = folderOf({
      "job_events/part-0.csv": jobEvents2011(
        ...jobs.flatMap((job): [number, number, number][] => [
          [600e6, job, 0],
          [601e6, job, 1],
        ]),
      ),
      "job_events/part-1.csv": jobEvents2011(
        ...jobs.map((job): [number, number, number] => [661e6, job, job]),
      ),
    });
    expect(rowsOf((await loadHistory([folder])).history)).toMatchObject(
      ["preempted", "failed", "completed", "cancelled", "lost"].map((outcome) => ({
        ...{ outcome, submit: 600, start: 601, seconds: 60 },
      })),
    );
  });

  test("times before and after the trace are unknown", async () => {
    const events = jobEvents2011([0, 1, 0], [0, 1, 1], ["9223372036854775807", 1, 4]);
    const [row] = (await read(events)).rows;
    expect([row.outcome, row.submit, row.end]).toEqual(["unfinished", undefined, undefined]);
  });

  test("a task restarts under one id, and its sizes are shares of the largest machine", async () => {
    const event = (seconds: number, code: number) =>
      `${seconds * 1e6},,9,0,${code ? 5 : ""},${code},${"u".repeat(43)}=,1,9,0.5,0.25,0.001,0`;
    const codes = [0, 1, 2, 0, 1, 4];
    const { rows, reading } = await read(lines(...codes.map((code, at) => event(600 + at, code))));
    const sizes = { cpus: MACHINE.cpus / 2, memoryBytes: MACHINE.memoryBytes / 4 };
    expect(reading.jobs).toBe(1);
    expect(rows).toMatchObject([
      { attempt: 1, outcome: "preempted", ...sizes },
      { attempt: 2, outcome: "completed", ...sizes },
    ]);
  });
});

describe("Google 2019", () => {
  test("its codes are those of 2011 plus two, and an alloc set is no job", async () => {
    const allocSet = GOOGLE_2019.replaceAll('_type":"0"', '_type":"1"').replaceAll("190", "191");
    const { rows, reading } = await read(GOOGLE_2019 + allocSet);
    expect(rows).toMatchObject([{ job: "385611578190", outcome: "completed", start: 601 }]);
    expect(reading.leftOut).toMatchObject([{ rows: 3 }]);
  });

  test("the Kaggle sample's rows are events, with nested cells over several lines", async () => {
    const event = (seconds: number, type: number) =>
      `${seconds * 1e6},${type},5,0,"{'cpus': 0.5, 'memory': None}","[0.1 0.2\n 0.3]",FAIL`;
    const { rows } = await read(
      lines(
        "time,instance_events_type,collection_id,instance_index,resource_request,cpu_usage,event",
        ...[event(600, 2), event(601, 3), event(700, 6)],
      ),
    );
    expect(rows).toMatchObject([{ outcome: "completed", seconds: 99, cpus: MACHINE.cpus / 2 }]);
    expect(rows[0]).not.toHaveProperty("memoryBytes");
  });
});

describe("a Nextflow trace", () => {
  test("as people read it: a retry shares only its name, and a cached task is left out", async () => {
    const { rows, reading } = await read(NEXTFLOW);
    expect(rows).toMatchObject([
      { job: "1", attempt: 1, name: "align", outcome: "out-of-memory", seconds: 68 },
      { job: "1", attempt: 2, outcome: "completed", seconds: 2 * HOUR, cpuSeconds: 3 * HOUR },
      { job: "4", outcome: "cancelled" },
    ]);
    expect(Number(rows[1].start) - Number(rows[1].submit)).toBe(MINUTE);
    expect(Number(rows[1].peakMemoryBytes) / MIB).toBeCloseTo(206.9);
    expect(reading.leftOut).toMatchObject([{ reason: expect.stringContaining("cached") }]);
  });

  test("raw, with commas: milliseconds and bytes", async () => {
    const { rows } = await read(
      lines(
        "task_id,process,status,exit,submit,realtime,duration,memory,peak_rss",
        "1,align,COMPLETED,0,1711015200000,68000,78000,1073741824,1048576",
      ),
    );
    expect(rows).toMatchObject([
      { submit: utc("2024-03-21T10:00:00"), seconds: 68, memoryBytes: GIB, peakMemoryBytes: MIB },
    ]);
  });
});

test("a pod's restart in place is an attempt", async () => {
  const request = { job: "lab/align", cpus: 0.5, memoryBytes: 64 * MIB, nodes: "n1", seconds: 30 };
  expect((await read(PODS)).rows).toMatchObject([
    { ...request, attempt: 1, outcome: "out-of-memory" },
    { ...request, attempt: 2, outcome: "completed" },
  ]);
});

describe("any table", () => {
  const records = [
    { ticket: "a", began: 100, took: 2, ram: 512, how: "fine" },
    { ticket: "b", began: 200, took: 3, ram: 64, how: "boom" },
  ];
  const csv = lines("ticket,began,took,ram,how", ...records.map((row) => `${Object.values(row)}`));
  const options = {
    map: {
      ...{ job: "ticket", start: "began", elapsed_seconds: "took:min" },
      ...{ memory_bytes: "ram:M", outcome: "how" },
    },
    outcomes: { fine: "completed", "*": "failed" },
  };

  test.each([
    ["CSV", csv],
    ["a JSON array", JSON.stringify(records)],
    ["JSON lines", lines(...records.map((record) => JSON.stringify(record)))],
  ])("as %s is mapped by flags", async (_, text) => {
    expect((await read(text, options)).rows).toMatchObject([
      { job: "a", start: 100, end: 220, memoryBytes: 512 * MIB, outcome: "completed" },
      { job: "b", outcome: "failed" },
    ]);
  });

  test("without them, or with a mistyped one, the message says what to do", async () => {
    await expect(read(csv)).rejects.toThrow(/dump:1: .*--map job=COLUMN/);
    const map = { ...options.map, job: "tiket" };
    await expect(read(csv, { map })).rejects.toThrow('Did you mean "ticket"?');
  });
});
