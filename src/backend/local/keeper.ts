import { closeSync, openSync } from "node:fs";
import { findCgroupHome } from "./cgroups.ts";
import { JobStarter } from "./job-starter.ts";
import { KeptAttempt } from "./kept-attempt.ts";
import type { Ending, Notice, Request, Start } from "./messages.ts";
import { openProcessTable, ProcessTrees } from "./process-trees.ts";
import type { Records } from "./records.ts";

/** Young attempts are sampled most often, so that short ones get a peak too. */
const SHORTEST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 100;
const PAUSE_SHARE_OF_AGE = 0.1;
/** Sampling may take one part in this many of one CPU. */
const SAMPLING_SHARE = 15;

/**
 * Claims tokens, runs their commands, holds them to their limits and records their exits. It goes
 * on when its controller is gone, until its last attempt has ended.
 */
export class Keeper {
  readonly #id: string;
  readonly #records: Records;
  readonly #send: (notices: readonly Notice[]) => void;
  readonly #starter: JobStarter;
  readonly #trees: ProcessTrees;
  readonly #home = findCgroupHome();
  readonly #attempts = new Map<string, KeptAttempt>();
  readonly #withLeaderRecord = new Set<string>();
  /** Exits that a full disk has kept us from recording. */
  readonly #unrecorded = new Map<string, Ending>();
  /** News of a start waits for the next look, so that a brief attempt costs one message. */
  #untold: Notice[] = [];
  #timer: NodeJS.Timeout | undefined;
  #tickAtMs = Infinity;
  #restUntilMs = 0;
  #isCollecting = false;
  #isAlone = false;

  constructor(id: string, records: Records, send: (notices: readonly Notice[]) => void) {
    this.#id = id;
    this.#records = records;
    this.#send = send;
    const table = openProcessTable();
    table.list();
    this.#starter = new JobStarter(id, table.seesSessions);
    this.#trees = new ProcessTrees(table, table.describe(process.pid)?.since ?? 0);
  }

  take(requests: readonly Request[]): void {
    if (requests.some(({ kind }) => kind !== "start" && kind !== "forget")) this.#trees.scan();
    for (const request of requests) {
      if (request.kind === "start") this.#start(request);
      else if (request.kind === "forget") this.#forget(request.token);
      else this.#attempts.get(request.token)?.steer(request.kind);
    }
    this.#schedule();
  }

  /** The controller is gone. A later one steers through the records. */
  goOnAlone(): void {
    this.#isAlone = true;
    this.#schedule();
  }

  /** Ends every attempt, as for a shutdown. */
  evict(): void {
    this.#trees.scan();
    for (const attempt of this.#attempts.values()) attempt.end("preempted");
  }

  #start(start: Start): void {
    const { token, logPath } = start.launch;
    let log: number | undefined;
    try {
      // The log comes first: a token that is claimed must be able to start.
      log = openSync(logPath, "a", 0o600);
      if (!this.#records.claim(token, this.#id, start.gpus ?? [])) {
        this.#tell({ kind: "taken", token });
        return;
      }
      const surroundings = { starter: this.#starter, trees: this.#trees, home: this.#home };
      const attempt = new KeptAttempt(start, log, surroundings, () => this.#collectSoon());
      this.#attempts.set(token, attempt);
      this.#untold.push({ kind: "started", token, at: attempt.startedAt });
    } catch (error) {
      this.#tell({ kind: "refused", token, cause: (error as Error).message });
    } finally {
      if (log !== undefined) closeSync(log);
    }
  }

  #tell(...notices: Notice[]): void {
    const news = [...this.#untold, ...notices];
    this.#untold = [];
    if (news.length > 0) this.#send(news);
  }

  #forget(token: string): void {
    this.#unrecorded.delete(token);
    this.#records.remove(token, "exit");
    if (this.#withLeaderRecord.delete(token)) this.#records.remove(token, "leader");
    this.#records.remove(token, "claim");
  }

  /** Attempts that exit together share one scan. */
  #collectSoon(): void {
    if (this.#isCollecting) return;
    this.#isCollecting = true;
    setImmediate(() => {
      this.#isCollecting = false;
      this.#trees.scan();
      this.#collect();
    });
  }

  #collect(): void {
    for (const [token, attempt] of this.#attempts) {
      const ending = attempt.finish();
      if (!ending) continue;
      this.#attempts.delete(token);
      this.#unrecorded.set(token, ending);
      this.#untold.push({ kind: "ended", token, ending });
    }
    this.#tell();
    for (const [token, ending] of this.#unrecorded) {
      if (tryWriting(() => this.#records.write(token, "exit", ending)))
        this.#unrecorded.delete(token);
    }
    this.#schedule();
  }

  #tick(): void {
    const began = process.cpuUsage();
    this.#tickAtMs = Infinity;
    const due = [...this.#attempts].filter(
      ([, attempt]) => attempt.ageMs >= SHORTEST_PAUSE_MS / 2 || attempt.isEnding,
    );
    if (due.length > 0) this.#trees.scan();
    for (const [token, attempt] of due) {
      const order = this.#isAlone ? this.#records.read(token, "order") : undefined;
      if (order) attempt.steer(order);
      attempt.supervise();
      if (!this.#withLeaderRecord.has(token)) this.#recordLeader(token, attempt.session.leader);
    }
    const { user, system } = process.cpuUsage(began);
    this.#restUntilMs = performance.now() + ((user + system) / 1000) * SAMPLING_SHARE;
    if (due.length > 0 || this.#unrecorded.size > 0) this.#collect();
    else this.#schedule();
  }

  /** With this, a controller can find the attempt's processes if the keeper is killed. */
  #recordLeader(token: string, pid: number | undefined): void {
    const since = pid === undefined ? undefined : this.#trees.table.describe(pid)?.since;
    if (pid === undefined || since === undefined) return;
    this.#withLeaderRecord.add(token);
    tryWriting(() => this.#records.write(token, "leader", { pid, since }));
  }

  #schedule(): void {
    if (this.#attempts.size === 0 && this.#unrecorded.size === 0) {
      if (!this.#isAlone) return;
      this.#records.remove(this.#id, "keeper");
      clearTimeout(this.#timer);
      void this.#starter.close().then(() => process.exit(0));
      return;
    }
    let pauseMs = LONGEST_PAUSE_MS;
    for (const attempt of this.#attempts.values()) {
      pauseMs = Math.min(pauseMs, attempt.isEnding ? 0 : attempt.ageMs * PAUSE_SHARE_OF_AGE);
    }
    const nowMs = performance.now();
    const tickAtMs = Math.max(nowMs + Math.max(pauseMs, SHORTEST_PAUSE_MS), this.#restUntilMs);
    if (tickAtMs >= this.#tickAtMs) return;
    clearTimeout(this.#timer);
    this.#tickAtMs = tickAtMs;
    this.#timer = setTimeout(() => this.#tick(), tickAtMs - nowMs);
  }
}

/** Whether the record is dealt with. If its folder was removed, nobody wants it any more. */
function tryWriting(write: () => void): boolean {
  try {
    write();
    return true;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ENOENT";
  }
}
