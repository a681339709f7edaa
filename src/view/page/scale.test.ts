import fc from "fast-check";
import { expect, test } from "vitest";
import { formatCompact, formatNumber, formatPercent } from "../numbers.ts";
import { type Axis, scaleOf } from "./scale.ts";

const texts = (axis: Axis, values: number[], isAmount = false) =>
  scaleOf(axis, values, isAmount).ticks.map((tick) => tick.text);

test("ticks are round in the axis's own unit", () => {
  expect(texts({}, [120, 3700], true)).toEqual(["0", "1k", "2k", "3k", "4k"]);
  expect(texts({ unit: "duration" }, [0, 7200])).toEqual(["0s", "30m", "1h", "1h30m", "2h"]);
  expect(texts({ isLog: true }, [1, 1000])).toEqual(["1", "10", "100", "1k"]);
  const year = [Date.UTC(2024, 0, 15) / 1000, Date.UTC(2024, 11, 15) / 1000];
  expect(texts({ unit: "date" }, year)).toEqual(["2024-04", "2024-07", "2024-10"]);
});

test("any values give a few ticks, all on the scale", () => {
  const value = fc.oneof(
    fc.integer().map((whole) => whole / 100),
    fc.constantFrom(NaN, Infinity, 0),
  );
  const unit = fc.constantFrom(undefined, "date", "duration", "percent");
  const property = fc.property(
    fc.array(value),
    unit,
    fc.boolean(),
    fc.boolean(),
    (values, unit, isLog, isAmount) => {
      const { ticks } = scaleOf({ unit, isLog }, values, isAmount);
      expect(ticks.length).toBeLessThanOrEqual(10);
      expect(ticks.filter(({ share }) => !(share >= 0 && share <= 1))).toEqual([]);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("numbers are short, and a share never rounds to all or nothing", () => {
  expect([0.03121, 12.46, 48210.4, NaN].map(formatNumber)).toEqual([
    "0.0312",
    "12.5",
    "48,210",
    "–",
  ]);
  expect([999, 999_999, 48_210].map(formatCompact)).toEqual(["999", "1M", "48.2k"]);
  expect([0, 1e-6, 0.041, 0.996, 0.99999, 1].map(formatPercent)).toEqual([
    "0%",
    "<0.1%",
    "4.1%",
    "99.6%",
    ">99.9%",
    "100%",
  ]);
});
