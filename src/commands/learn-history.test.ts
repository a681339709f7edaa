import { expect, test } from "vitest";
import { type History, textAt } from "../core/history.ts";
import { historyOfRows, textColumnOf } from "../core/history-rows.ts";
import type { JobSpec } from "../core/job-spec.ts";
import { jobRequest } from "../core/jobs.ts";
import { GIB, HOUR } from "../core/units.ts";
import { Engine } from "../engine/engine.ts";
import { createForecaster } from "../forecast/forecasters.ts";
import { busyCluster, steady } from "../forecast/histories.fixture.ts";
import { bearingOn, learnFrom } from "./learn-history.ts";
import { checkKindsOfJob } from "./walk/limits.ts";
import { refitNow } from "./walk/walk.ts";

const idsOf = ({ job, length }: History): number[] =>
  Array.from({ length }, (_, row) => Number(textAt(job, row)));

test("of a long history, a batch learns the latest attempts and earlier ones of its names", () => {
  const rows = steady(100, (job) => ({ name: job % 20 === 0 ? "rare" : "usual" }));
  const history = historyOfRows(rows.reverse());
  const batchOf = (name: string) => [{ request: jobRequest({ name }) }] as JobSpec[];
  expect(idsOf(bearingOn(batchOf("new"), history, 3))).toEqual([97, 98, 99]);
  expect(idsOf(bearingOn(batchOf("rare"), history, 3))).toEqual([40, 60, 80, 97, 98, 99]);
  expect(bearingOn(batchOf("new"), history, 100)).toBe(history);
});

test("earlier attempts are added only until each user has 64 of the name", () => {
  const rows = steady(300, (job) => ({ name: "usual", user: job === 0 ? "ann" : "bob" }));
  const batch = [{ request: jobRequest({ name: "usual" }) }] as JobSpec[];
  const ids = idsOf(bearingOn(batch, historyOfRows(rows), 50));
  expect(ids.slice(0, 2)).toEqual([0, 300 - 64]);
});

test("a column that only the history has, such as Slurm's QOS, changes no forecast", () => {
  const plain = historyOfRows(busyCluster(1000));
  const values = textColumnOf(plain.length, () => "normal");
  const withQos: History = { ...plain, extras: [{ name: "qos", known: "at-submission", values }] };
  const request = jobRequest({
    ...{ user: textAt(plain.user, 0), name: textAt(plain.name, 0), cpus: plain.cpus[0] },
    ...{ memoryBytes: 8 * GIB, limitSeconds: 10 * HOUR },
  });
  const chanceAfter = (history: History): number => {
    const forecaster = createForecaster();
    const now = learnFrom(history, forecaster);
    const engine = new Engine({ nodes: [], abilities: new Set(), forecaster });
    engine.apply({ kind: "ticked", now });
    engine.apply({ kind: "submitted", request });
    forecaster.failureChance(0);
    refitNow(engine);
    return forecaster.failureChance(0);
  };
  expect(chanceAfter(withQos)).toBe(chanceAfter(plain));
});

test("the limit is on kinds of job, however often each ran", () => {
  const history = historyOfRows(
    steady(100, (job) => ({ name: `n${job % 5}`, cpus: 1 + (job % 2) })),
  );
  expect(() => checkKindsOfJob(history, 10)).not.toThrow();
  expect(() => checkKindsOfJob(history, 9)).toThrow("over 9 kinds of job");
});
