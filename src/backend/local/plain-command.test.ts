import { expect, test } from "vitest";
import { plainCommand } from "./plain-command.ts";

const VARIABLES = { sample: "a", FORESTALL_CPUS: "2" };

test.each([
  "true",
  "./align.sh $sample --threads=$FORESTALL_CPUS",
  `cat "in put/$sample.txt" '; | &' *.fa >> out 2>&1 < /dev/null`,
])("%s is plain", (run) => {
  expect(plainCommand(`${run}  # a comment\n`, VARIABLES)).toBe(run);
});

test.each([
  ["the shell's own id", "touch out.$$"],
  ["a variable that is not the job's", 'echo "$PPID"'],
  ["a builtin that runs more", "source script.sh"],
  ["the same, as a dot", ". script.sh"],
  ["the same, behind a prefix", "time source script.sh"],
  ["a keyword", "done"],
  ["two commands", "true\ntrue"],
  ["a pipe", "true | true"],
  ["a substitution", 'echo "`true`"'],
  ["an open quote", "echo 'a"],
  ["a redirection to nowhere", "echo a >"],
  ["a program that is not there", "no-such-program"],
])("a command with %s is not plain", (_, run) => {
  expect(plainCommand(run, VARIABLES)).toBeUndefined();
});

test("nor is one whose variables could mean something to bash", () => {
  expect(plainCommand("true", { IFS: "," })).toBeUndefined();
});
