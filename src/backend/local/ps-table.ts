import { spawnSync } from "node:child_process";
import { KIB, MIB } from "../../core/units.ts";
import type { ProcessFacts, ProcessTable } from "./process-table.ts";

const COLUMNS = "pid=,ppid=,pgid=,rss=,state=,time=,lstart=";
const ROW = /^ *(\d+) +(\d+) +(\d+) +(\d+) +([^Z ])\S* +(?:(\d+)-)?([\d:.]+) +(.+)$/gm;

function ps(...words: string[]): string {
  const env = { PATH: "/bin:/usr/bin", LC_ALL: "C", TZ: "UTC" };
  const { stdout, error } = spawnSync("ps", words, {
    env,
    encoding: "latin1",
    maxBuffer: 64 * MIB,
  });
  if (error) throw error;
  return stdout;
}

/** The processes of a system without /proc, such as macOS. `ps` cannot tell shared pages apart. */
export class PsTable implements ProcessTable {
  readonly seesSessions: boolean = false;
  #rows = new Map<number, ProcessFacts & { heldBytes: number }>();

  list(): number[] {
    this.#rows = new Map();
    for (const row of ps("-A", "-o", COLUMNS).matchAll(ROW)) {
      const [, pid, parent, group, heldKib, , days = "0", clock, started] = row;
      const seconds = clock.split(":").reduce((sum, part) => sum * 60 + Number(part), 0);
      this.#rows.set(Number(pid), {
        parent: Number(parent),
        leader: Number(group),
        since: Date.parse(`${started} UTC`),
        cpuSeconds: Number(days) * 86_400 + seconds,
        heldBytes: Number(heldKib) * KIB,
      });
    }
    return [...this.#rows.keys()];
  }

  describe(pid: number): ProcessFacts | undefined {
    return this.#rows.get(pid);
  }

  tokenOf(pid: number): string | undefined {
    return / FORESTALL_TOKEN=([\w-]+)/.exec(ps("eww", "-o", "command=", "-p", String(pid)))?.[1];
  }

  heldBytes(pid: number): number {
    return this.#rows.get(pid)?.heldBytes ?? 0;
  }

  shareBytes(pid: number): number {
    return this.heldBytes(pid);
  }

  catches(): boolean {
    return false;
  }
}
