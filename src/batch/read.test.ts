import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { BUILT, scratchFolder } from "../../test/cli.ts";
import { MAX_FILE_BYTES } from "./limits.ts";
import { keysOf, readFiles, variablesOf } from "./read.fixture.ts";
import { readBatch } from "./read.ts";

test("a list has one job for each line, repeated or continued", async () => {
  const text =
    "# sweep\r\npython3 fit.py 1\r\n\r\n  python3 fit.py 1\r\n./part2.sh \\\r\n  --fast\r\n";
  const jobs = await readFiles({ "list.txt": text });
  expect(jobs.map(({ command }) => command.run)).toEqual([
    "python3 fit.py 1",
    "python3 fit.py 1",
    "./part2.sh \\\n  --fast",
  ]);
  expect(new Set(keysOf(jobs)).size).toBe(3);
  expect(jobs.map(({ request }) => request.name)).toEqual([
    "python fit.py",
    "python fit.py",
    "partN.sh",
  ]);
  expect(jobs[2].place).toMatch(/list.txt:5$/);
});

test("a jobs file is known by its text too", async () => {
  expect(keysOf(await readFiles({ batch: "jobs:\n  - { name: a, run: b }" }))).toEqual(["a"]);
});

test.each([
  ["# nothing\n", "there are no commands here"],
  ["#!/bin/sh\ncd data\nrm *\n", "list.txt:1: this is a script"],
  ["true\na\0b\n", "list.txt:2: this command holds a NUL"],
  [Buffer.from("\ufeffecho a", "utf16le"), "Save it as UTF-8."],
])("the faulty list %j", async (text, message) => {
  await expect(readFiles({ "list.txt": text })).rejects.toThrow(message);
});

test("what is absent, a folder or too large is refused", async () => {
  const folder = scratchFolder();
  const path = join(folder, "list.txt");
  await expect(readBatch(path)).rejects.toThrow("there is no such file");
  await expect(readBatch(folder)).rejects.toThrow("this is a folder");
  writeFileSync(path, "");
  truncateSync(path, MAX_FILE_BYTES + 1);
  await expect(readBatch(path)).rejects.toThrow("larger than 128M");
});

test("any values arrive as they were written", async () => {
  const folder = scratchFolder();
  const value = fc.string({ unit: fc.constantFrom(..."a0 ,;'\"$%[]=\\\n\t#é𝄞") });
  const property = fc.asyncProperty(fc.uniqueArray(value, { minLength: 1 }), async (values) => {
    const cells = values.map((v) => `x,"${v.replaceAll('"', '""')}"\n`).join("");
    const jobs = [
      { run: "a", each: { k: ["x"], v: values } },
      { run: "b", each: "s.csv" },
    ];
    const files = { "jobs.yaml": JSON.stringify({ jobs }), "s.csv": `k,v\n${cells}` };
    const expected = [...values, ...values].map((v) => ({ k: "x", v }));
    expect(variablesOf(await readFiles(files, folder))).toEqual(expected);
  });
  await fc.assert(property, { seed: 2, numRuns: 100 });
});

test("a damaged file is read, or refused with its place", async () => {
  const folder = scratchFolder();
  const files = {
    "jobs.yaml": `defaults: &d { memory: 2G, env: { a: b } }
jobs:
  - { name: a, run: x, each: s.csv, outputs: [$id] }
  - name: b
    <<: *d
    run: |
      y
    each: { id: [p, q], n: 1..3 }
    after: ["a[id=$id]"]
    kubernetes: { labels: { a: b } }
`,
    "s.csv": 'id,lane\np,1\nq,"2"\n',
  };
  const scraps = [
    ..."[]{}:,-'\"\n\t &*!|>?#$\0",
    "",
    "__proto__",
    "constructor",
    "*d",
    ": ",
    "..",
    "!!map ",
  ];
  const edit = fc.record({ at: fc.nat(), cut: fc.nat(6), scrap: fc.constantFrom(...scraps) });
  const name = fc.constantFrom("jobs.yaml", "jobs.yaml", "s.csv" as const);
  const property = fc.asyncProperty(
    name,
    fc.array(edit, { minLength: 1, maxLength: 3 }),
    async (name, edits) => {
      const text = edits.reduce((whole, { at, cut, scrap }) => {
        const from = at % whole.length;
        return whole.slice(0, from) + scrap + whole.slice(from + cut);
      }, files[name]);
      await readFiles({ ...files, [name]: text }, folder).catch((error) => {
        expect(error).toMatchObject({
          name: "InputError",
          message: expect.stringMatching(/^jobs.yaml:\d+: /),
        });
      });
    },
  );
  await fc.assert(property, { seed: 2, numRuns: Number(process.env.RUNS ?? 500) });
});

test("the JSON Schema takes what an editor sees in a good file, and flags a wrong key", () => {
  const schema = z.fromJSONSchema(
    JSON.parse(readFileSync(join(BUILT, "dist/jobs.schema.json"), "utf8")),
  );
  const job = {
    run: "a",
    cpus: 2,
    gpus: 1,
    idempotent: true,
    after: "b",
    env: { n: 1 },
    each: { n: [1] },
  };
  expect(schema.safeParse({ defaults: { memory: "2G" }, jobs: [job, "b"] }).error).toBeUndefined();
  expect(schema.safeParse({ jobs: [{ ...job, memroy: "2G" }] }).success).toBe(false);
  expect(schema.safeParse({ jobs: [{ ...job, priority: "top" }] }).success).toBe(false);
});
