import { Sign } from "../../core/attempts.ts";
import type { Backend, Order } from "../../core/backend.ts";
import { InputError } from "../../core/errors.ts";
import type { BackendEvent } from "../../core/events.ts";
import { type AttemptId, Trait } from "../../core/jobs.ts";
import { BEAT_SECONDS } from "../../journal/lease.ts";
import { openRequests, saveAnswer } from "../../journal/requests.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { LedgerWriter } from "../ledger/writer.ts";
import { type Glance, glanceAt } from "../status/glance.ts";
import { applyRequest, type SteerAnswer, type SteerRequest } from "../steer/requests.ts";
import type { Venue } from "./backends.ts";
import { fitJobs } from "./check-fit.ts";
import { Clock } from "./clock.ts";
import type { Inbox } from "./inbox.ts";
import { decisionNotice, endingNotice, type Notice } from "./notices.ts";
import { Orders } from "./orders.ts";

export interface RunHooks {
  /** Stops every job that runs, and then ends the run. Running again resumes. */
  interrupt?: AbortSignal;
  /** Ends the run at once and leaves the jobs running, for the next run to pick up. */
  leave?: AbortSignal;
  onNotice?(notice: Notice): void;
  /** Called often. A glance takes time in a large batch, so take one only to show it. */
  onProgress?(glance: () => Glance): void;
}

/** How long a request, or news that leads to no order, may wait for the database. */
const POLL_SECONDS = 0.1;
/** How long a run with nothing else to do waits for a cluster to confirm that an attempt ended. */
const CONFIRM_SECONDS = 300;

/** Runs a batch's engine against a backend, writing each decision down before acting on it. */
export class Controller {
  readonly #writer: LedgerWriter;
  readonly #ledger: Ledger;
  readonly #backend: Backend;
  readonly #isLocal: boolean;
  readonly #inbox: Inbox;
  readonly #hooks: RunHooks;
  readonly #clock: Clock;
  readonly #orders: Orders;
  readonly #answers = new Map<number, SteerAnswer>();
  readonly #ended = new Set<AttemptId>();
  #polledAt = 0;
  #committedAt = 0;
  #busyAt = 0;
  #isInterrupted = false;

  constructor(
    writer: LedgerWriter,
    { on }: Venue,
    backend: Backend,
    inbox: Inbox,
    hooks: RunHooks,
  ) {
    this.#isLocal = on === "local";
    this.#writer = writer;
    this.#ledger = writer.ledger;
    this.#backend = backend;
    this.#inbox = inbox;
    this.#hooks = hooks;
    this.#clock = new Clock(this.#ledger.view.now);
    this.#orders = new Orders(this.#ledger);
    for (const signal of [hooks.interrupt, hooks.leave])
      signal?.addEventListener("abort", () => inbox.nudge());
    writer.tick(this.#clock.now);
    writer.record({
      kind: "reconfigured",
      nodes: backend.nodes,
      placesJobs: !backend.abilities.has("place"),
    });
  }

  /** Goes on until there is no more to do, or until `isEnough`. */
  async run(isEnough: () => boolean = () => false): Promise<void> {
    try {
      this.#commit();
      await this.#pickUp();
      await this.#loop(isEnough);
      this.#commit();
    } finally {
      this.#writer.close();
    }
  }

  async #loop(isEnough: () => boolean): Promise<void> {
    const { engine, view } = this.#ledger;
    this.#busyAt = this.#clock.now;
    for (;;) {
      // 1. Tell the engine what has happened: to the clock, on the cluster, and at the keyboard.
      this.#writer.tick(this.#clock.now);
      for (const event of this.#inbox.take()) this.#record(event);
      if (view.now - this.#polledAt >= POLL_SECONDS) await this.#takeRequests();
      if (this.#hooks.leave?.aborted) break;
      if (this.#hooks.interrupt?.aborted) this.#interrupt();
      // 2. Decide.
      const decisions = this.#writer.decide();
      const orders = this.#orders.of(decisions);
      // 3. Write first, then act.
      if (this.#isCommitDue() || !orders.every((order) => this.#isForgettable(order)))
        this.#commit();
      else if (orders.length > 0) this.#writer.jot();
      if (orders.length > 0) this.#backend.carryOut(orders);
      // 4. Show it, and wait for more.
      for (const decision of decisions) this.#tell(decisionNotice(this.#ledger, decision));
      this.#hooks.onProgress?.(() => glanceAt(this.#ledger, view.now));
      if (this.#isOver() || isEnough()) break;
      this.#refitIfDue();
      await this.#inbox.wait(Math.min(POLL_SECONDS, Math.max(0, engine.nextWake - view.now)));
    }
  }

  /** Matches the journal's live attempts with what the backend really has. */
  async #pickUp(): Promise<void> {
    const open = [...this.#ledger.notes.keys()].filter((attempt) => !this.#ledger.isOver(attempt));
    await this.#backend.reconcile(open.map((attempt) => this.#orders.launch(attempt)));
    this.#backend.carryOut(this.#orders.standing());
  }

  #record(event: BackendEvent): void {
    const ledger = this.#ledger;
    if (event.kind === "nodeLost" || event.kind === "nodeBack") {
      const { name } = this.#backend.nodes[event.node];
      event.node = ledger.view.cluster.nodes.findIndex((node) => node.name === name);
    } else if (event.kind === "started" || event.kind === "ended") {
      if (ledger.isOver(event.attempt)) return;
      event.at = Math.max(this.#clock.fromWall(event.at), ledger.notes[event.attempt].releasedAt);
    }
    this.#writer.record(event);
    if (event.kind !== "ended") return;
    if (!((event.signs ?? 0) & Sign.unconfirmed)) this.#ended.add(event.attempt);
    this.#tell(endingNotice(ledger, event.attempt));
  }

  async #takeRequests(): Promise<void> {
    this.#polledAt = this.#ledger.view.now;
    for (const { id, request } of openRequests<SteerRequest>(this.#writer.lease)) {
      try {
        if (this.#isInterrupted)
          throw new InputError("The run is stopping. Try again in a moment.");
        if (request.kind === "add") {
          request.batch = {
            ...request.batch,
            jobs: await fitJobs(this.#backend, request.batch.jobs),
          };
        }
        this.#answers.set(id, { jobCount: applyRequest(this.#writer, request) });
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        this.#answers.set(id, { refusal: error.message });
      }
    }
  }

  #interrupt(): void {
    if (!this.#isInterrupted) this.#writer.record({ kind: "interrupted" });
    this.#isInterrupted = true;
  }

  #isCommitDue(): boolean {
    const patience = this.#writer.hasUncommitted ? POLL_SECONDS : BEAT_SECONDS;
    return this.#answers.size > 0 || this.#ledger.view.now - this.#committedAt >= patience;
  }

  /** Whether a power cut would end the attempt, and its job would then only start over. */
  #isForgettable(order: Order): boolean {
    if (order.kind !== "start" || !this.#isLocal) return false;
    const { attempt, number, command } = order.launch;
    const { jobs, attempts } = this.#ledger.view;
    const isNeverRerun = jobs.traits[attempts.job[attempt]] & Trait.neverRerun;
    return number === 1 && !isNeverRerun && !command.outputs?.length;
  }

  #commit(): void {
    this.#writer.commit(() => {
      for (const [id, answer] of this.#answers) saveAnswer(this.#ledger.store, id, answer);
    });
    this.#committedAt = this.#ledger.view.now;
    this.#answers.clear();
    if (this.#ended.size > 0) this.#backend.forget([...this.#ended]);
    this.#ended.clear();
  }

  #isOver(): boolean {
    const { engine, view } = this.#ledger;
    if (this.#isInterrupted) return view.liveAttempts.length === 0;
    if (engine.hasWork) this.#busyAt = view.now;
    return (
      !engine.hasWork &&
      (engine.unconfirmed.size === 0 || view.now - this.#busyAt > CONFIRM_SECONDS)
    );
  }

  #refitIfDue(): void {
    const { engine } = this.#ledger;
    engine.forecaster
      .takeRefit?.()
      ?.inBackground()
      .then(
        (model) => engine.apply({ kind: "refitted", model }),
        (error: Error) =>
          this.#tell({
            kind: "said",
            text: () => `The forecast could not be refitted: ${error.message}`,
          }),
      );
  }

  #tell(notice: Notice | undefined): void {
    if (notice !== undefined) this.#hooks.onNotice?.(notice);
  }
}
