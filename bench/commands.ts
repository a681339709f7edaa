// `npm run bench -- commands [COUNT]`: trivial commands on two slots, beside GNU parallel and xargs.
import { rmSync, writeFileSync } from "node:fs";
import { formatCount, table } from "../src/view/terminal.ts";
import { MAIN, median, outPath, timeCommand } from "./measure.ts";

const ROUNDS = 3;
const count = Number(process.argv[2] ?? 2000);
const [list, state, log] = ["commands.txt", "commands-state", "commands.log"].map(outPath);
writeFileSync(list, Array.from({ length: count }, (_, job) => `/bin/true ${job}\n`).join(""));

const PROGRAMS: Record<string, string[]> = {
  forestall: [process.execPath, MAIN, "run", list, "--cpus", "2", "--state", state],
  "GNU parallel": ["parallel", "--will-cite", "-j2", "--joblog", log, "-a", list],
  "xargs, with no record": ["xargs", "-P2", "-d", "\n", "-n1", "-a", list, "bash", "-c"],
};

const seconds = new Map(Object.keys(PROGRAMS).map((name) => [name, [] as number[]]));
for (let round = 0; round < ROUNDS; round++) {
  for (const [name, command] of Object.entries(PROGRAMS)) {
    rmSync(state, { recursive: true, force: true });
    seconds.get(name)?.push(timeCommand(command).wallSeconds);
  }
}
const rows = [...seconds].map(([name, times]) => [name, formatCount(count / median(times))]);
console.log(table(["Program", "Commands a second"], rows));
