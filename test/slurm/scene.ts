import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import type { BatchStatus } from "../../src/commands/status/index.ts";
import { type Ending, until } from "../cli.ts";
import { type ShellOptions, type SlurmCluster, startCluster } from "../clusters/slurm.ts";

const PATIENCE_SECONDS = 240;

/** Shell text that waits for the test to make a file. */
export const waitFor = (name: string) => `until [ -e ${name} ]; do sleep 0.2; done`;
/** Shell text that holds so many megabytes for long enough to be measured. */
export const hold = (megabytes: number) =>
  `head -c ${megabytes}M /dev/zero | tail -n 1 | { sleep 1; cat >/dev/null; }`;

export function statusIn(ending: Ending): BatchStatus & { said: string } {
  if (ending.stdout === "") throw new Error(`The run printed no result: ${ending.stderr}`);
  return { ...JSON.parse(ending.stdout), said: ending.stderr };
}

/** A user's folder on a cluster, and what they would type there. The first file is the batch. */
export function sceneOn(
  cluster: SlurmCluster,
  files: Record<string, string>,
  given: ShellOptions = {},
) {
  const folder = cluster.workFolder(files);
  const shims = join(folder, "shims");
  const env = { PATH: `${shims}:${cluster.env.PATH}`, ...given.env };
  const options = { cwd: folder, ...given, env };
  const path = (name: string) => join(folder, name);
  const read = (name: string) => (existsSync(path(name)) ? readFileSync(path(name), "utf8") : "");
  const lines = (name: string) => read(name).split("\n").filter(Boolean);
  const call = (...args: string[]) => cluster.start(["forestall", ...args], options).ended;
  const start = (...flags: string[]) =>
    cluster.start(
      ["forestall", "run", "--on=slurm", "--json", Object.keys(files)[0], ...flags],
      options,
    );
  const shell = (text: string) => cluster.output(["bash", "-c", text], options);
  const wait = (what: string, isSo: () => unknown) => until(what, isSo, PATIENCE_SECONDS);

  return {
    cluster,
    folder,
    path,
    read,
    lines,
    call,
    start,
    shell,
    until: wait,
    write: (name: string, text = "") => writeFileSync(path(name), text),
    run: async (...flags: string[]) => statusIn(await start(...flags).ended),
    status: async () => statusIn(await call("status", "--json")),
    untilLines: (name: string, count: number) =>
      wait(`${name} has ${count} lines`, () => lines(name).length >= count),
    /** Polls in the shell, at a pace that leaves the machine to the cluster. */
    untilShell: (test: string) =>
      shell(`until ${test}; do ((SECONDS < ${PATIENCE_SECONDS})) || exit 1; sleep 0.5; done`),
    /** Runs these lines before each call of one of Slurm's commands. */
    before(program: string, text: string) {
      mkdirSync(shims, { recursive: true });
      const script = `#!/bin/bash\ncd ${folder}\n${text}\ncd - >/dev/null\nexec /usr/bin/${program} "$@"\n`;
      writeFileSync(join(shims, program), script, { mode: 0o755 });
    },
    /** Every file under the state folder, as text. */
    stateText: (state = ".forestall") =>
      readdirSync(path(state), { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1"))
        .join("\n"),
  };
}

/** Gives the enclosing group of tests a cluster of its own. */
export function onCluster(...settings: string[]) {
  let cluster: SlurmCluster;
  beforeAll(async () => {
    cluster = await startCluster(...settings);
  });
  afterAll(() => cluster?.stop());
  return (files: Record<string, string>, options?: ShellOptions) =>
    sceneOn(cluster, files, options);
}

export const script = (directives: string, body: string) =>
  `#!/bin/bash\n#SBATCH ${directives}\n${body}\n`;

/** A jobs file of one sweep, whose jobs have `$i` from 1. */
export const sweep = (name: string, count: number, run: string, more: object = {}) =>
  JSON.stringify({
    jobs: [
      { name, run, each: { i: Array.from({ length: count }, (_, at) => `${at + 1}`) }, ...more },
    ],
  });

export const upTo = (count: number) => Array.from({ length: count }, (_, at) => at + 1);
export const sortedNumbers = (lines: string[]) =>
  lines.map(Number).sort((one, other) => one - other);
