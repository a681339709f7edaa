import { expect, test } from "vitest";
import { HOUR, MINUTE } from "../../core/units.ts";
import { SlowStart } from "../slow-start.ts";
import { Pace } from "./pace.ts";

function queriesInLastMinute(hear: (pace: Pace, now: number) => void): number {
  const pace = new Pace(0);
  let count = 0;
  for (let now = 0; now < HOUR; now += 0.25) {
    hear(pace, now);
    if (!pace.isQueryDue(now)) continue;
    pace.asked(now);
    if (now >= HOUR - MINUTE) count++;
  }
  return count;
}

test("polling backs off, however much news there is", () => {
  expect(queriesInLastMinute(() => {})).toBe(1);
  expect(queriesInLastMinute((pace, now) => pace.hear("routine", now))).toBe(2);
  expect(queriesInLastMinute((pace, now) => pace.hear("pressing", now))).toBe(12);
});

test("the window narrows on memory kills, and opens on success or quiet as far as it is used", () => {
  const window = new SlowStart(0);
  for (let index = 0; index < 9; index++) window.ended("completed", 1, 1);
  expect(window.size(8, 1)).toBe(8);
  for (let live = 8; live > 0; live--) window.ended("out-of-memory", live, 2);
  expect(window.size(0, 2)).toBe(2);
  window.ended("completed", 2, 3);
  expect(window.size(8, 3)).toBe(8);
  expect(window.size(8, 3 + MINUTE)).toBe(32);
});
