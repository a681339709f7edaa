import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../../../core/errors.ts";
import { DAY } from "../../../core/units.ts";
import { folderOf } from "../../../history/history.fixture.ts";
import { readFaultTrace } from "./fault-file.ts";

const read = (text: string, nodeCount?: number) =>
  readFaultTrace(`${folderOf({ faults: text })}/faults`, nodeCount);

const event = (node_id: string, event_time: number, event_type: string) => ({
  ...{ node_id, event_time, event_type },
});
const google2019 = (days: number, machine_id: string, type: string) =>
  JSON.stringify({ time: `${days * DAY * 1e6}`, machine_id, type });

// In each, one node is down for the first day and another for the third.
const FORMS = {
  "a table": "node,down,up\na,2024-03-01,2024-03-02\nb,2024-03-03 00:00,2024-03-04T00:00:00Z\n",
  "a saved table": `Outages\r\n"Up";"Node";"Down"\r\n${DAY};a;0\r\n;;\r\n${3 * DAY};b;${2 * DAY}\r\n`,
  InfiniteHBD: JSON.stringify([
    ...[event("a", 1, "fault_start"), event("a", 1.5, "fault_start")],
    ...[event("a", 1.6, "fault_end"), event("a", 2, "fault_end")],
    ...[event("b", 3, "fault_start"), event("b", 4, "fault_end")],
  ]),
  "Google 2011": [0, 1, 2, 3]
    .map((day) => `${day * DAY * 1e6},${day >> 1},${1 - (day % 2)},x,0.5,0.5`)
    .join("\n"),
  "Google 2019": [0, 1, 2, 3]
    .map((day) => google2019(day, `${day >> 1}`, `${2 - (day % 2)}`))
    .join("\n"),
};

test.each(Object.entries(FORMS))("%s gives its outages", async (_, text) => {
  expect(await read(text, 5)).toEqual({
    nodeCount: 5,
    spanSeconds: 3 * DAY,
    outages: [
      { node: 0, fromSeconds: 0, untilSeconds: DAY },
      { node: 1, fromSeconds: 2 * DAY, untilSeconds: 3 * DAY },
    ],
  });
});

test("a damaged trace is read, or refused by name", async () => {
  const insert = fc.constantFrom("", "\n", ",", '"', "[", "{", "null", "-", "1e999");
  const damage = fc.tuple(fc.constantFrom(...Object.values(FORMS)), fc.nat(200), fc.nat(9), insert);
  const property = fc.asyncProperty(damage, async ([text, at, cut, added]) => {
    try {
      const { spanSeconds } = await read(text.slice(0, at) + added + text.slice(at + cut));
      return spanSeconds > 0 && spanSeconds < Infinity;
    } catch (error) {
      return error instanceof InputError && error.message.includes("/faults");
    }
  });
  await fc.assert(property, { seed: 5, numRuns: 300 });
});
