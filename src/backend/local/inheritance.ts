import { Sign } from "../../core/attempts.ts";
import { Cgroup, findCgroupHome } from "./cgroups.ts";
import { here } from "./keeper-link.ts";
import type { Ending } from "./messages.ts";
import type { ProcessTable } from "./process-table.ts";
import { ProcessTrees, signalAll } from "./process-trees.ts";
import type { KeeperRecord, ProcessName, Records } from "./records.ts";

type KeeperState = "alive" | "dead" | "rebooted" | "elsewhere";

/** Finds out what became of attempts that other keepers claimed. */
export class Inheritance {
  readonly #records: Records;
  readonly #table: ProcessTable;
  readonly #place = here();

  constructor(records: Records, table: ProcessTable) {
    this.#records = records;
    this.#table = table;
  }

  /** Claims are not synced to disk, so after a power cut a missing one proves nothing. */
  mayHaveLostClaims(): boolean {
    return this.#keepers().some(({ state }) => state === "rebooted");
  }

  /**
   * Removes all records, once no attempt is live. Not while an earlier keeper is at work: it may
   * have yet to read an order to start an attempt that we ran, and only the claim would stop it.
   */
  sweep(idleKeeper?: string): void {
    const keepers = this.#keepers().filter(({ id }) => id !== idleKeeper);
    if (keepers.some(({ state }) => state === "alive" || state === "elsewhere")) return;
    for (const token of this.#records.names("claim")) {
      for (const kind of ["exit", "leader", "order", "claim"] as const) {
        this.#records.remove(token, kind);
      }
    }
    for (const { id } of keepers) this.#records.remove(id, "keeper");
  }

  /** The endings of those of these attempts, given with their keepers, that have ended. */
  endings(keeperOfToken: ReadonlyMap<string, string>): Map<string, Ending> {
    // Keepers are looked at first, since one may record an exit and end just after.
    const keepers = new Map(this.#keepers().map((keeper) => [keeper.id, keeper]));
    const endings = new Map<string, Ending>();
    const at = Date.now() / 1000;
    for (const [token, id] of keeperOfToken) {
      const { state = "dead", record } = keepers.get(id) ?? {};
      const recorded = this.#records.read(token, "exit");
      if (recorded) endings.set(token, recorded);
      else if (state === "rebooted") endings.set(token, lostInRestart());
      else if (state === "elsewhere") {
        const detail = `it was started on ${record?.host.split(" ")[0]}, and may still run there`;
        endings.set(token, { outcome: "lost", at, signs: Sign.unconfirmed, detail });
      } else if (state === "dead" && !this.#killRemains(token, id, record?.since ?? 0)) {
        endings.set(token, { outcome: "lost", at, detail: "its keeper was killed" });
      }
    }
    return endings;
  }

  #keepers(): { id: string; record?: KeeperRecord; state: KeeperState }[] {
    this.#table.list();
    return this.#records.names("keeper").map((id) => {
      const record = this.#records.read(id, "keeper");
      return { id, record, state: this.#stateOf(record) };
    });
  }

  #stateOf(record: KeeperRecord | undefined): KeeperState {
    if (!record) return "dead";
    if (record.host !== this.#place.host) return "elsewhere";
    if (record.boot !== this.#place.boot) return "rebooted";
    return this.#isAlive(record) ? "alive" : "dead";
  }

  #isAlive({ pid, since }: ProcessName): boolean {
    return this.#table.describe(pid)?.since === since;
  }

  /** Nothing limits them now, and their result cannot be known. Returns whether there were any. */
  #killRemains(token: string, keeper: string, keeperSince: number): boolean {
    const leader = this.#records.read(token, "leader");
    const trees = new ProcessTrees(this.#table, keeperSince);
    const pids = trees.follow(token, leader && this.#isAlive(leader) ? leader.pid : undefined);
    // One of its warm shells may have yet to start the attempt.
    const shells = trees.follow(keeper);
    const home = findCgroupHome();
    const cgroup = home && new Cgroup(home, token);
    for (const pid of cgroup?.pids() ?? []) trees.adopt(pid, token);
    trees.scan();
    trees.dropZombies(token);
    const remains = [...shells, ...pids];
    signalAll(remains, "SIGKILL");
    if (remains.length === 0) cgroup?.remove();
    return remains.length > 0;
  }
}

export function lostInRestart(): Ending {
  return { outcome: "lost", at: Date.now() / 1000, detail: "the machine was restarted" };
}
