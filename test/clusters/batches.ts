// Jobs and folders for the tests of either cluster.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { BatchStatus } from "../../src/commands/status/index.ts";
import { type Ending, until } from "../cli.ts";

export const PATIENCE_SECONDS = 240;
export const AWKWARD = `a  b 'c' "d" $HOME $(e) $$ %j %% \\n \`g\` é,=;|*\nsecond line `;

/** Shell text that waits for the test to make a file. */
export const waitFor = (name: string) => `until [ -e ${name} ]; do sleep 0.2; done`;
/** Shell text that holds so many megabytes for long enough to be measured. */
export const hold = (megabytes: number) =>
  `head -c ${megabytes * 2 ** 20} /dev/zero | tail -n 1 | { sleep 1; cat >/dev/null; }`;

export const upTo = (count: number) => Array.from({ length: count }, (_, at) => at + 1);
export const sortedNumbers = (lines: string[]) =>
  lines.map(Number).sort((one, other) => one - other);

/** A jobs file of one sweep, whose jobs have `$i` from 1. */
export const sweep = (name: string, count: number, run: string, more: object = {}) =>
  JSON.stringify({ jobs: [{ name, run, each: { i: upTo(count).map(String) }, ...more }] });

export function statusIn(ending: Ending): BatchStatus & { said: string } {
  if (ending.stdout === "") throw new Error(`The run printed no result: ${ending.stderr}`);
  return { ...JSON.parse(ending.stdout), said: ending.stderr };
}

/** The files of a folder that a test shares with its jobs. */
export function filesIn(folder: string) {
  const path = (name: string) => join(folder, name);
  const read = (name: string) => (existsSync(path(name)) ? readFileSync(path(name), "utf8") : "");
  const lines = (name: string) => read(name).split("\n").filter(Boolean);
  const wait = (what: string, isSo: () => unknown) => until(what, isSo, PATIENCE_SECONDS);
  return {
    folder,
    path,
    read,
    lines,
    write: (name: string, text = "") => writeFileSync(path(name), text),
    until: wait,
    untilLines: (name: string, count: number) =>
      wait(`${name} has ${count} lines`, () => lines(name).length >= count),
    /** Every file under the state folder, as text. */
    stateText: (state = ".forestall") =>
      readdirSync(path(state), { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1"))
        .join("\n"),
  };
}
