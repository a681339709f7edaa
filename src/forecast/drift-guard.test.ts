import { expect, test } from "vitest";
import { Random } from "../core/random.ts";
import { DriftGuard, type Opinions } from "./drift-guard.ts";

test("the opinion that has lately been right gets the say", () => {
  const guard = new DriftGuard({ model: 0.75, leaning: 0.15 });
  const random = new Random(1);
  for (const right of ["rule", "model", "leaning"] as const) {
    for (let job = 0; job < 5000; job++) {
      const opinions = { model: random.next(), leaning: random.next(), rule: random.next() };
      guard.learn(opinions, random.chance(opinions[right]), 1);
    }
    const alone: Opinions = { model: 0, leaning: 0, rule: 0, [right]: 1 };
    expect(guard.mix(alone)).toBeGreaterThan(0.75);
    expect(guard.mix(alone)).toBeLessThanOrEqual(1);
  }
});
