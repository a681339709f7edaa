import { describe, expect, test } from "vitest";
import { Trait } from "../core/jobs.ts";
import { TIER_CODES } from "../core/outcome.ts";
import { GIB } from "../core/units.ts";
import { keysOf, readFiles, readYaml, variablesOf } from "./read.fixture.ts";

const PIPELINE = `defaults: { cpus: 1, memory: 2G, time: 30m, env: { mode: fast, tag: a } }
jobs:
  - name: index
    run: ./index.sh
  - name: align
    run: ./align.sh "$sample"
    each: { sample: [a, b] }
    after: [index]
    outputs: ["bam/$sample.bam"]
    priority: high
    idempotent: true
    memory: 4G
    signal: usr1@2m
    env: { tag: 1.10 }
`;

test("a job has its own settings, then the defaults", async () => {
  const [index, first, second] = await readYaml(PIPELINE);
  expect(index.request).toMatchObject({
    memoryBytes: 2 * GIB,
    limitSeconds: 1800,
    traits: 0,
    retries: 0,
  });
  expect(first).toMatchObject({
    key: "align[sample=a]",
    place: expect.stringMatching(/jobs.yaml:5$/),
    after: ["index"],
    request: {
      name: "align",
      memoryBytes: 4 * GIB,
      tier: TIER_CODES.high,
      traits: Trait.idempotent,
    },
    command: {
      env: { mode: "fast", tag: "1.10", sample: "a" },
      warning: { signal: "SIGUSR1", beforeSeconds: 120 },
    },
  });
  expect(second.command.outputs).toEqual(["bam/b.bam"]);
});

test("a file saved on Windows, or as JSON, reads the same", async () => {
  const plain = await readYaml(PIPELINE);
  const saved = await readYaml(`\ufeff${PIPELINE.replaceAll("\n", "\r\n")}`);
  expect([keysOf(saved), variablesOf(saved)]).toEqual([keysOf(plain), variablesOf(plain)]);
  const json = JSON.stringify({ jobs: [{ run: "a", cpus: 2, each: { n: [1, 2.5] } }] }, null, "\t");
  expect(keysOf(await readFiles({ "jobs.json": json }))).toEqual(["a[n=1]", "a[n=2.5]"]);
});

test("a job is known by its name and values, not by where they stand", async () => {
  const one = await readYaml("jobs: [{ name: s, run: x, each: { a: [1], b: [2] } }, y, y]");
  const other = await readYaml("jobs: [y, y, { name: s, run: z, each: { b: [2], a: [1] } }]");
  expect(keysOf(one).sort()).toEqual(keysOf(other).sort());
  expect(new Set(keysOf(one)).size).toBe(3);
});

test("anchors and merges work", async () => {
  const [job] = await readYaml("x-big: &big { memory: 8G }\njobs:\n  - { <<: *big, run: a }");
  expect(job.request.memoryBytes).toBe(8 * GIB);
});

test("a job can wait for just its own sibling in another sweep", async () => {
  const jobs = await readYaml(`jobs:
  - { name: a, run: x, each: { n: [1, 2], lane: [p, q] } }
  - { name: b, run: y, each: { n: [1, 2] }, after: "a[n=$n]" }`);
  const awaited = jobs.filter(({ gates }) => gates.includes(jobs[5].after[0]));
  expect(keysOf(awaited)).toEqual(["a[lane=p,n=2]", "a[lane=q,n=2]"]);
});

describe("each", () => {
  const valuesOf = async (each: string, files: Record<string, string> = {}) =>
    variablesOf(await readFiles({ "jobs.yaml": `jobs:\n  - run: x\n    each: ${each}`, ...files }));

  test.each([
    [
      "[007, 1.10, no, 1e3, null, ~, 2024-01-01, 0x1F, '']",
      "007|1.10|no|1e3|null|~|2024-01-01|0x1F|",
    ],
    ["1..3", "1|2|3"],
    ["08..12..2", "08|10|12"],
    ["1..-1", "1|0|-1"],
    ["'in/*.txt'", "in/a b.txt|in/c.txt"],
    ["'in/*.csv'", "in/d.csv"],
  ])("%s", async (given, values) => {
    const files = { "in/c.txt": "", "in/a b.txt": "", "in/.e.txt": "", "in/d.csv": "" };
    expect(await valuesOf(`{ v: ${given} }`, files)).toEqual(values.split("|").map((v) => ({ v })));
  });

  test.each([
    "id,read_1\n007,a b\n1.10,\n",
    '\ufeffid;read 1\r\n007;"a b"\r\n1.10;\r\n;\r\n\r\n',
    "sep=|\nid|read-1\n007|a b\n1.10|",
    "# exported\nid\tread_1\t\n007\ta b\t\n1.10\t\t\n",
    "Samples of May,\n,\nid, read_1\n007, a b\n1.10,\n",
  ])("the sheet %j", async (sheet) => {
    expect(await valuesOf("s.csv", { "s.csv": sheet })).toEqual([
      { id: "007", read_1: "a b" },
      { id: "1.10", read_1: "" },
    ]);
  });

  test.each([
    ["id,lane\na,1\nb\n", /s.csv:3: this row does not match/],
    ["id,id\na,1\n", /s.csv:1: the column "id" is there twice/],
    ['id\n"a"b\n', /s.csv:2: a quote is out of place/],
    ["id,lane,reads\na,1,x\nTotal,1,\n", /s.csv:3: this looks like a row of totals/],
    ["id\n", /needs a row of names/],
    ["id\na\nid\nb\n", /s.csv:3: the row of names is repeated/],
    ["id\na\na\n", /each gives x\[id=a\] twice/],
  ])("the faulty sheet %j", async (sheet, message) => {
    await expect(valuesOf("s.csv", { "s.csv": sheet })).rejects.toThrow(message);
  });
});

test.each([
  ["memroy: 2G", '5: there is no key "memroy" here. Did you mean "memory"?'],
  ["memory: 4 gigs", '5: memory "4 gigs" is not a size. Write it as 4G or 4096M.'],
  ["memory: 4096", '5: memory "4096" is not a size.'],
  ["time: 10:00", '5: time "10:00" is not a length of time.'],
  ["time:", "5: time has no value."],
  ["cpus: 0", '5: cpus "0" is not a number of CPUs.'],
  ["gpus: 1.5", '5: gpus "1.5" will not do.'],
  ["priority: hihg", 'Did you mean "high"?'],
  ["idempotent: maybe", "Write true or false."],
  ["signal: KILL", '5: signal "KILL" is not a signal to catch.'],
  ["after: frist", '5: there is no job "frist". Did you mean "first"?'],
  ["after: second", "5: these jobs wait for each other in a cycle: second -> second."],
  ["after: first[n=1]", "5: there is no job first[n=1]."],
  ["memory: 2G\n    maxMemory: 1G", "6: maxMemory is below the 2G"],
  ["rerun: never\n    retries: 2", '6: retries contradicts "rerun: never".'],
  ["env: { my-name: a }", "5: my-name cannot be the name of a variable."],
  ["env: { FORESTALL_JOB: a }", "keeps for itself"],
  ["env: [A=1]", "5: env must be a set of"],
  ["each: [a, b]", "5: each must name its variables"],
  ["each: { n: [] }", "5: n has no values."],
  ["each: { n: 'none/*' }", 'matches "none/*"'],
  ["each: { n: 1..2000, m: 1..2000 }", "5: this makes more than 1,000,000 jobs."],
  ["each: { n: 1..999999999999 }", "5: this makes more than 1,000,000 jobs."],
  ["each: none.csv", "5: none.csv: there is no such file."],
  ["outputs: [$HOME/x]", "uses $HOME, which is not in this job's each or env."],
  ["outputs: [.]", "holds the jobs file itself."],
  ["outputs: [out]\n    each: { n: 1..2 }", "belongs to both second[n=1] and second[n=2]."],
  ["run: again", "5: this is not valid YAML (duplicated mapping key). Keep one"],
  ["shell: ! sh", '5: YAML drops a leading "!".'],
  ["image: a: b", "Put the whole value in single quotes"],
  [`env: { a: ${"x".repeat(130_000)} }`, "is longer than 120,000 bytes."],
])("the mistake %#", async (line, message) => {
  const text = `jobs:\n  - { name: first, run: a }\n  - name: second\n    run: b\n    ${line}\n`;
  const error = await readYaml(text).catch((thrown) => thrown);
  expect(error).toMatchObject({
    name: "InputError",
    message: expect.stringMatching(/^jobs.yaml:[56]: /),
  });
  expect(error.message).toContain(message);
});

test.each([
  ["", 'jobs.yaml:1: a jobs file needs "jobs:"'],
  ["jobs: []", "jobs.yaml:1: jobs is empty."],
  ["job:\n  - run: a", 'Did you mean "jobs"?'],
  ["jobs:\n  - name: a", "jobs.yaml:2: run is missing."],
  ["jobs:\n\t- run: a", "Indent with spaces, not tabs."],
  ["jobs: [a]\n---\njobs: [b]", "several YAML documents"],
  [
    "jobs:\n- {name: a, run: x}\n- {name: a, run: y}",
    'jobs.yaml:3: there is already a job "a", at jobs.yaml:2.',
  ],
])("the faulty file %j", async (text, message) => {
  await expect(readYaml(text)).rejects.toThrow(message);
});

test("a long chain is checked without running out of stack", async () => {
  const link = (n: number) => `- {name: j${n}, run: x, after: j${(n + 1) % 12_000}}\n`;
  const text = `jobs:\n${Array.from({ length: 12_000 }, (_, n) => link(n)).join("")}`;
  await expect(readYaml(text)).rejects.toThrow(/cycle: j0 -> j1 .* -> \.\.\. -> j0/);
});
