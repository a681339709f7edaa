import type { NodeStanding } from "../../backend/slurm/watch/census.ts";
import type { Levers } from "../../backend/slurm/watch/levers.ts";
import { DAY, HOUR } from "../../core/units.ts";
import type { EngineSettings } from "../../engine/engine.ts";
import { refitNow } from "../walk/walk.ts";
import type { Deeds } from "./deeds.ts";
import { Mirror } from "./mirror.ts";
import { MEMORY_SECONDS, Operator } from "./operator.ts";
import type { Terms } from "./options.ts";
import type { WatchFinding, WatchSummary } from "./result.ts";
import { Risks } from "./risks.ts";
import type { Sighting } from "./sightings.ts";
import { Signs } from "./signs.ts";
import { type Followed, type Step, Tracker } from "./tracker.ts";
import type { Wish } from "./wishes.ts";
import { findingOf } from "./wording.ts";

/** One look at the cluster. `ended` reaches back to the watcher's `from`. */
export interface Look {
  readonly now: number;
  readonly live: readonly Sighting[];
  readonly ended: readonly Sighting[];
  readonly nodes: ReadonlyMap<string, NodeStanding>;
}

export interface WatcherSettings {
  readonly engine: Omit<EngineSettings, "abilities">;
  readonly terms: Terms;
  readonly levers: Levers;
  readonly deeds: Deeds;
  readonly risk: number;
  /** Where learning from the accounting begins. */
  readonly from: number;
  /** The engine may always grow to so many jobs. */
  readonly roomForJobs?: number;
}

/** What is built up from one reading of the accounting onwards. */
interface Stint {
  readonly mirror: Mirror;
  readonly tracker: Tracker;
  readonly signs: Signs;
  readonly operator: Operator;
  wishes: Wish[];
  /** Unset until it has caught up. */
  firstJobCount?: number;
}

/** What happened longer than this before the first look is learned from, and not reported. */
const NEWS_SECONDS = HOUR;
const USUAL_ROOM_FOR_JOBS = 500_000;

/** All of a watch but its clock and its calls to the queue: looks in, findings out. */
export class Watcher {
  readonly #settings: WatcherSettings;
  readonly #risks: Risks;
  readonly #ended: WatchSummary["ended"] = {};
  #stint: Stint;
  #last: Pick<Look, "now" | "nodes"> | undefined;
  /** How much accounting the first look took in. */
  #periodSeconds = 0;

  constructor(settings: WatcherSettings) {
    this.#settings = settings;
    this.#risks = new Risks(settings.risk);
    this.#stint = this.#newStint(settings.engine, settings.from);
  }

  get mirror(): Mirror {
    return this.#stint.mirror;
  }

  get from(): number {
    return this.#stint.tracker.from;
  }

  /** An engine never lets go of a job, so a long watch has to replace it from time to time. */
  get isOvergrown(): boolean {
    const { firstJobCount = Infinity } = this.#stint;
    const { roomForJobs = USUAL_ROOM_FOR_JOBS } = this.#settings;
    return this.mirror.engine.view.jobs.count > Math.max(roomForJobs, 2 * firstJobCount);
  }

  /** The next look learns from the accounting as a restart would. The counts and the log go on. */
  startOver(engine: WatcherSettings["engine"]): void {
    const from = this.#last ? this.#last.now - this.#periodSeconds : this.#settings.from;
    this.#stint = this.#newStint(engine, from);
  }

  /** Takes in a look, and passes on each finding as soon as it is made. */
  async round(
    { now, live, ended, nodes }: Look,
    tell: (finding: WatchFinding) => void,
  ): Promise<void> {
    const stint = this.#stint;
    const { mirror, tracker, signs, operator } = stint;
    const isCatchingUp = stint.firstJobCount === undefined;
    const newsFrom = isCatchingUp ? (this.#last?.now ?? now - NEWS_SECONDS) : -Infinity;
    this.#periodSeconds ||= now - this.#settings.from;
    // 1. See what people did to the nodes.
    for (const [node, standing] of nodes) {
      if (standing !== "in-service" || this.#last?.nodes.get(node) !== "drained") continue;
      operator.noteResumed(node, now);
      mirror.trust(node);
    }
    // 2. Tell the engine what happened, in order, and forecast each new job as it comes.
    const seen = tracker
      .advance(live, ended, now)
      .flatMap((step) => this.#take(step, newsFrom) ?? []);
    mirror.advanceTo(now);
    mirror.decide();
    for (const finding of [...seen, ...this.#risks.takeFindings()].sort(
      (one, other) => one.at - other.at,
    ))
      tell(finding);
    signs.forgetOld(now);
    this.#settings.deeds.forgetBefore(now - this.#periodSeconds - MEMORY_SECONDS);
    stint.firstJobCount ??= mirror.engine.view.jobs.count;
    this.#last = { now, nodes };
    // 3. Do what the remedy wants, as far as the terms allow.
    const fresh = mirror
      .takeWishes()
      .filter((wish) => wish.action !== "requeue" || wish.at >= newsFrom);
    await this.#pursue([...stint.wishes, ...fresh], now, tell);
  }

  summary(): Omit<WatchSummary, "failedPolls"> {
    const open = [...this.#stint.tracker.open].filter(({ goneAt }) => goneAt === undefined);
    const running = open.filter(({ seen }) => seen.start > 0).length;
    return {
      acting: [...this.#settings.terms.acting],
      isSwitchedOff: this.#stint.operator.isSwitchedOff,
      polledAt: this.#last?.now ?? 0,
      waiting: open.length - running,
      running,
      atRisk: open.filter((attempt) => this.#risks.isAtRisk(attempt)).length,
      forecasts: this.#risks.count,
      expectedFailures: this.#risks.expectedFailures,
      ended: structuredClone(this.#ended),
      suspectNodes: this.mirror.suspects,
    };
  }

  #newStint(engine: WatcherSettings["engine"], from: number): Stint {
    const { terms, levers, deeds } = this.#settings;
    const signs = new Signs();
    const operator = new Operator(terms, levers, deeds, signs);
    return { mirror: new Mirror(engine), tracker: new Tracker(from), signs, operator, wishes: [] };
  }

  #take(step: Step, newsFrom: number): WatchFinding | undefined {
    const { attempt } = step;
    const { ending, id, start, request } = attempt.seen;
    const isOurStop =
      step.kind === "ended" &&
      ending?.outcome === "cancelled" &&
      this.#settings.deeds.since(ending.at - DAY, "stop", id).some((deed) => deed.start === start);
    // A job that we stopped must not teach the forecast that such jobs fail.
    if (isOurStop) attempt.seen = { ...attempt.seen, ending: { ...ending, outcome: "stopped" } };
    this.mirror.take(step);

    if (step.kind === "submitted") this.#submitted(attempt, newsFrom);
    if (step.kind !== "ended" || !ending) return undefined;
    const finding = this.#stint.signs.ended(attempt.seen);
    if (step.at < newsFrom) return undefined;
    const outcome = isOurStop ? "stopped" : ending.outcome;
    const { attempts = 0, cpuSeconds = 0 } = this.#ended[outcome] ?? {};
    const heldSeconds = request.cpus * (ending.at - start) || 0;
    this.#ended[outcome] = {
      attempts: attempts + 1,
      cpuSeconds: cpuSeconds + Math.max(0, heldSeconds),
    };
    return finding;
  }

  #submitted(attempt: Followed, newsFrom: number): void {
    const { engine } = this.mirror;
    const { ending, submit } = attempt.seen;
    const isOfInterest = !ending || ending.at >= newsFrom;
    this.#stint.signs.submitted(attempt.seen);
    if (this.#stint.firstJobCount === undefined) {
      // While catching up, a fit falls due once a forecast is asked for, and is waited for.
      if (isOfInterest) engine.forecaster.failureChance(attempt.job);
      refitNow(engine);
    }
    if (!isOfInterest) return;
    if (this.#last && submit < newsFrom) this.#risks.recall(attempt, engine.forecaster);
    else this.#risks.submitted(attempt, engine.forecaster);
  }

  async #pursue(
    wishes: readonly Wish[],
    now: number,
    tell: (finding: WatchFinding) => void,
  ): Promise<void> {
    const suspects = new Set(this.mirror.suspects);
    const latestDrains = new Map(
      wishes.flatMap((wish) => (wish.action === "drain" ? [[wish.node, wish]] : [])),
    );
    this.#stint.wishes = [];
    for (const wish of wishes) {
      if (
        wish.action === "drain" &&
        !(suspects.has(wish.node) && latestDrains.get(wish.node) === wish)
      )
        continue;
      const upshot = await this.#stint.operator.pursue(wish, now);
      if (!upshot) continue;
      const finding = findingOf(wish, upshot, now);
      if (finding.text !== wish.said) tell(finding);
      wish.said = finding.text;
      if (upshot.stays) this.#stint.wishes.push(wish);
    }
  }
}
