import { type AttemptId, type JobId, JobState, NONE } from "../core/jobs.ts";
import { TIER_CODES } from "../core/outcome.ts";
import { durationParameter, numberParameter } from "../core/parameters.ts";
import type { Plan, PolicyContext, Remedy, RemedyPolicy } from "../core/policies.ts";
import { type Facts, reason } from "../core/reason.ts";
import { MINUTE } from "../core/units.ts";
import { together } from "./joined.ts";
import { requeueOwnStops } from "./own-stops.ts";
import { Replicas } from "./replicas.ts";
import { AT_RISK, riskTest } from "./risk.ts";
import { roomiestNode, roomRatio } from "./roomiest.ts";
import { MEMORY } from "./sizes.ts";

const MIGRATE = "migrate";
const { critical, high, medium } = TIER_CODES;

/** Acts once on each job at risk, as it joins the queue: by priority, then by risk. */
class Triage implements Remedy {
  readonly #context: PolicyContext;
  readonly #riskOf: (job: JobId) => Facts | undefined;
  readonly #mostScale: number;
  readonly #deferSeconds: number;
  readonly #unseen = new Set<JobId>();
  readonly #arrivals = new Set<JobId>();
  /** High jobs that had to queue, and whose place will be chosen by someone else. */
  readonly #toMigrate = new Map<JobId, Facts>();
  #placed: AttemptId[] = [];

  constructor(context: PolicyContext) {
    this.#context = context;
    this.#riskOf = riskTest(context);
    this.#mostScale = numberParameter(context, "most-scale", 2, [1, Infinity]);
    this.#deferSeconds = durationParameter(context, "defer", 30 * MINUTE);
  }

  submitted(job: JobId): void {
    this.#unseen.add(job);
  }

  queued(job: JobId): void {
    if (this.#unseen.delete(job)) this.#arrivals.add(job);
  }

  /** Also while a journal is applied, so that a resumed run does not treat a job twice. */
  dequeued(job: JobId): void {
    this.#arrivals.delete(job);
  }

  occupied(attempt: AttemptId): void {
    if (!this.#context.view.cluster.placesJobs) this.started(attempt);
  }

  started(attempt: AttemptId): void {
    if (this.#toMigrate.has(this.#context.view.attempts.job[attempt])) this.#placed.push(attempt);
  }

  beforeSchedule(plan: Plan): void {
    if (this.#arrivals.size === 0) return;
    const { tier } = this.#context.view.jobs;
    const atRisk = [...this.#arrivals].flatMap((job) => {
      const facts = this.#riskOf(job);
      return facts ? [{ job, facts, risk: Number(facts.riskShare) }] : [];
    });
    this.#arrivals.clear();
    atRisk.sort((one, other) => tier[other.job] - tier[one.job] || other.risk - one.risk);
    for (const { job, facts } of atRisk) {
      if (tier[job] >= high) this.#startOnBestNode(job, facts, plan);
      else if (tier[job] === medium) this.#scale(job, facts, plan);
      else this.#defer(job, facts, plan);
    }
  }

  afterSchedule(plan: Plan): void {
    if (this.#placed.length === 0) return;
    for (const attempt of this.#placed) this.#migrate(attempt, plan);
    this.#placed = [];
  }

  #startOnBestNode(job: JobId, facts: Facts, plan: Plan): void {
    const { view } = this.#context;
    const isCritical = view.jobs.tier[job] === critical;
    const node = view.cluster.placesJobs ? NONE : roomiestNode(view, plan, job);
    const wording = `it goes to the node with most room, since ${AT_RISK}`;
    const why = reason(isCritical ? "best-node" : MIGRATE, wording, facts);
    const hasStarted = node !== NONE && plan.start(job, why, node) === undefined;
    if (!hasStarted && !isCritical) this.#toMigrate.set(job, facts);
  }

  #migrate(attempt: AttemptId, plan: Plan): void {
    const { view } = this.#context;
    const { attempts, cluster } = view;
    const job = attempts.job[attempt];
    const facts = this.#toMigrate.get(job);
    this.#toMigrate.delete(job);
    const from = attempts.node[attempt];
    const hasTarget = cluster.placesJobs
      ? cluster.nodes.length > 1
      : roomiestNode(view, plan, job, from) !== NONE;
    if (facts === undefined || !hasTarget || !plan.mayRerun(job)) return;
    const why = reason(MIGRATE, `it moves to another node, since ${AT_RISK}`, facts);
    plan.propose({ kind: "stop", attempt, reason: why });
  }

  /** A request is never lowered, so a node with less room than the job gives no remedy. */
  #scale(job: JobId, facts: Facts, plan: Plan): void {
    const { view } = this.#context;
    const { jobs, cluster } = view;
    const node = roomiestNode(view, plan, job);
    if (node === NONE || jobs.state[job] !== JobState.waiting) return;
    const factor = Math.min(this.#mostScale, roomRatio(view, job, node));
    const cpus = Math.max(jobs.cpus[job], Math.floor(jobs.cpus[job] * factor));
    const wantedBytes = Math.min(
      Math.floor(jobs.memoryBytes[job] * factor),
      MEMORY.ceiling(view, job),
    );
    const memoryBytes = Math.max(jobs.memoryBytes[job], wantedBytes);
    if (cpus === jobs.cpus[job] && memoryBytes === jobs.memoryBytes[job]) return;
    const wording = `{node} has room for {factor} times its request, and ${AT_RISK}`;
    const why = reason("scale", wording, { ...facts, factor, node: cluster.nodes[node].name });
    plan.propose({ kind: "resize", jobs: [job], cpus, memoryBytes, reason: why });
  }

  #defer(job: JobId, facts: Facts, plan: Plan): void {
    const { cluster, now, liveAttempts, stateCounts } = this.#context.view;
    const loadShare = cluster.placesJobs
      ? liveAttempts.length / (liveAttempts.length + stateCounts[JobState.waiting])
      : 1 - cluster.free.cpus / cluster.total.cpus;
    if (!(loadShare > 0)) return;
    const why = reason("defer", `the load is {loadShare}, and ${AT_RISK}`, { ...facts, loadShare });
    plan.propose({ kind: "defer", job, until: now + loadShare * this.#deferSeconds, reason: why });
  }
}

/**
 * ELkaradwy, Elshenawy and Harb's rule for a job at risk. Critical: replicate on the best two
 * nodes. High: migrate. Medium: scale by the best node's room. Low: defer, by the load.
 */
export const tiered: RemedyPolicy = (context) => {
  const { view } = context;
  const riskOf = riskTest(context);
  return together([
    requeueOwnStops(view, { [MIGRATE]: "elsewhere" }),
    new Triage(context),
    new Replicas(view, {
      reasonFor(job) {
        const facts = view.jobs.tier[job] === critical ? riskOf(job) : undefined;
        return facts && reason("replica", `a replica, since it is critical and ${AT_RISK}`, facts);
      },
    }),
  ]);
};
