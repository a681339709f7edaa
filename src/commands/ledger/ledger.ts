import { basename, join } from "node:path";
import { AttemptState, Sign } from "../../core/attempts.ts";
import type { Proposal } from "../../core/decisions.ts";
import { Dictionary } from "../../core/dictionary.ts";
import type { JobSpec } from "../../core/job-spec.ts";
import { type AttemptId, type JobId, type JobRequest, jobRequest } from "../../core/jobs.ts";
import type { View } from "../../core/policies.ts";
import type { Reason } from "../../core/reason.ts";
import type { Engine } from "../../engine/engine.ts";
import { type BatchRecord, batchFolder, listSources } from "../../journal/batches.ts";
import { EntryReader } from "../../journal/entries.ts";
import type { Entry, StoredSpec, TimedEntry } from "../../journal/format.ts";
import type { Store } from "../../journal/store.ts";

/** What people want to know of an attempt and policies do not. */
export interface AttemptNote {
  /** 1 for its job's first attempt. */
  readonly number: number;
  readonly releasedAt: number;
  readonly reason: Reason;
  detail?: string;
  backendId?: string;
  exitCode?: number;
}

export interface TimedProposal {
  readonly at: number;
  readonly proposal: Proposal;
}

const LOGS_A_FOLDER = 1000;
/** Keeps the history of a sweep that follows a sweep from growing as their product. */
const MOST_DEPENDENCIES = 20;

/** One batch: its engine, and the names, commands and reasons that go with the engine's handles. */
export class Ledger {
  readonly store: Store;
  readonly batch: BatchRecord;
  readonly reader: EntryReader;
  readonly engine: Engine;
  readonly view: View;
  readonly specs: StoredSpec[] = [];
  readonly sourceOfJob: number[] = [];
  readonly withdrawn: Set<JobId> = new Set();
  readonly notes: AttemptNote[] = [];
  readonly proposals: TimedProposal[] = [];
  /** Why each job was last given up, held, put off or flagged. */
  readonly lastReasons: Map<JobId, Reason> = new Map();

  readonly #gates = new Dictionary();
  readonly #sourcePaths = new Map<number, string>();
  readonly #latestThrough = new Map<number, JobId[]>();
  #lastListed: { source: number; spec: StoredSpec; request: JobRequest } | undefined;

  constructor(store: Store, batch: BatchRecord, engine: Engine) {
    this.store = store;
    this.batch = batch;
    this.reader = new EntryReader(store, batch.id);
    this.engine = engine;
    this.view = engine.view;
  }

  /** Applies what the journal has gained, without asking any policy. */
  catchUp(): void {
    for (const timed of this.reader.news()) this.apply(timed);
  }

  apply({ at, entry }: TimedEntry): void {
    const { engine } = this;
    if (at > this.view.now) engine.apply({ kind: "ticked", now: at });
    if ("reason" in entry) engine.restore(entry);
    else if (entry.kind === "listed") this.#list(entry.job, entry.source, entry.spec);
    else if (entry.kind === "withdrawn") this.#withdraw(entry.jobs);
    else engine.apply(entry);
    this.note(entry);
  }

  /** Keeps what the engine does not, of an entry that it has already taken. */
  note(entry: Entry): void {
    if (entry.kind === "start") {
      const { attempts, now } = this.view;
      const number = (this.notes[attempts.previous[entry.attempt]]?.number ?? 0) + 1;
      this.notes[entry.attempt] = { number, releasedAt: now, reason: entry.reason };
    } else if ("reason" in entry) {
      this.proposals.push({ at: this.view.now, proposal: entry });
      if (entry.kind === "resize" || entry.kind === "unhold") return;
      const jobs = "jobs" in entry ? entry.jobs : "job" in entry ? [entry.job] : [];
      for (const job of jobs) this.lastReasons.set(job, entry.reason);
    } else if (entry.kind === "started" || entry.kind === "ended" || entry.kind === "noted") {
      const note = this.notes[entry.attempt];
      if (entry.kind === "noted") note.backendId = entry.backendId ?? note.backendId;
      if (entry.kind === "ended") note.exitCode = entry.exitCode;
      if (entry.kind === "ended" && entry.outcome === "completed") {
        this.#noteCompleted(this.view.attempts.job[entry.attempt]);
      }
      if (entry.kind === "ended" || !this.isOver(entry.attempt)) {
        note.detail = entry.kind === "started" ? undefined : entry.detail;
      }
    }
  }

  /** Whether the attempt has ended, and its end is certain. */
  isOver(attempt: AttemptId): boolean {
    const { state, signs } = this.view.attempts;
    return state[attempt] === AttemptState.ended && !(signs[attempt] & Sign.unconfirmed);
  }

  /** The jobs that are in the batch's files today. */
  listedJobs(): JobId[] {
    return [...this.specs.keys()].filter((job) => !this.withdrawn.has(job));
  }

  /** Of the jobs that this one waited for, those that completed last. */
  latestDependencies(job: JobId): JobId[] {
    const gates = this.#gateHandles(this.sourceOfJob[job], this.specs[job].after);
    return gates.flatMap((gate) => this.#latestThrough.get(gate) ?? []);
  }

  get source(): string {
    return listSources(this.store, this.batch.id)[0].path;
  }

  /** A job's key, with its file in front if it was added from another one. */
  nameOf(job: JobId): string {
    const { key } = this.specs[job];
    const source = this.sourceOfJob[job];
    if (source === this.sourceOfJob[0]) return key;
    if (!this.#sourcePaths.has(source)) {
      for (const { id, path } of listSources(this.store, this.batch.id))
        this.#sourcePaths.set(id, path);
    }
    return `${basename(this.#sourcePaths.get(source) ?? "")}:${key}`;
  }

  logPath(attempt: AttemptId): string {
    const job = this.view.attempts.job[attempt];
    const name = this.specs[job].key.replace(/[^A-Za-z0-9=.]+/g, "_").slice(0, 60);
    const file = `${job + 1}-${name}.${this.notes[attempt].number}.log`;
    return join(
      batchFolder(this.store, this.batch),
      "logs",
      String(Math.floor(job / LOGS_A_FOLDER)),
      file,
    );
  }

  #list(job: JobId, source: number, spec: StoredSpec): void {
    const request = this.#requestOf(source, spec);
    const isNew = job === this.specs.length;
    this.specs[job] = spec;
    this.sourceOfJob[job] = source;
    this.withdrawn.delete(job);
    this.engine.apply(isNew ? { kind: "submitted", request } : { kind: "revised", job, request });
  }

  /** A sweep's jobs come one after another and ask alike, so the last answer is kept. */
  #requestOf(source: number, spec: StoredSpec): JobRequest {
    const last = this.#lastListed;
    const isAlike =
      last?.source === source &&
      last.spec.request === spec.request &&
      last.spec.gates === spec.gates &&
      last.spec.after === spec.after;
    if (isAlike) return last.request;
    const request = Object.assign(jobRequest(), spec.request);
    request.gates = this.#gateHandles(source, spec.gates);
    request.after = this.#gateHandles(source, spec.after);
    this.#lastListed = { source, spec, request };
    return request;
  }

  #gateHandles(source: number, names: JobSpec["gates"]): number[] {
    return names.map((name) => this.#gates.intern(`${source} ${name}`));
  }

  #noteCompleted(job: JobId): void {
    for (const gate of this.view.gatesOf(job)) {
      const others = (this.#latestThrough.get(gate) ?? []).filter((other) => other !== job);
      this.#latestThrough.set(gate, [...others, job].slice(-MOST_DEPENDENCIES));
    }
  }

  #withdraw(jobs: readonly JobId[]): void {
    for (const job of jobs) {
      this.withdrawn.add(job);
      this.engine.apply({ kind: "revised", job, request: jobRequest(this.specs[job].request) });
    }
    this.engine.apply({ kind: "cancelled", jobs });
  }
}
