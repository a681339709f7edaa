import { expect, test } from "vitest";
import { DAY, MINUTE } from "../../core/units.ts";
import { LOAD_FEATURES, Load } from "./load.ts";

function featuresOf(load: Load, now: number, level: number): Record<string, number> {
  const values = load.featuresAt(now, level);
  return Object.fromEntries(LOAD_FEATURES.map((name, at) => [name, values[at]]));
}

test("the paper's 36 features describe the last whole window, relative to a job's priority", () => {
  const load = new Load();
  for (let minute = 0; minute < 5; minute++) load.arrived(minute * MINUTE, 2, 1);
  load.arrived(5 * MINUTE, 2, 10);
  load.arrived(6 * MINUTE, 9, 5);
  load.left(7 * MINUTE, 2, 5);
  load.arrived(10 * MINUTE, 2, 1000);

  expect(LOAD_FEATURES).toHaveLength(36);
  expect(featuresOf(load, 11 * MINUTE, 2)).toMatchObject({
    "arrivals.same.mean": 2,
    "arrivals.same.deviation": 4,
    "arrivals.same.changeMean": 1,
    "arrivals.higher.mean": 1,
    "arrivals.lower.mean": 0,
    "throughput.same.mean": 1,
    "present.same.mean": 11,
  });
  expect(featuresOf(load, 11 * MINUTE, 9)).toMatchObject({ "arrivals.lower.mean": 2 });
  expect(featuresOf(load, DAY, 2)).toMatchObject({
    "arrivals.same.mean": 0,
    "present.same.mean": 1010,
  });
});
