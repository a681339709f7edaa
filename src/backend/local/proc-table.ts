import { readdirSync } from "node:fs";
import { KIB } from "../../core/units.ts";
import type { ProcessTable } from "./process-table.ts";
import { numberAfter, readSystemFile } from "./system-files.ts";

/** The unit of /proc's times, whatever the kernel's own tick. */
const TICKS_PER_SECOND = 100;

/** Linux's processes. The fields of `stat` are numbered as in proc(5), less three. */
export const procTable: ProcessTable = {
  seesSessions: true,

  list: () => readdirSync("/proc").map(Number).filter(Number.isInteger),

  describe(pid) {
    const stat = readSystemFile(`/proc/${pid}/stat`);
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ", 20);
    // A process whose first thread has ended looks like a zombie while its others run.
    if (stat === "" || (/[ZX]/.test(fields[0]) && Number(fields[17]) <= 1)) return undefined;
    const ticks = Number(fields[11]) + Number(fields[12]) + Number(fields[13]) + Number(fields[14]);
    return {
      parent: Number(fields[1]),
      leader: Number(fields[3]),
      since: Number(fields[19]),
      cpuSeconds: ticks / TICKS_PER_SECOND,
    };
  },

  tokenOf: (pid) =>
    /(?:^|\0)FORESTALL_TOKEN=([\w-]+)/.exec(readSystemFile(`/proc/${pid}/environ`))?.[1],

  heldBytes(pid) {
    const status = readSystemFile(`/proc/${pid}/status`);
    const heldKib = numberAfter("RssAnon:", status) + numberAfter("RssShmem:", status);
    return ((heldKib || 0) + (numberAfter("VmSwap:", status) || 0)) * KIB;
  },

  shareBytes(pid) {
    const sums = readSystemFile(`/proc/${pid}/smaps_rollup`);
    const shareKib = numberAfter("Pss_Anon:", sums) + numberAfter("Pss_Shmem:", sums);
    if (shareKib >= 0) return (shareKib + numberAfter("SwapPss:", sums)) * KIB;
    // Kernels before 5.3 do not tell files' pages apart in this sum.
    return Math.min(numberAfter("Pss:", sums) * KIB || Infinity, this.heldBytes(pid));
  },

  catches(pid, signal) {
    const mask = /^SigCgt:\s*(\w+)/m.exec(readSystemFile(`/proc/${pid}/status`))?.[1] ?? "0";
    return ((BigInt(`0x${mask}`) >> BigInt(signal - 1)) & 1n) === 1n;
  },
};
