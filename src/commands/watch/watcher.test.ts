import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../../test/cli.ts";
import type { QueuedJob } from "../../backend/slurm/watch/census.ts";
import type { Levers } from "../../backend/slurm/watch/levers.ts";
import { SurroundingsError } from "../../core/errors.ts";
import { jobRequest } from "../../core/jobs.ts";
import type { Outcome } from "../../core/outcome.ts";
import { GIB, HOUR } from "../../core/units.ts";
import { createForecaster } from "../../forecast/forecasters.ts";
import { adaptive } from "../../remedy/adaptive.ts";
import { Deeds } from "./deeds.ts";
import { asOnlooker } from "./onlooker.ts";
import { termsOf, type WatchOptions } from "./options.ts";
import type { WatchFinding } from "./result.ts";
import type { Sighting } from "./sightings.ts";
import { Watcher } from "./watcher.ts";

const NOW = 1_800_000_000;

function job(id: number, name: string, submit: number, outcome?: Outcome): Sighting {
  const request = jobRequest({ user: "ada", name, queue: "main", cpus: 1, memoryBytes: GIB });
  const ending = outcome && { at: submit + 5, outcome, peakMemoryBytes: GIB };
  return { id: String(id), request, submit, start: submit + 1, nodes: ["n1"], ending };
}

const hungry = job(1, "hungry", NOW - 10, "out-of-memory");

/** A watch whose levers only note what they are asked, and find a job as `found` says. */
function watching(options: WatchOptions, found: Partial<QueuedJob> = {}, fault?: Error) {
  const { state = join(scratchFolder(), "state") } = options;
  const done: string[] = [];
  const asEnded = { state: "OUT_OF_MEMORY", hasEnded: true, mayRequeue: true, comment: "" };
  const levers = {
    inspect: async (id) => ({ id, start: hungry.start, ...asEnded, ...found }) as QueuedJob,
    mostMemoryBytes: () => 64 * GIB,
    async requeue({ id }) {
      done.push(id);
      if (fault) throw fault;
    },
  } satisfies Partial<Levers> as unknown as Levers;
  const nodes = [{ name: "n1", cpus: 64, memoryBytes: 64 * GIB, gpus: 0 }];
  const newEngine = () => ({
    nodes,
    forecaster: createForecaster("last"),
    remedy: asOnlooker(adaptive),
  });
  const watcher = new Watcher({
    engine: newEngine(),
    ...{ terms: termsOf({ ...options, state }), levers, deeds: new Deeds(state) },
    ...{ risk: 0.8, from: NOW - 100 * HOUR, roomForJobs: 50 },
  });
  async function look(ended: Sighting[], live: Sighting[] = [], now = NOW) {
    const findings: WatchFinding[] = [];
    await watcher.round({ now, live, ended, nodes: new Map() }, (one) => findings.push(one));
    return findings;
  }
  return { watcher, look, done, state, newEngine };
}

test("learns from the past without reporting it, and names new jobs at risk in one line", async () => {
  const past = Array.from({ length: 60 }, (_, at) =>
    job(
      at,
      at % 2 ? "sound" : "broken",
      NOW - 90 * HOUR + at * HOUR,
      at % 2 ? "completed" : "failed",
    ),
  );
  const live = ["broken", "sound", "broken"].map((name, at) => job(100 + at, name, NOW - 5));
  const { look, watcher } = watching({});
  expect(await look(past, live)).toMatchObject([{ kind: "at-risk", job: "100", jobCount: 2 }]);
  expect(await look([], live, NOW + 30)).toEqual([]);
  expect(watcher.summary()).toMatchObject({ running: 3, atRisk: 2, forecasts: 3, ended: {} });
});

test("a long watch lets go of old jobs, and counts and reports each job once", async () => {
  const { look, watcher, newEngine } = watching({});
  const all = Array.from({ length: 1000 }, (_, at) => job(at, "broken", NOW + at * HOUR, "failed"));
  const waiting = { ...job(5000, "broken", NOW + 10 * HOUR - 1), start: NaN, nodes: [] };
  const atRisk: (string | undefined)[] = [];
  let mostJobs = 0;
  for (const [at, { submit }] of all.entries()) {
    if (watcher.isOvergrown) watcher.startOver(newEngine());
    const ended = all.slice(0, at + 1).filter((one) => one.submit >= watcher.from);
    const findings = await look(ended, at >= 10 ? [waiting] : [], submit + 10);
    for (const finding of findings) if (finding.kind === "at-risk") atRisk.push(finding.job);
    mostJobs = Math.max(mostJobs, watcher.mirror.engine.view.jobs.count);
  }
  expect(mostJobs).toBeLessThan(210);
  expect(watcher.summary()).toMatchObject({
    forecasts: 1001,
    ended: { failed: { attempts: 1000 } },
  });
  expect(atRisk.length).toBeGreaterThan(900);
  expect(new Set(atRisk).size).toBe(atRisk.length);
});

test("acts once on an ending, however often it is seen, and across a restart", async () => {
  const first = watching({ act: ["requeue"] });
  expect(await first.look([hungry])).toMatchObject([{ action: "requeue", result: "done" }]);
  expect(await first.look([hungry], [], NOW + 30)).toEqual([]);
  const second = watching({ act: ["requeue"], state: first.state });
  expect(await second.look([hungry])).toEqual([]);
  expect([first.done, second.done]).toEqual([["1"], []]);
});

test("an action that Slurm refuses is reported, and not tried again", async () => {
  const { look, done } = watching({ act: ["requeue"] }, {}, new SurroundingsError("Access denied"));
  expect(await look([hungry])).toMatchObject([{ result: "failed" }]);
  await look([], [], NOW + 30);
  expect(done).toEqual(["1"]);
});

test.each<[RegExp, WatchOptions, Partial<QueuedJob>, Sighting[]?]>([
  [/Would requeue/, { act: ["drain", "stop"] }, {}],
  [/user=a\* is exempt/, { exempt: ["user=a*"] }, {}],
  [/cap of 0/, { caps: { requeue: 0 } }, {}],
  [/someone cancelled/, {}, { state: "CANCELLED" }],
  [/requeued it already/, {}, { hasEnded: false }],
  [/--no-requeue/, {}, { mayRequeue: false }],
  [/forestall:keep/, {}, { comment: "mine; forestall:keep" }],
  [/submitted it again/, {}, {}, [job(2, "hungry", NOW - 2)]],
])("leaves a job alone, and says %s", async (words, options, found, live) => {
  const { look, done } = watching({ act: ["requeue"], ...options }, found);
  const findings = await look([hungry], live);
  expect(findings.find(({ action }) => action)?.text).toMatch(words);
  expect(done).toEqual([]);
});

test.each<[WatchOptions, RegExp]>([
  [{ act: ["reqeue"] }, /Did you mean "requeue"/],
  [{ caps: { drain: -1 } }, /whole number/],
  [{ exempt: ["alice"] }, /user=alice/],
  [{ exempt: ["usr=alice"] }, /Did you mean "user"/],
])("refuses the terms %j", (options, message) => {
  expect(() => termsOf(options)).toThrow(message);
});
