import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { expect, test } from "vitest";
import { scratchFolder } from "../../../test/cli.ts";
import { InputError } from "../../core/errors.ts";
import { replay } from "../replay/index.ts";
import { AGENT_FILE } from "./agent-file.ts";
import { restore, store } from "./stored.ts";
import { deepRmWorkload } from "./workloads.ts";

const FIXTURE = fileURLToPath(new URL("../../../test/fixtures/agent-v1.json", import.meta.url));
const TEXT = readFileSync(FIXTURE, "utf8");

function opener() {
  const path = join(scratchFolder(), "agent.json");
  return (content: string | Uint8Array) => {
    writeFileSync(path, content);
    return restore(AGENT_FILE, path);
  };
}

function edited(edit: (file: ReturnType<typeof JSON.parse>) => unknown): string {
  const file = JSON.parse(TEXT);
  edit(file);
  return JSON.stringify(file);
}

test("an agent written by version 1 still opens, and still beats shortest-first", async () => {
  const history = deepRmWorkload({ episodes: 100, seed: 77 });
  const { policies } = await replay({ history, schedules: ["agent", "sjf"], agent: FIXTURE });
  expect(policies[0].meanSlowdown / policies[1].meanSlowdown).toBeLessThan(0.62);
});

test("a file that was saved again in another layout is the same agent", async () => {
  const open = opener();
  const reordered = edited((file) => {
    file.contents = Object.fromEntries(Object.entries(file.contents).reverse());
  });
  for (const text of [reordered, `\ufeff${TEXT.replaceAll("\n", "\r\n")}`]) {
    expect(await open(text)).toEqual(await restore(AGENT_FILE, FIXTURE));
  }
});

test.each([
  ["", "no agent file"],
  [TEXT.slice(0, 900), "only part of one"],
  [edited((file) => (file.format = "forestall-checkpoint")), "no agent file"],
  [edited((file) => (file.version = 2)), "of version 2, and this Forestall reads version 1"],
  [edited((file) => (file.contents.hidden = [1e9])), "damaged at hidden.0"],
  [edited((file) => (file.contents.hidden = [8])), "does not match the layers"],
  [edited((file) => (file.contents.scales.gapSeconds = 0)), "damaged at scales.gapSeconds"],
  [edited((file) => (file.contents.weights = "////////")), "damaged at weights"],
  [edited((file) => (file.contents.scales.runSeconds += 1)), "changed after it was written"],
])("a bad file is refused with its cause (%#)", async (text, cause) => {
  await expect(opener()(text)).rejects.toThrow(cause);
});

test("any damage gives a clear refusal or the very same agent", async () => {
  const [open, original] = [opener(), await restore(AGENT_FILE, FIXTURE)];
  const place = fc.oneof(fc.nat(450), fc.nat(TEXT.length));
  const spliced = fc
    .tuple(place, fc.nat(12), fc.string({ maxLength: 4 }))
    .map(([at, cut, put]) => TEXT.slice(0, at) + put + TEXT.slice(at + cut));
  const key = fc.constantFrom("sight", "draws", "scales", "hidden", "weights", "__proto__", "new");
  const replaced = fc
    .tuple(key, fc.jsonValue())
    .map(([name, value]) => edited((file) => (file.contents[name] = value)));
  const nested = edited((file) => (file.contents = "?")).replace(
    '"?"',
    "[".repeat(1e5) + "]".repeat(1e5),
  );
  const damaged = fc.oneof(spliced, replaced, fc.json(), fc.uint8Array());
  const property = fc.asyncProperty(damaged, async (content) => {
    const result = await open(content).catch((error) => error);
    if (!(result instanceof InputError)) expect(result).toEqual(original);
  });
  await fc.assert(property, { seed: 1, numRuns: 400, examples: [[nested]] });
});

test("weights that are not numbers are never written", async () => {
  const agent = await restore(AGENT_FILE, FIXTURE);
  agent.weights[3] = NaN;
  await expect(store(AGENT_FILE, join(scratchFolder(), "a.json"), agent)).rejects.toThrow(
    "not numbers",
  );
});
