import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { scratchFolder } from "../../test/cli.ts";
import { appendEntries, EntryReader } from "./entries.ts";
import type { TimedEntry } from "./format.ts";
import { Store } from "./store.ts";
import { Tail } from "./tail.ts";

const entryAt = (at: number): TimedEntry => ({ at, entry: { kind: "paused" } });
const timesOf = (entries: Iterable<TimedEntry>) => Array.from(entries, ({ at }) => at);

function openStore(): Store {
  const store = Store.create(scratchFolder());
  onTestFinished(() => store.close());
  return store;
}

test("a reader gets each entry once and in order, wherever it then was", () => {
  const store = openStore();
  let batch = 0;
  const steps = fc.array(fc.constantFrom("jot", "jot", "commit", "read"), { maxLength: 30 });
  const property = fc.property(steps, (steps) => {
    const reader = new EntryReader(store, ++batch);
    const tail = new Tail(store.folder, batch);
    const [all, read]: TimedEntry[][] = [[], []];
    let [row, committed] = [0, 0];
    for (const step of [...steps, "read"]) {
      if (step === "read") {
        read.push(...reader.news());
        expect(read).toEqual(all);
        continue;
      }
      all.push(entryAt(all.length));
      if (step === "jot") tail.append(row, all.slice(-1));
      else [row, committed] = [appendEntries(store, batch, all.slice(committed)) ?? 0, all.length];
    }
    tail.close();
  });
  store.transaction(() => fc.assert(property, { seed: 1 }));
});

test("a tail counts up to its first torn line", () => {
  const store = openStore();
  const tail = new Tail(store.folder, 1);
  for (const at of [1, 2, 3]) tail.append(0, [entryAt(at)]);
  tail.close();
  const path = join(store.folder, "batch-1.tail");
  writeFileSync(path, readFileSync(path, "utf8").replace('"at":2', '"at":9'));
  expect(timesOf(new EntryReader(store, 1).news())).toEqual([1]);
});
