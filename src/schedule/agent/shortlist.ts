import { type JobId, NONE } from "../../core/jobs.ts";
import { TIERS } from "../../core/outcome.ts";
import type { Plan } from "../../core/policies.ts";
import { blankObservation, FORBIDDEN, type Shape } from "../../learn/reinforcement/task.ts";
import { softmax } from "../../learn/softmax.ts";
import { limitOf } from "../passing.ts";
import type { Window } from "../queue.ts";
import { Features, WIDTH } from "./features.ts";
import { type Choice, type Scene, type Sight, WAIT } from "./sight.ts";

/** How many jobs are offered that `forecast` would start, and how many that it would hold back. */
const MOST_FAVOURED = 4;
const MOST_DOUBTED = 3;
const MOST_EXAMINED = 64;
/** In log odds: how much less likely each later job is at first, and going against `forecast`. */
const RANK_STEP = 1;
const DISSENT = 2;

const ANY: Window = { seconds: Infinity, spareCpus: Infinity, exemptTier: 0 };

/**
 * The default sight: a row for waiting, and one for each of the few best jobs that can start now.
 * The prior leans to what `forecast` would do, so an agent begins there and learns where to differ.
 */
export class Shortlist implements Sight {
  static readonly shape: Shape = {
    width: WIDTH,
    mostActions: 1 + MOST_FAVOURED + MOST_DOUBTED,
    hasRowPerAction: true,
  };
  static readonly features: readonly string[] = Features.names;

  readonly choice: Choice = {
    ...blankObservation(Shortlist.shape),
    jobs: new Int32Array(Shortlist.shape.mostActions).fill(NONE),
  };
  readonly #scene: Scene;
  readonly #features: Features;
  readonly #isHarmless = new Uint8Array(Shortlist.shape.mostActions);
  readonly #chances = new Float32Array(Shortlist.shape.mostActions);

  constructor(scene: Scene) {
    this.#scene = scene;
    this.#features = new Features(scene, this.choice.features);
  }

  get waitSeconds(): number {
    const { flow, scales } = this.#scene;
    return scales.gapSeconds * Math.max(1, Math.floor(flow.quiet / 2));
  }

  queued(job: JobId): void {
    this.#features.queued(job);
  }

  dequeued(job: JobId): void {
    this.#features.dequeued(job);
  }

  look(plan: Plan, mayWait: boolean): number {
    const { queue } = this.#scene;
    const { choice } = this;
    if (queue.beginSearch() === TIERS.length) return 0;
    const blocked = this.#protectHead(plan);
    const favoured = this.#gather(plan, blocked);
    if (choice.actions === 1) return 0;

    choice.prior[WAIT] = !mayWait ? FORBIDDEN : favoured > 0 ? -DISSENT : 0;
    this.#chances.set(choice.prior);
    const normaliser = softmax(this.#chances, 0, choice.actions);
    let likeliest = 1;
    for (let action = 0; action < choice.actions; action++) {
      choice.prior[action] -= normaliser;
      if (action > 1 && choice.prior[action] > choice.prior[likeliest]) likeliest = action;
    }

    this.#features.describeCluster(blocked, choice.actions);
    for (let action = 0; action < choice.actions; action++) {
      // The row for waiting shows the job that waiting turns down.
      const shown = action === WAIT ? likeliest : action;
      this.#features.describeJob(action, choice.jobs[shown], this.#isHarmless[shown] === 1);
    }
    return choice.actions - 1;
  }

  /** The first job in order, if it must wait for others to end; else NONE. */
  #protectHead(plan: Plan): JobId {
    const { queue, wager } = this.#scene;
    const { head } = queue;
    if (plan.fits(head)) return NONE;
    wager.protect(plan, head, TIERS.length);
    return wager.seconds < Infinity ? head : NONE;
  }

  /** Lists the jobs on offer, all of one priority, and says how many `forecast` would start. */
  #gather(plan: Plan, blocked: JobId): number {
    const { queue, wager, view } = this.#scene;
    const { choice } = this;
    const { tier } = view.jobs;
    let [favoured, doubted] = [0, 0];
    choice.actions = 1;
    for (let examined = 0; examined < MOST_EXAMINED && favoured < MOST_FAVOURED; ) {
      const job = queue.nextCandidate(ANY);
      if (job === NONE || (choice.actions > 1 && tier[job] < tier[choice.jobs[1]])) break;
      if (!plan.fits(job)) {
        queue.ruleOut(job);
        continue;
      }
      queue.passOver(job);
      examined++;
      const isHarmless = blocked === NONE || this.#cannotDelay(plan, job);
      if (!isHarmless && tier[job] < tier[blocked]) continue;
      const mayPass = isHarmless || wager.gainOf(job) > wager.costOf(job);
      const isFavoured = mayPass && (blocked === NONE || !wager.crowdsOut(job));
      if (!isFavoured && doubted === MOST_DOUBTED) continue;
      const action = choice.actions++;
      choice.jobs[action] = job;
      choice.prior[action] = isFavoured
        ? -RANK_STEP * favoured++
        : -DISSENT - RANK_STEP * doubted++;
      this.#isHarmless[action] = Number(isHarmless);
    }
    return favoured;
  }

  #cannotDelay(plan: Plan, job: JobId): boolean {
    const { view, wager } = this.#scene;
    if (limitOf(view, job) <= wager.seconds) return true;
    const memoryBytes = plan.packedMemoryBytes(job);
    const placement = view.cluster.placementFor(job, memoryBytes, 0);
    return placement !== undefined && wager.reservation.leavesRoom(job, memoryBytes, placement);
  }
}
