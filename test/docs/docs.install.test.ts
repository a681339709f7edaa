import { expect, test } from "vitest";
import { stranger } from "../install/stranger.ts";
import { ORDINARY_USER } from "../users.ts";
import { runBlock } from "./follow.ts";
import { PAGES } from "./pages.ts";

const user = stranger();

test("an ordinary user gets from a bare clone to a working command, as the docs say", async () => {
  for (const block of PAGES.flatMap(({ blocks }) => blocks)) {
    if (block.marks.needs !== "install") continue;
    await runBlock(block, { cwd: user.clone, env: user.envWith(), ...ORDINARY_USER });
  }
  const { stdout } = await user.shellIn(
    user.clone,
  )`forestall status --state examples/first-batch/out/state`;
  expect(stdout).toContain("7 of 8 jobs completed, 1 failed");
  expect(stdout).toContain("completed on a retry, after running out of memory");
});
