import { procTable } from "./proc-table.ts";
import type { ProcessTable } from "./process-table.ts";
import { PsTable } from "./ps-table.ts";

/** After a longer pause, the id of a process that was none of ours may have been given out again. */
const STALE_MS = 2000;
const MAX_LOOKS = 3;

/** FORESTALL_LIMITS=ps chooses on Linux what other systems get. */
export function openProcessTable(): ProcessTable {
  const hasProc = process.platform === "linux" && process.env.FORESTALL_LIMITS !== "ps";
  return hasProc ? procTable : new PsTable();
}

export function signalAll(pids: Iterable<number>, signal: string): void {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has just ended, or has become another user's. The next scan shows which.
    }
  }
}

/**
 * Tells which attempt each process belongs to: that of its session, of its parent, or of the
 * token in its environment, which finds a daemon that has left both. Each is looked up once.
 */
export class ProcessTrees {
  readonly table: ProcessTable;
  readonly #notBefore: number;
  readonly #members = new Map<string, Set<number>>();
  readonly #tokenOfLeader = new Map<number, string>();
  /** The empty token marks a process that is none of ours. */
  #owners = new Map<number, string>();
  #scannedAtMs = 0;
  #isUnsettled = false;

  /** Processes that started before `notBefore`, on the table's clock, are nobody's. */
  constructor(table: ProcessTable, notBefore: number) {
    this.table = table;
    this.#notBefore = notBefore;
  }

  /**
   * Returns the attempt's processes, which each scan brings up to date. A leader that is lent to
   * the attempt is not among them.
   */
  follow(token: string, leader?: number, { isLent = false } = {}): ReadonlySet<number> {
    const pids = new Set<number>();
    this.#members.set(token, pids);
    if (leader !== undefined) {
      this.#tokenOfLeader.set(leader, token);
      if (!isLent) this.adopt(leader, token);
    }
    return pids;
  }

  adopt(pid: number, token: string): void {
    this.#owners.set(pid, token);
    this.#members.get(token)?.add(pid);
  }

  drop(token: string, leader: number | undefined): void {
    this.#members.delete(token);
    if (leader !== undefined && this.#tokenOfLeader.get(leader) === token) {
      this.#tokenOfLeader.delete(leader);
    }
  }

  /** Strikes off the attempt's processes that have ended and that nobody has waited for. */
  dropZombies(token: string): void {
    const pids = this.#members.get(token) ?? new Set();
    const zombies = [...pids].filter((pid) => !this.table.describe(pid));
    for (const pid of zombies) {
      pids.delete(pid);
      this.#owners.set(pid, "");
    }
    if (zombies.length > 0) this.scan();
  }

  scan(): void {
    if (performance.now() - this.#scannedAtMs > STALE_MS) {
      this.#owners = new Map([...this.#owners].filter(([, token]) => token !== ""));
    }
    // A process that ended while we looked may have left a child that was not yet listed.
    this.#isUnsettled = true;
    for (let look = 0; look < MAX_LOOKS && this.#isUnsettled; look++) this.#look();
    this.#scannedAtMs = performance.now();
  }

  #look(): void {
    this.#isUnsettled = false;
    const pids = this.table.list();
    for (const pid of pids) this.#ownerOf(pid);
    if (this.#owners.size === pids.length) return;
    const listed = new Set(pids);
    for (const [pid, token] of this.#owners) {
      if (listed.has(pid)) continue;
      this.#owners.delete(pid);
      this.#members.get(token)?.delete(pid);
    }
  }

  #ownerOf(pid: number): string {
    const known = this.#owners.get(pid);
    if (known !== undefined || pid === 0) return known ?? "";
    this.#owners.set(pid, "");
    const facts = this.table.describe(pid);
    if (!facts) this.#isUnsettled = true;
    if (!facts || facts.since < this.#notBefore || this.#tokenOfLeader.has(pid)) return "";
    const token =
      this.#tokenOfLeader.get(facts.leader) ??
      (this.#ownerOf(facts.parent) || this.table.tokenOf(pid) || "");
    if (!this.#members.has(token)) return "";
    this.adopt(pid, token);
    return token;
  }
}
