import { execFileSync } from "node:child_process";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { forestall, MAIN } from "../cli.ts";
import { batchIn } from "../run/batches.ts";

const overview = (await forestall(["--help"])).stdout;
const names = [...overview.matchAll(/^ {2}([a-z]+) {2,}[A-Z]/gm)].map(([, name]) => name);
const helps = new Map<string, string>();
for (const name of names) helps.set(name, (await forestall([name, "--help"])).stdout);

test("docs/commands.md is what --help says; `npm test -- -u` rewrites it", async () => {
  const HISTORY_FLAGS = /Reading a history:\n(?: .*\n)+\n/;
  const section = (title: string, text = "") =>
    `## ${title}\n\n\`\`\`text\n${text.trim()}\n\`\`\`\n`;
  const page = [
    `# Commands

Results go to standard output and progress to standard error. The exit status is 0 for success, 1
when some job did not complete or the surroundings failed, and 2 for bad input. Every command that
takes a history also takes the flags for [reading a history](#reading-a-history).
`,
    ...[...helps].map(([name, help]) => section(name, help.replace(HISTORY_FLAGS, ""))),
    section("Reading a history", helps.get("report")?.match(HISTORY_FLAGS)?.[0]),
  ];
  await expect(page.join("\n")).toMatchFileSnapshot("../../docs/commands.md");
});

test.each(names)("the help of %s has examples, and they use its own flags", (name) => {
  const [flags, examples] = (helps.get(name) ?? "").split("\nExamples:\n");
  const own = examples.match(new RegExp(`forestall ${name}\\b[^|&;\n]*`, "g")) ?? [];
  expect(own).not.toEqual([]);
  for (const flag of own.join(" ").match(/(?<= )--[a-z-]+/g) ?? []) expect(flags).toContain(flag);
});

test.each([
  [["stauts"], "status"],
  [["status", "--jsno"], "--json"],
  [["run", "jobs.txt", "--schedule", "esay"], '"easy"'],
  [["run", "jobs.txt", "--remedy", "adaptve"], '"adaptive"'],
  [["run", "jobs.txt", "--model", "bosted"], '"boosted"'],
])("the mistyped %s gets a suggestion", async (args, meant) => {
  const { status, stderr } = await batchIn({ "jobs.txt": "true\n" }).call(...args);
  expect([status, stderr]).toEqual([2, expect.stringContaining(`Did you mean ${meant}?`)]);
});

test("bash completes commands, flags, policies and jobs", async () => {
  const batch = batchIn({
    "jobs.yaml": "jobs: [{ name: align, run: 'true', each: { s: [a b] } }]",
  });
  await batch.run();
  const complete = (...words: string[]) => {
    const script = `forestall() { node "$MAIN" "$@"; }; eval "$(forestall completion bash)"
      COMP_WORDS=(forestall "$@"); COMP_CWORD=$#; _forestall; printf '%s\\n' "\${COMPREPLY[@]}"`;
    const env = { MAIN, PATH: `${dirname(process.execPath)}:${process.env.PATH}` };
    const said = execFileSync("bash", ["--norc", "-c", script, "-", ...words], {
      cwd: batch.folder,
      env,
    });
    return String(said).split("\n").filter(Boolean);
  };
  expect(complete("re")).toEqual(["retry", "report", "replay"]);
  expect(complete("run", "--sched")).toEqual(["--schedule"]);
  expect(complete("run", "--on", "")).toEqual(["local", "slurm", "kubernetes"]);
  expect(complete("replay", "--schedule", "fcfs,cons")).toEqual(["fcfs\\,conservative"]);
  expect(complete("why", "al")).toEqual(["align\\[s=a\\ b\\]"]);
  expect(complete("run", "")).toEqual([]);
});
