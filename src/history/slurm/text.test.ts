import { describe, expect, test } from "vitest";
import { DAY, GIB, HOUR, MIB, MINUTE } from "../../core/units.ts";
import { lines, read, utc } from "../history.fixture.ts";

const USUAL = {
  ...{ JobID: "7", User: "ada", JobName: "align", Partition: "cpu", State: "COMPLETED" },
  ...{ Submit: "2024-03-01T10:00:00", Start: "2024-03-01T10:05:00", End: "2024-03-01T11:05:00" },
  ...{ Elapsed: "01:00:00", ExitCode: "0:0", AllocCPUS: "4", NNodes: "2" },
};
type Cells = Record<string, string | undefined>;

const step = (JobID: string, cells: Cells = {}): Cells => ({
  ...{ JobID, User: "", Partition: "", JobName: JobID.split(".")[1], NNodes: "1" },
  ...cells,
});
const on = (date: string): Cells => ({
  Submit: `${date}T10:00:00`,
  Start: `${date}T10:05:00`,
  End: `${date}T11:05:00`,
});

/** The rows of a dump, header first. A cell that is `undefined` in the first row has no column. */
function gridOf(...given: Cells[]): string[][] {
  const rows: Cells[] = given.map((cells) => ({ ...USUAL, ...cells }));
  const names = [...new Set(rows.flatMap(Object.keys))].filter(
    (name) => !(name in rows[0]) || rows[0][name] !== undefined,
  );
  return [names, ...rows.map((row) => names.map((name) => row[name] ?? ""))];
}
const dump = (...rows: Cells[]) => lines(...gridOf(...rows).map((cells) => cells.join("|")));
const attemptsOf = async (...rows: Cells[]) => (await read(dump(...rows))).rows;

describe("layouts", () => {
  const grid = gridOf({}, step("7.batch", { MaxRSS: "10M" }), { JobID: "8", State: "FAILED" });
  const joined = (delimiter: string, end = "") =>
    lines(...grid.map((cells) => cells.join(delimiter) + end));
  const fixed = grid.map((cells) => cells.map((cell) => `${cell.padStart(20)} `).join(""));
  const rule = `${"-".repeat(20)} `.repeat(grid[0].length);

  test("-P gives the attempts", async () => {
    const start = utc("2024-03-01T10:05:00");
    expect((await read(joined("|"))).rows).toMatchObject([
      { job: "7", user: "ada", name: "align", queue: "cpu", cpus: 4, start, end: start + HOUR },
      { job: "8", outcome: "failed" },
    ]);
  });

  test.each([
    ["-p", joined("|", "|")],
    ["--delimiter", joined("@#@")],
    ["fixed width", lines(fixed[0], rule, ...fixed.slice(1))],
    ["another order", lines(...grid.map((cells) => cells.toReversed().join("|")))],
  ])("%s gives the same", async (_, text) => {
    expect((await read(text)).rows).toEqual((await read(joined("|"))).rows);
  });

  test("with no header, the user is asked to name the columns", async () => {
    const text = joined("|").replace(/.*\n/, "");
    await expect(read(text)).rejects.toThrow(/dump:1: .*no header.*--columns/);
    expect((await read(text, { columns: grid[0] })).rows).toEqual((await read(joined("|"))).rows);
  });

  test("what is missing is named, with the command that gives it", async () => {
    const { rows, notes } = await read(dump({ User: undefined }));
    expect(rows).toHaveLength(1);
    expect(notes).toMatch(/lacks users \(User\).*sacct -P -D .*User/);
    expect(notes).toMatch(/no step rows, as after sacct -X/);
  });
});

describe("steps", () => {
  test("are evidence and not jobs", async () => {
    const { rows, reading } = await read(
      dump(
        { JobID: "12_7", State: "TIMEOUT" },
        step("12_7.batch", { State: "CANCELLED", MaxRSS: "3M" }),
        step("12_7.extern", { MaxRSS: "1M" }),
        step("12_7.0", { MaxRSS: "5M" }),
      ),
    );
    expect(rows).toMatchObject([{ job: "12_7", outcome: "timeout", peakMemoryBytes: 5 * MIB }]);
    expect(reading).toMatchObject({ rows: 4, attempts: 1, evidenceRows: 3, leftOut: [] });
  });

  test.each([
    [{ MaxRSS: "2048" }, 2048],
    [{ MaxRSS: "1.50K" }, 1536],
    [{ MaxRSS: "1G", NTasks: "4", TRESUsageInTot: "cpu=00:01:00,mem=3G,vmem=9G" }, 3 * GIB],
    [{ MaxRSS: "0" }, undefined],
  ])("%j is a peak of %s", async (cells, bytes) => {
    expect((await attemptsOf({}, step("7.0", cells)))[0].peakMemoryBytes).toBe(bytes);
  });

  test.each([
    ["FAILED", "OUT_OF_MEMORY", { outcome: "out-of-memory" }],
    ["REQUEUED", "OUT_OF_MEMORY", { outcome: "out-of-memory" }],
    ["COMPLETED", "OUT_OF_MEMORY", { outcome: "completed", hiddenFailure: 1 }],
    ["COMPLETED", "FAILED", { outcome: "completed", hiddenFailure: 1 }],
    ["COMPLETED", "COMPLETED", { outcome: "completed", hiddenFailure: 0 }],
  ])("%s with a step %s is %j", async (State, stepState, expected) => {
    expect(await attemptsOf({ State }, step("7.0", { State: stepState }))).toMatchObject([
      expected,
    ]);
  });

  test("find their job in a dump that was sorted", async () => {
    const rows = await attemptsOf({}, { JobID: "8" }, step("7.0", { MaxRSS: "1M" }));
    expect(rows.map((row) => row.peakMemoryBytes)).toEqual([MIB, undefined]);
  });
});

describe("states", () => {
  test.each([
    ["CANCELLED by 1234", "cancelled"],
    ["CANCELLED+", "cancelled"],
    ["OUT_OF_ME+", "out-of-memory"],
    ["BOOT_FAIL", "node-failure"],
    ["NODE_FAIL", "node-failure"],
    ["PREEMPTED", "preempted"],
    ["DEADLINE", "timeout"],
    ["PENDING", "unfinished"],
    ["RUNNING", "unfinished"],
    ["SUSPENDED", "unfinished"],
  ])("%s is %s", async (State, outcome) => {
    expect(await attemptsOf({ State })).toMatchObject([{ outcome }]);
  });

  test("one never seen is unknown, and counted", async () => {
    const { rows, notes } = await read(dump({ State: "EATEN" }, { JobID: "8", State: "EATEN" }));
    expect(rows.map((row) => row.outcome)).toEqual(["unknown", "unknown"]);
    expect(notes).toContain('"EATEN" (2)');
  });
});

describe("one id on several rows", () => {
  const count = async (...rows: Cells[]) => {
    const { attempts, jobs } = (await read(dump(...rows))).reading;
    return { attempts, jobs };
  };

  test("is the attempts of one job", async () => {
    const rows = [{ State: "NODE_FAIL" }, on("2024-03-02")];
    expect((await attemptsOf(...rows)).map((row) => row.attempt)).toEqual([1, 2]);
    expect(await count(...rows)).toEqual({ attempts: 2, jobs: 1 });
  });

  test("but months later, or on another cluster, is another job", async () => {
    expect(await count({}, on("2024-09-01"))).toEqual({ attempts: 2, jobs: 2 });
    expect(await count({ Cluster: "a" }, { Cluster: "b" })).toEqual({ attempts: 2, jobs: 2 });
  });

  test("RESIZING rows are slices of one run", async () => {
    const rest = { Submit: USUAL.End, Start: USUAL.End, End: "2024-03-01T12:05:00" };
    expect(await attemptsOf({ State: "RESIZING" }, rest)).toMatchObject([
      { outcome: "completed", seconds: 2 * HOUR },
    ]);
  });

  test("REVOKED rows are copies", async () => {
    const { rows, reading } = await read(dump({ State: "REVOKED" }, {}));
    expect(rows).toHaveLength(1);
    expect(reading.leftOut).toMatchObject([{ reason: expect.stringContaining("federation") }]);
  });

  test("overlapping dumps give each attempt once, and a finished row wins", async () => {
    const running = { JobID: "8", State: "RUNNING", End: "Unknown", Elapsed: "00:10:00" };
    const files = { a: dump({}, running), b: dump({}, { JobID: "8" }) };
    for (const given of [files, { b: files.b, a: files.a }]) {
      const { rows } = await read(given);
      expect(rows.map((row) => `${row.job} ${row.outcome}`).sort()).toEqual([
        "7 completed",
        "8 completed",
      ]);
    }
  });
});

test("array tasks, tasks not yet started and parts of a heterogeneous job", async () => {
  const pending = { State: "PENDING", Start: "Unknown", End: "Unknown", Elapsed: "00:00:00" };
  const rows = await attemptsOf(
    { JobID: "12_7" },
    { JobID: "12_[8-9%2]", ...pending },
    { JobID: "13+0" },
    { JobID: "13+1" },
  );
  expect(rows.map(({ job, outcome }) => `${job} ${outcome}`)).toEqual([
    "12_7 completed",
    "12_[8-9%2] unfinished",
    "13+0 completed",
    "13+1 completed",
  ]);
});

test.each([
  [{ ReqMem: "2500Mc" }, "memoryBytes", 10_000 * MIB],
  [{ ReqMem: "4Gn" }, "memoryBytes", 8 * GIB],
  [{ ReqMem: "4G" }, "memoryBytes", 4 * GIB],
  [{ ReqMem: "1.50G" }, "memoryBytes", 1.5 * GIB],
  [{ ReqMem: "0n" }, "memoryBytes", undefined],
  [{ ReqMem: "0?" }, "memoryBytes", undefined],
  [{ ReqMem: "0" }, "memoryBytes", undefined],
  [{ ReqTRES: "billing=4,cpu=4,gres/gpu=2,mem=16G,node=1" }, "gpus", 2],
  [{ Timelimit: "2-01:24:56" }, "limitSeconds", 2 * DAY + HOUR + 24 * MINUTE + 56],
  [{ TimelimitRaw: "90" }, "limitSeconds", 90 * MINUTE],
  [{ Timelimit: "UNLIMITED" }, "limitSeconds", undefined],
  [{ Timelimit: "Partition_Limit" }, "limitSeconds", undefined],
  [{ Timelimit: "INVALID" }, "limitSeconds", undefined],
  [{ Eligible: "Unknown" }, "eligible", undefined],
  [{ Start: "None", Elapsed: "00:00:00", State: "CANCELLED" }, "start", undefined],
  [{ TotalCPU: "25:34.179" }, "cpuSeconds", 25 * MINUTE + 34.179],
  [{ NodeList: "n[1,3-4]" }, "nodes", "n1,n3,n4"],
  [{ NodeList: "r[08-10]b,gpu1" }, "nodes", "r08b,r09b,r10b,gpu1"],
  [{ NodeList: "None assigned" }, "nodes", undefined],
  [{ State: "FAILED", ExitCode: "9:0" }, "exitCode", 9],
  [{ State: "FAILED", ExitCode: "137:0" }, "exitCode", 137],
  [{ Planned: "00:05:00", FailedNode: "", Restarts: "0", SLUID: "s5K1KKYAYG5D00" }, "cpus", 4],
] as const)("%j has %s %s", async (cells, column, value) => {
  const rows = await attemptsOf(cells);
  expect(rows.map((row) => row[column])).toEqual([value]);
});

describe("times", () => {
  test.each([
    ["2024-03-31T01:30:00", "2024-03-31T03:30:00"],
    ["2024-10-27T02:30:00", "2024-10-27T02:30:00"],
  ])("an hour from %s to %s is an hour, with a zone or none", async (Start, End) => {
    for (const zone of ["Europe/Paris", undefined]) {
      const [row] = (await read(dump({ Submit: Start, Start, End }), { zone })).rows;
      expect([row.seconds, Number(row.end) - Number(row.start)]).toEqual([HOUR, HOUR]);
    }
  });

  test("--zone places them", async () => {
    const [row] = (await read(dump({}), { zone: "America/New_York" })).rows;
    expect(row.start).toBe(utc("2024-03-01T15:05:00"));
  });

  test("time suspended is not run time", async () => {
    const [row] = await attemptsOf({ Elapsed: "00:40:00", Suspended: "00:20:00" });
    expect([row.seconds, Number(row.end) - Number(row.start)]).toEqual([40 * MINUTE, HOUR]);
  });

  test.each(["1709287500", "2024-03-01 10:05:00", "Fri Mar  1 10:05:00 2024"])(
    "SLURM_TIME_FORMAT may give %s",
    async (Start) => {
      expect(await attemptsOf({ Start })).toMatchObject([{ start: utc(USUAL.Start) }]);
    },
  );
});

describe("text with a delimiter or a line break", () => {
  const plain = { Constraints: "", Comment: "", SubmitLine: "sbatch a", Timelimit: "02:00:00" };
  test.each([
    { JobName: "a|b" },
    { JobName: "two\nlines" },
    { Constraints: "intel|amd|arm" },
    { SubmitLine: "sbatch --wrap 'zcat x | sort\n| uniq'" },
    { JobName: "a|b", Constraints: "x|y", Comment: "see\nthis|that", SubmitLine: "a | b | c" },
  ])("%j shifts no typed column", async (cells) => {
    const rows = [
      { JobID: "6", ...plain },
      { ...plain, ...cells },
      { JobID: "8", ...plain },
    ];
    const { rows: attempts, reading } = await read(dump(...rows));
    const typed = { outcome: "completed", seconds: HOUR, cpus: 4, limitSeconds: 2 * HOUR };
    expect(reading.leftOut).toEqual([]);
    expect(attempts).toMatchObject(["6", "7", "8"].map((job) => ({ job, ...typed })));
  });

  test("the name is kept whole", async () => {
    expect((await attemptsOf({ JobID: "6" }, { JobName: "a|b" }))[1].name).toBe("a|b");
  });
});

test("a damaged row is left out, with its place and cause", async () => {
  const text = dump({}, { JobID: "8", Elapsed: "soon" }, { JobID: "9" }, { JobID: "10" });
  const { rows, reading } = await read(text.slice(0, -40));
  expect(rows.map((row) => row.job)).toEqual(["7", "9"]);
  expect(reading.leftOut.map(({ example }) => example).sort()).toEqual([
    expect.stringMatching(/dump:3: .*"soon"/),
    expect.stringMatching(/dump:5: /),
  ]);
});
