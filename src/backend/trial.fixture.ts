import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { onTestFinished } from "vitest";
import { scratchFolder, until } from "../../test/cli.ts";
import type { Backend, BackendSettings, Launch, Order } from "../core/backend.ts";
import type { BackendEvent, Ended } from "../core/events.ts";
import type { Command } from "../core/job-spec.ts";

export interface TrialSetUp {
  /** Opens the backend. It is called again, with the same folder and token, for a restart. */
  open(settings: BackendSettings): Promise<Backend> | Backend;
  /** A folder that jobs can use too. By default a scratch one. */
  folder?: string;
  /** Added to every command, such as an image. */
  command?: Partial<Command>;
  /** Lets time pass, for a backend whose clock does not run by itself. */
  advance?(): void;
  patienceSeconds?: number;
}

/** Stands in for the controller: gives a backend orders and keeps what it reports. */
export class Trial {
  readonly folder: string;
  readonly batchToken = `t${randomBytes(5).toString("hex")}`;
  readonly events: BackendEvent[] = [];
  readonly said: string[] = [];
  readonly failures: Error[] = [];
  readonly #setUp: TrialSetUp;
  readonly #launches: Launch[] = [];
  #current: Backend | undefined;

  constructor(setUp: TrialSetUp) {
    this.#setUp = setUp;
    this.folder = setUp.folder ?? scratchFolder();
    onTestFinished(() => this.#tidy());
  }

  get backend(): Backend {
    if (!this.#current) throw new Error("The backend is not open.");
    return this.#current;
  }

  get recordsFolder(): string {
    return join(this.folder, this.batchToken);
  }

  async open(live: Launch[] = []): Promise<this> {
    mkdirSync(this.recordsFolder, { recursive: true });
    this.#current = await this.#setUp.open({
      folder: this.recordsFolder,
      batchToken: this.batchToken,
      report: (event) => this.events.push({ ...event }),
      say: (message) => this.said.push(message),
      fail: (error) => this.failures.push(error),
    });
    await this.#current.reconcile(live);
    return this;
  }

  async close(): Promise<void> {
    const backend = this.backend;
    this.#current = undefined;
    await backend.close();
  }

  launch(run: string, given: Partial<Launch> = {}, command: Partial<Command> = {}): Launch {
    const attempt = this.#launches.length;
    const token = `${this.batchToken}-${attempt}`;
    const launch = {
      attempt,
      token,
      key: `job-${attempt}`,
      name: "job",
      number: 1,
      command: { run, folder: this.folder, env: {}, ...this.#setUp.command, ...command },
      cpus: 1,
      memoryBytes: 0,
      gpus: 0,
      nodeCount: 0,
      limitSeconds: 0,
      tier: 1,
      nodes: this.backend.abilities.has("place") ? [this.backend.nodes[0].name] : [],
      shunnedNodes: [],
      clearsOutputs: true,
      logPath: join(this.folder, `${token}.log`),
      ...given,
    };
    this.#launches.push(launch);
    return launch;
  }

  start(run: string, given: Partial<Launch> = {}, command: Partial<Command> = {}): Launch {
    const launch = this.launch(run, given, command);
    this.order({ kind: "start", launch });
    return launch;
  }

  run(run: string, given: Partial<Launch> = {}, command: Partial<Command> = {}): Promise<Ended> {
    return this.ended(this.start(run, given, command));
  }

  order(...orders: Order[]): void {
    this.backend.carryOut(orders);
  }

  async until(what: string, isSo: () => unknown): Promise<void> {
    const check = (): unknown => {
      this.#setUp.advance?.();
      if (this.failures.length > 0) throw this.failures[0];
      return isSo();
    };
    await until(what, check, this.#setUp.patienceSeconds);
  }

  seen<Kind extends BackendEvent["kind"]>(kind: Kind, { attempt }: Launch) {
    const found = this.events.findLast(
      (event) => event.kind === kind && "attempt" in event && event.attempt === attempt,
    );
    return found as (BackendEvent & { kind: Kind }) | undefined;
  }

  async heard<Kind extends BackendEvent["kind"]>(kind: Kind, launch: Launch) {
    await this.until(`${launch.key} has ${kind}`, () => this.seen(kind, launch));
    return this.seen(kind, launch) as BackendEvent & { kind: Kind };
  }

  ended(launch: Launch): Promise<Ended> {
    return this.heard("ended", launch);
  }

  /** The text of a file in the jobs' folder; empty if it is not there. */
  read(name: string): string {
    const path = resolve(this.folder, name);
    return existsSync(path) ? readFileSync(path, "utf8") : "";
  }

  write(name: string, text = ""): void {
    writeFileSync(resolve(this.folder, name), text);
  }

  async #tidy(): Promise<void> {
    if (!this.#current) return;
    const live = this.#launches.filter((launch) => this.seen("started", launch));
    this.order(...this.#launches.map(({ attempt }) => ({ kind: "stop" as const, attempt })));
    if (this.failures.length === 0) await Promise.all(live.map((launch) => this.ended(launch)));
    this.backend.forget(this.#launches.map(({ attempt }) => attempt));
    await this.close();
  }
}
