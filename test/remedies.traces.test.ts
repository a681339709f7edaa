import { expect, test } from "vitest";
import { replay } from "../src/commands/replay/index.ts";
import { scenarioOf } from "../src/commands/replay/remedies/options.ts";
import { sharedPath } from "./shared.ts";

const trace = (path: string) => sharedPath(`traces/${path}`);
const WORKFLOWS = ["eager", "methylseq", "rnaseq"].map((name) => trace(`nextflow/${name}.csv.gz`));

async function compared(options: object) {
  const { remedies } = await replay({
    ...{ history: WORKFLOWS, cpus: 512, schedules: ["easy"], model: "last", seeds: 3 },
    ...{ remedies: ["requeue+double", "adaptive"], ...options },
  });
  const [baseline, adaptive] = remedies?.results ?? [];
  return { baseline, adaptive, pick: remedies?.pick?.remedy };
}

test("on real workflows that ask for too little, adaptive loses under half as much", async () => {
  const { baseline, adaptive, pick } = await compared({ scenario: { undersizedShare: 0.5 } });
  expect(adaptive.lostCpuHours).toBeLessThan(baseline.lostCpuHours / 2);
  expect(adaptive.heldGibHours).toBeLessThan(1.25 * baseline.heldGibHours);
  expect(pick).toBe("adaptive");
});

test("real outages end attempts, and next to no job is lost", async () => {
  const faultTrace = trace("node-faults/infinitehbd.json");
  const { adaptive } = await compared({
    ...{ history: [trace("swf/KTH-SP2-1996-2.1-cln.swf.gz")], cpus: 100 },
    ...{ faultTrace, seeds: 1 },
  });
  expect(adaptive.lostCpuHoursByCause.interruptions).toBeGreaterThan(0);
  expect(adaptive.completed / adaptive.savable).toBeGreaterThan(0.999);
});

test("Google's machine events are a fault trace", async () => {
  const faultTrace = trace("google-2011/first-day/machine_events");
  const { nodeCount, outages = [] } = (await scenarioOf({ faultTrace })).faultTrace ?? {};
  expect(nodeCount).toBe(12_583);
  expect(outages.length).toBeGreaterThan(8000);
});
