import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { outputFile } from "./output-pattern.ts";

test.each([
  ["logs/%x-%A_%a.out", "logs/it's $x-12_1005.out", true],
  ["%6a-%j-%N-%u", "001005-19-n1-ada", true],
  ["100%% of $HOME %q.txt", "100% of $HOME %q.txt", false],
  ["all\\-%a", "all-%a", false],
])("%s names %s", (pattern, path, isOwn) => {
  const file = outputFile(pattern, "it's $x", "1005");
  const env = { _array_id: "12", SLURM_JOB_ID: "19", SLURMD_NODENAME: "n1", SLURM_JOB_USER: "ada" };
  expect(execFileSync("/bin/sh", ["-c", `printf %s ${file.word}`], { env, encoding: "utf8" })).toBe(
    path,
  );
  expect(file.isOwn).toBe(isOwn);
});
