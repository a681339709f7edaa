import type { V1Pod } from "@kubernetes/client-node";
import { expect, test } from "vitest";
import { interferenceWith, podEnding } from "./pod-endings.ts";

const at = (second: number) => new Date(second * 1000);

/** A pod whose container ended at second 100. */
function ended(
  exitCode: number,
  more: { reason?: string; message?: string } = {},
  pod: V1Pod = {},
): V1Pod {
  const state = { terminated: { exitCode, finishedAt: at(100), ...more } };
  const container = { name: "job", image: "", imageID: "", ready: false, restartCount: 0, state };
  const phase = exitCode === 0 ? "Succeeded" : "Failed";
  return { ...pod, status: { phase, containerStatuses: [container], ...pod.status } };
}

const deletedAt = (second: number, grace: number): V1Pod => ({
  metadata: { deletionTimestamp: at(second + grace), deletionGracePeriodSeconds: grace },
});
const disrupted = (reason: string): V1Pod => ({
  status: {
    conditions: [{ type: "DisruptionTarget", status: "True", reason, lastTransitionTime: at(90) }],
  },
});
const evicted = (message: string): V1Pod => ({ status: { reason: "Evicted", message } });

test.each<[string, V1Pod, string]>([
  ["a child's memory kill", ended(0, { reason: "OOMKilled" }), "out-of-memory"],
  ["an exit that looks like a kill", ended(137), "failed"],
  ["the launcher's time limit", ended(143, { message: "forestall timeout" }), "timeout"],
  ["a pod's deadline", ended(137, {}, { status: { reason: "DeadlineExceeded" } }), "timeout"],
  ["preemption", ended(143, {}, disrupted("PreemptionByScheduler")), "preempted"],
  ["a lost node", ended(137, {}, disrupted("DeletionByTaintManager")), "node-failure"],
  [
    "a node short of disk",
    ended(137, {}, evicted("low on resource: ephemeral-storage")),
    "preempted",
  ],
  ["its own disk limit", ended(137, {}, evicted("Usage of EmptyDir volume")), "failed"],
  ["a deletion after its end", ended(0, {}, deletedAt(101, 0)), "completed"],
  [
    "a deletion that it answers with 0",
    ended(0, { message: "forestall interrupted\nforestall cpu 1" }, deletedAt(101, 0)),
    "cancelled",
  ],
  [
    "a job that ran to its end on a node that was cut off",
    ended(0, { message: "forestall cpu 1" }, disrupted("DeletionByTaintManager")),
    "completed",
  ],
])("%s", (_, pod, outcome) => {
  expect(podEnding(pod)?.outcome).toBe(outcome);
});

test("a deletion that was seen in time outweighs what the node writes over it", () => {
  const witnessed = interferenceWith(deletedAt(100, 30));
  for (const pod of [
    ended(0, {}, deletedAt(101, 0)),
    ended(137, { reason: "ContainerStatusUnknown" }, deletedAt(101, 0)),
  ]) {
    expect(podEnding(pod, witnessed)?.outcome).toBe("cancelled");
  }
});
