import { setTimeout as sleep } from "node:timers/promises";
import { SurroundingsError } from "../../core/errors.ts";
import { MINUTE } from "../../core/units.ts";
import type { Engine } from "../../engine/engine.ts";
import { clusterScene } from "../serve/cluster-scene.ts";
import type { Scene } from "../serve/scene.ts";
import { lookAtSlurm } from "./look.ts";
import type { WatchOptions } from "./options.ts";
import { prepareWatcher } from "./prepare.ts";
import type { WatchFinding, WatchResult, WatchSummary } from "./result.ts";
import type { Look, Watcher } from "./watcher.ts";

const USUAL_INTERVAL_SECONDS = 30;
const LONGEST_REST_SECONDS = 10 * MINUTE;
const MOST_FINDINGS_KEPT = 5000;

function sceneOf(watcher: Watcher, title: string, findings: readonly WatchFinding[]): Scene {
  return clusterScene({
    title,
    get id() {
      return watcher.mirror.id;
    },
    get view() {
      return watcher.mirror.engine.view;
    },
    get forecast() {
      return watcher.mirror.engine.forecaster;
    },
    nameOf: (job) => watcher.mirror.nameOf(job),
    get findings() {
      return findings.map(({ at, text, job, jobCount }) => ({
        at,
        text,
        jobCount,
        job: watcher.mirror.jobOf(job),
      }));
    },
  });
}

function refitIfDue(engine: Engine, say: (line: string) => void): void {
  engine.forecaster
    .takeRefit?.()
    ?.inBackground()
    .then(
      (model) => engine.apply({ kind: "refitted", model }),
      (error: Error) => say(`The forecast could not be refitted: ${error.message}`),
    );
}

export async function watch(options: WatchOptions = {}): Promise<WatchResult> {
  const {
    once,
    signal = new AbortController().signal,
    intervalSeconds = USUAL_INTERVAL_SECONDS,
  } = options;
  const say = (line: string): void => options.onNotice?.(line);
  const { watcher, cluster, startOver } = await prepareWatcher(options);
  const findings: WatchFinding[] = [];
  const tell = (finding: WatchFinding): void => {
    if (findings.push(finding) > MOST_FINDINGS_KEPT) findings.shift();
    options.onFinding?.(finding);
  };
  let [failedPolls, failuresInARow] = [0, 0];
  const summary = (): WatchSummary => ({ ...watcher.summary(), failedPolls });

  async function tryLook(): Promise<Look | undefined> {
    try {
      if (watcher.isOvergrown) await startOver();
      const look = await lookAtSlurm(watcher.from, signal);
      if (failuresInARow > 0) say("Slurm answers again.");
      failuresInARow = 0;
      return look;
    } catch (error) {
      if (signal.aborted) return undefined;
      if (once || !(error instanceof SurroundingsError)) throw error;
      failedPolls++;
      if (failuresInARow++ === 0) say(`${error.message}. Nothing is done until Slurm answers.`);
      return undefined;
    }
  }

  const { acting } = summary();
  say(
    `Watching ${cluster}. ${acting.length > 0 ? `Acting: ${acting.join(", ")}.` : "Nothing is changed without --act."}`,
  );
  const served = await options.serve?.(sceneOf(watcher, `Slurm cluster ${cluster}`, findings));
  options.onReady?.();
  try {
    while (!signal.aborted) {
      const look = await tryLook();
      if (look) await watcher.round(look, tell);
      await options.onRound?.(summary());
      if (once) break;
      refitIfDue(watcher.mirror.engine, say);
      const backOff = Math.min(LONGEST_REST_SECONDS, intervalSeconds * 1.5 ** failuresInARow);
      await sleep(Math.max(intervalSeconds, backOff) * 1000, undefined, { signal }).catch(() => {});
    }
  } finally {
    await served?.close();
  }
  return { ...summary(), findings };
}
