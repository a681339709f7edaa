import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { scratchFolder } from "../../test/cli.ts";
import { loadHistory } from "../commands/load-history.ts";
import type { History } from "../core/history.ts";
import { historyOfRows } from "../core/history-rows.ts";
import { OUTCOMES } from "../core/outcome.ts";
import { SAMPLES } from "./formats/samples.fixture.ts";
import { contentOf, read } from "./history.fixture.ts";
import { saveAttempts } from "./write.ts";

const text = fc.oneof(
  fc.string({ unit: "grapheme", maxLength: 6 }),
  fc.constantFrom("=1+1", "'=x", "a,b", 'a"b', "a\nb", " a ", "007", "-", "NULL", "None", "a|b;c"),
);
const amount = fc.oneof(
  fc.nat(),
  fc.double({ min: 1e-3, max: 1e15, noNaN: true }),
  fc.constant(NaN),
);
const anyRows = fc.array(
  fc.record({
    ...{ user: text, name: text, queue: text, outcome: fc.constantFrom(...OUTCOMES) },
    ...{
      cpus: amount,
      memoryBytes: fc.integer({ min: 0, max: 2 ** 50 }),
      limitSeconds: amount,
      cpuSeconds: amount,
    },
    ...{ submit: fc.nat(1e8).map((tenths) => tenths / 10), tier: fc.nat(3) },
  }),
  { minLength: 1, maxLength: 30, size: "max" },
);

describe.each(["csv", "parquet"])("written as %s and read back", (extension) => {
  async function expectUnchanged(history: History) {
    const path = join(scratchFolder(), `attempts.${extension}`);
    await saveAttempts(history, path);
    expect(contentOf((await loadHistory([path])).history)).toEqual(contentOf(history));
  }

  test.each(Object.entries(SAMPLES))("%s is unchanged", async (_, sample) => {
    await expectUnchanged((await read(sample)).history);
  });

  test("so is any table", async () => {
    const property = fc.asyncProperty(anyRows, (rows) =>
      expectUnchanged(historyOfRows(rows.map((row, at) => ({ ...row, job: `${at}`, attempt: 1 })))),
    );
    await fc.assert(property, { seed: 4, numRuns: 12 });
  });
});
