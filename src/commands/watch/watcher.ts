import type { NodeStanding } from "../../backend/slurm/watch/census.ts";
import type { Levers } from "../../backend/slurm/watch/levers.ts";
import { DAY, HOUR } from "../../core/units.ts";
import type { EngineSettings } from "../../engine/engine.ts";
import { refitNow } from "../walk/walk.ts";
import type { Deeds } from "./deeds.ts";
import { Mirror } from "./mirror.ts";
import { Operator } from "./operator.ts";
import type { Terms } from "./options.ts";
import type { WatchFinding, WatchSummary } from "./result.ts";
import { Risks } from "./risks.ts";
import type { Sighting } from "./sightings.ts";
import { Signs } from "./signs.ts";
import { type Step, Tracker } from "./tracker.ts";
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
}

/** What happened longer than this before the first look is learned from, and not reported. */
const NEWS_SECONDS = HOUR;

/** All of a watch but its clock and its calls to the queue: looks in, findings out. */
export class Watcher {
  readonly mirror: Mirror;
  readonly #settings: WatcherSettings;
  readonly #tracker: Tracker;
  readonly #signs = new Signs();
  readonly #risks: Risks;
  readonly #operator: Operator;
  readonly #ended: WatchSummary["ended"] = {};
  #wishes: Wish[] = [];
  #last: Pick<Look, "now" | "nodes"> | undefined;

  constructor(settings: WatcherSettings) {
    this.#settings = settings;
    this.mirror = new Mirror(settings.engine);
    this.#tracker = new Tracker(settings.from);
    this.#risks = new Risks(settings.engine.forecaster, settings.risk);
    this.#operator = new Operator(settings.terms, settings.levers, settings.deeds, this.#signs);
  }

  get from(): number {
    return this.#tracker.from;
  }

  /** Takes in a look, and passes on each finding as soon as it is made. */
  async round(
    { now, live, ended, nodes }: Look,
    tell: (finding: WatchFinding) => void,
  ): Promise<void> {
    const { mirror } = this;
    const newsFrom = this.#last ? -Infinity : now - NEWS_SECONDS;
    // 1. See what people did to the nodes.
    for (const [node, standing] of nodes) {
      if (standing !== "in-service" || this.#last?.nodes.get(node) !== "drained") continue;
      this.#operator.noteResumed(node, now);
      mirror.trust(node);
    }
    // 2. Tell the engine what happened, in order, and forecast each new job as it comes.
    const seen = this.#tracker
      .advance(live, ended, now)
      .flatMap((step) => this.#take(step, newsFrom) ?? []);
    mirror.advanceTo(now);
    mirror.decide();
    for (const finding of [...seen, ...this.#risks.takeFindings()].sort(
      (one, other) => one.at - other.at,
    ))
      tell(finding);
    this.#signs.forgetOld(now);
    this.#last = { now, nodes };
    // 3. Do what the remedy wants, as far as the terms allow.
    const fresh = mirror
      .takeWishes()
      .filter((wish) => wish.action !== "requeue" || wish.at >= newsFrom);
    await this.#pursue([...this.#wishes, ...fresh], now, tell);
  }

  summary(): Omit<WatchSummary, "failedPolls"> {
    const open = [...this.#tracker.open].filter(({ goneAt }) => goneAt === undefined);
    const running = open.filter(({ seen }) => seen.start > 0).length;
    return {
      acting: [...this.#settings.terms.acting],
      isSwitchedOff: this.#operator.isSwitchedOff,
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

  #take(step: Step, newsFrom: number): WatchFinding | undefined {
    const { attempt } = step;
    const { engine } = this.mirror;
    const { ending, id, start, request } = attempt.seen;
    const isOurStop =
      step.kind === "ended" &&
      ending?.outcome === "cancelled" &&
      this.#settings.deeds.since(ending.at - DAY, "stop", id).some((deed) => deed.start === start);
    // A job that we stopped must not teach the forecast that such jobs fail.
    if (isOurStop) attempt.seen = { ...attempt.seen, ending: { ...ending, outcome: "stopped" } };
    this.mirror.take(step);

    if (step.kind === "submitted") {
      this.#signs.submitted(attempt.seen);
      // While catching up, a fit falls due once a forecast is asked for, and is waited for.
      const isNews = !ending || ending.at >= newsFrom;
      if (!this.#last && isNews) engine.forecaster.failureChance(attempt.job);
      if (!this.#last) refitNow(engine);
      if (isNews) this.#risks.submitted(attempt);
    }
    if (step.kind !== "ended" || !ending) return undefined;
    const finding = this.#signs.ended(attempt.seen);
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

  async #pursue(
    wishes: readonly Wish[],
    now: number,
    tell: (finding: WatchFinding) => void,
  ): Promise<void> {
    const suspects = new Set(this.mirror.suspects);
    const latestDrains = new Map(
      wishes.flatMap((wish) => (wish.action === "drain" ? [[wish.node, wish]] : [])),
    );
    this.#wishes = [];
    for (const wish of wishes) {
      if (
        wish.action === "drain" &&
        !(suspects.has(wish.node) && latestDrains.get(wish.node) === wish)
      )
        continue;
      const upshot = await this.#operator.pursue(wish, now);
      if (!upshot) continue;
      const finding = findingOf(wish, upshot, now);
      if (finding.text !== wish.said) tell(finding);
      wish.said = finding.text;
      if (upshot.stays) this.#wishes.push(wish);
    }
  }
}
