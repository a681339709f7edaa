import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../../test/cli.ts";
import { Cgroup, findCgroupHome } from "./cgroups.ts";

const SLICE = "sys/fs/cgroup/app.slice";

/** The files of a machine with cgroup v2, on which we run in `app.slice/term.scope`. */
function machine(files: Record<string, string>): string {
  const root = scratchFolder();
  const all = {
    "proc/self/cgroup": "0::/app.slice/term.scope\n",
    [`${SLICE}/cgroup.procs`]: "",
    [`${SLICE}/cgroup.subtree_control`]: "memory pids\n",
    [`${SLICE}/term.scope/memory.max`]: "max\n",
    ...files,
  };
  for (const [path, text] of Object.entries(all)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

test("under version 2, jobs go beside our own cgroup, without swap", () => {
  const root = machine({
    [`${SLICE}/forestall-t1/memory.events`]: "oom 3\noom_kill 2\n",
    [`${SLICE}/forestall-t1/memory.swap.max`]: "max",
  });
  const home = { version: 2, folder: join(root, SLICE) } as const;
  expect(findCgroupHome(root)).toEqual(home);
  const cgroup = new Cgroup(home, "t1");
  expect(cgroup.create(4096)).toBe(true);
  const read = (name: string) => readFileSync(join(home.folder, "forestall-t1", name), "utf8");
  expect([read("memory.max"), read("memory.swap.max"), cgroup.memoryKills()]).toEqual([
    "4096",
    "0",
    2,
  ]);
});

test.each([
  ["would let them out of our own limit", { [`${SLICE}/term.scope/memory.max`]: "1000000\n" }],
  ["has no memory controller", { [`${SLICE}/cgroup.subtree_control`]: "pids\n" }],
])("no cgroup is used where that %s", (_, files) => {
  expect(findCgroupHome(machine(files))).toBeUndefined();
});
