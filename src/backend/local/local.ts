import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { Sign } from "../../core/attempts.ts";
import type { Abilities, Backend, BackendSettings, Launch, Order } from "../../core/backend.ts";
import type { JobSpec } from "../../core/job-spec.ts";
import type { AttemptId } from "../../core/jobs.ts";
import type { NodeSpec } from "../../core/nodes.ts";
import { stoppingFault } from "../faults.ts";
import { GpuPool } from "./gpus.ts";
import { Inheritance, lostInRestart } from "./inheritance.ts";
import { KeeperLink } from "./keeper-link.ts";
import type { Ending, Notice, Steering } from "./messages.ts";
import { openProcessTable } from "./process-trees.ts";
import { type Claim, Records } from "./records.ts";

const FOLLOW_MS = 50;
const MAX_KEEPER_DEATHS = 20;

interface LiveAttempt {
  readonly launch: Launch;
  gpus?: readonly string[];
  /** The last order, for a keeper that we come to reach through the records. */
  order?: Steering;
  isUnconfirmed?: boolean;
}

/** Runs jobs as processes of this machine, which may be divided into several nodes. */
export async function openLocal(
  settings: BackendSettings,
  nodes: readonly NodeSpec[],
): Promise<Backend> {
  mkdirSync(settings.folder, { recursive: true, mode: 0o700 });
  return new LocalBackend(settings, nodes);
}

class LocalBackend implements Backend {
  readonly abilities: Abilities = new Set(["place", "suspend", "avoid"]);
  readonly nodes: readonly NodeSpec[];
  readonly #settings: BackendSettings;
  readonly #table = openProcessTable();
  readonly #records: Records;
  readonly #inheritance: Inheritance;
  readonly #gpus: GpuPool;
  readonly #live = new Map<string, LiveAttempt>();
  readonly #tokens = new Map<AttemptId, string>();
  /** Tokens that an earlier keeper may know of. Only a sweep removes their claims. */
  readonly #inherited = new Set<string>();
  /** The tokens that are in other keepers' hands, with those keepers. */
  readonly #followed = new Map<string, string>();
  #link: KeeperLink | undefined;
  #follower: NodeJS.Timeout | undefined;
  #keeperDeaths = 0;

  constructor(settings: BackendSettings, nodes: readonly NodeSpec[]) {
    this.#settings = settings;
    this.nodes = nodes;
    this.#gpus = new GpuPool(nodes);
    this.#records = new Records(settings.folder);
    this.#inheritance = new Inheritance(this.#records, this.#table);
    // The keeper starts up while the controller lists its jobs.
    this.#guarded(() => {
      this.#link = this.#openLink();
    });
  }

  async fit(jobs: readonly JobSpec[]): Promise<readonly JobSpec[]> {
    if (jobs.some((job) => job.command.image !== undefined)) {
      this.#settings.say('Jobs run directly on this machine: "image" is for --on kubernetes.');
    }
    return jobs;
  }

  async reconcile(launches: readonly Launch[]): Promise<void> {
    if (launches.length === 0) this.#inheritance.sweep(this.#link?.id);
    for (const launch of launches) this.#admit(launch);
    this.#takeOver([...this.#live.values()], this.#inheritance.mayHaveLostClaims());
  }

  carryOut(orders: readonly Order[]): void {
    this.#guarded(() => {
      for (const order of orders) {
        if (order.kind === "start") this.#start(this.#admit(order.launch));
        else if (order.kind !== "avoid" && order.kind !== "amend") {
          this.#steer(order.attempt, order.kind);
        }
      }
      void this.#link?.flush();
    });
  }

  forget(attempts: readonly AttemptId[]): void {
    for (const attempt of attempts) {
      const token = this.#tokens.get(attempt);
      if (token === undefined || this.#live.has(token)) continue;
      this.#tokens.delete(attempt);
      if (!this.#inherited.delete(token)) this.#link?.add({ kind: "forget", token });
    }
  }

  async close(): Promise<void> {
    clearTimeout(this.#follower);
    await this.#link?.close(this.#live.size === this.#followed.size);
    if (this.#tokens.size === 0) this.#inheritance.sweep();
  }

  #admit(launch: Launch): LiveAttempt {
    const attempt = { launch };
    this.#live.set(launch.token, attempt);
    this.#tokens.set(launch.attempt, launch.token);
    return attempt;
  }

  #openLink(): KeeperLink {
    return new KeeperLink(resolve(this.#settings.folder), this.#table, {
      hear: (notice) => this.#guarded(() => this.#hear(notice)),
      mourn: (cause) => this.#guarded(() => this.#replaceKeeper(cause)),
    });
  }

  #start(attempt: LiveAttempt): void {
    this.#link ??= this.#openLink();
    this.#assignGpus(attempt, this.#gpus.choose(attempt.launch));
    const launch = { ...attempt.launch, logPath: resolve(attempt.launch.logPath) };
    this.#link.add({ kind: "start", launch, gpus: attempt.gpus });
    if (attempt.order) this.#link.add({ kind: attempt.order, token: launch.token });
  }

  #steer(id: AttemptId, order: Steering): void {
    const token = this.#tokens.get(id) ?? "";
    const attempt = this.#live.get(token);
    if (!attempt || attempt.order === "stop") return;
    attempt.order = order;
    if (this.#followed.has(token)) this.#records.write(token, "order", order);
    else this.#link?.add({ kind: order, token });
    if (order === "stop") return;
    const kind = order === "suspend" ? "suspended" : "resumed";
    queueMicrotask(() => this.#settings.report({ kind, attempt: id }));
  }

  #hear(notice: Notice): void {
    const attempt = this.#live.get(notice.token);
    if (!attempt || this.#followed.has(notice.token)) return;
    if (notice.kind === "started") this.#reportStart(attempt, notice.at);
    else if (notice.kind === "ended") this.#reportEnd(attempt, notice.ending);
    else if (notice.kind === "taken") this.#takeOver([attempt], false);
    else throw new Error(notice.cause);
  }

  /** Follows the attempts whose tokens are claimed, and starts the others. */
  #takeOver(attempts: readonly LiveAttempt[], mayHaveLostClaims: boolean): void {
    const unclaimed: LiveAttempt[] = [];
    for (const attempt of attempts) {
      this.#inherited.add(attempt.launch.token);
      const claim = this.#records.claimOf(attempt.launch.token);
      if (claim) this.#follow(attempt, claim);
      else unclaimed.push(attempt);
    }
    for (const attempt of unclaimed) {
      if (mayHaveLostClaims) this.#reportEnd(attempt, lostInRestart());
      else this.#start(attempt);
    }
    void this.#link?.flush();
    this.#lookAtFollowed();
  }

  #follow(attempt: LiveAttempt, claim: Claim): void {
    const { token } = attempt.launch;
    this.#followed.set(token, claim.keeper);
    this.#assignGpus(attempt, claim.gpus);
    if (attempt.order) this.#records.write(token, "order", attempt.order);
    this.#reportStart(attempt, claim.at);
  }

  #lookAtFollowed(): void {
    clearTimeout(this.#follower);
    if (this.#followed.size === 0) return;
    this.#follower = setTimeout(() => this.#guarded(() => this.#lookAtFollowed()), FOLLOW_MS);
    for (const [token, ending] of this.#inheritance.endings(this.#followed)) {
      const attempt = this.#live.get(token);
      if (attempt) this.#reportEnd(attempt, ending);
    }
  }

  #replaceKeeper(cause: string): void {
    this.#link = undefined;
    if (++this.#keeperDeaths > MAX_KEEPER_DEATHS) {
      throw new Error(`the process that starts them keeps ending (${cause})`);
    }
    const own = [...this.#live.values()].filter(({ launch }) => !this.#followed.has(launch.token));
    this.#takeOver(own, false);
  }

  #assignGpus(attempt: LiveAttempt, gpus: readonly string[] | undefined): void {
    this.#gpus.hold(attempt.gpus, -1);
    this.#gpus.hold(gpus, 1);
    attempt.gpus = gpus;
  }

  #reportStart({ launch }: LiveAttempt, at: number): void {
    this.#settings.report({ kind: "started", attempt: launch.attempt, at });
  }

  #reportEnd(attempt: LiveAttempt, ending: Ending): void {
    const isUnconfirmed = ((ending.signs ?? 0) & Sign.unconfirmed) !== 0;
    if (isUnconfirmed && attempt.isUnconfirmed) return;
    attempt.isUnconfirmed = isUnconfirmed;
    this.#assignGpus(attempt, undefined);
    if (!isUnconfirmed) {
      this.#live.delete(attempt.launch.token);
      this.#followed.delete(attempt.launch.token);
    }
    this.#settings.report({ kind: "ended", attempt: attempt.launch.attempt, ...ending });
  }

  #guarded(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#settings.fail(stoppingFault(error as Error, this.#settings.folder));
    }
  }
}
