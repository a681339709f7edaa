import fc from "fast-check";
import { expect, test } from "vitest";
import { Heap } from "./heap.ts";
import { KeyIndex } from "./key-index.ts";
import { Random } from "./random.ts";
import { explain, reason } from "./reason.ts";
import { formatDuration, formatSize, GIB, MIB, parseDuration, parseSize } from "./units.ts";

const SEEDED = { seed: 1 };

test.each([
  ["4G", 4 * GIB],
  [" 512 MiB ", 512 * MIB],
  ["1.5Gi", 1.5 * GIB],
  ["100mb", 100 * MIB],
])("%s is a size", (text, bytes) => expect(parseSize(text)).toBe(bytes));

test.each([
  ["90s", 90],
  ["1h 30m", 5400],
  ["2 days", 172_800],
  ["1-12:00:00", 129_600],
])("%s is a length of time", (text, seconds) => expect(parseDuration(text)).toBe(seconds));

test.each(["", "4", "4 gigs", "-1G", "10:00", "1h30"])("%j is neither", (text) => {
  expect(() => parseSize(text)).toThrow("Write it as");
  expect(() => parseDuration(text)).toThrow("Write it as");
});

test("a size or a time that we print can be typed back", () => {
  const property = fc.property(fc.integer({ min: 1, max: 2 ** 31 - 1 }), (value) => {
    expect(Math.abs(parseSize(formatSize(value * 999)) / (value * 999) - 1)).toBeLessThan(0.051);
    expect(Math.abs(parseDuration(formatDuration(value)) / value - 1)).toBeLessThan(0.03);
  });
  fc.assert(property, SEEDED);
});

test("a heap is a stable sort", () => {
  const property = fc.property(fc.array(fc.nat(20), { size: "large" }), (keys) => {
    const heap = new Heap();
    for (const [handle, key] of keys.entries()) heap.push(key, handle);
    const sorted = [...keys.keys()].sort((one, other) => keys[one] - keys[other]);
    expect(keys.map(() => heap.pop())).toEqual(sorted);
    expect(heap.firstKey).toBe(Infinity);
  });
  fc.assert(property, SEEDED);
});

test("a key index numbers tuples as a map would", () => {
  const random = new Random(3);
  const index = new KeyIndex();
  const slots = new Map<string, number>();
  const wrong = Array.from({ length: 50_000 }, () => [
    random.below(200),
    random.below(200) * MIB,
  ]).filter(([one, other]) => {
    const key = `${one} ${other}`;
    if (!slots.has(key)) slots.set(key, slots.size);
    return index.begin(one).and(other).intern() !== slots.get(key);
  });
  expect(wrong).toEqual([]);
});

test("a seed fixes the draws, which have the right means", () => {
  const meanOf = (seed: number, draw: (random: Random) => number) => {
    const random = new Random(seed);
    return (
      Array.from({ length: 40_000 }, () => draw(random)).reduce((sum, one) => sum + one) / 40_000
    );
  };
  const uniform = (random: Random) => random.next();
  expect(meanOf(1, uniform)).toBe(meanOf(1, uniform));
  expect(meanOf(1, uniform)).not.toBe(meanOf(2, uniform));
  expect(meanOf(1, uniform)).toBeCloseTo(0.5, 2);
  expect(meanOf(1, (random) => random.normal() ** 2)).toBeCloseTo(1, 1);
  expect(meanOf(1, (random) => random.exponential(2))).toBeCloseTo(2, 1);
});

test("a reason's facts get their units", () => {
  const facts = { needBytes: 2 * GIB, ranSeconds: 90, failedShare: 0.9, node: "{n1}" };
  const wording = "{needBytes} {ranSeconds} {failedShare} {node} {absent}";
  expect(explain(reason("code", wording, facts))).toBe("2G 1m30s 90% {n1} unknown");
});
