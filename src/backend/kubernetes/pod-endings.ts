import type { V1ContainerStateTerminated, V1Pod } from "@kubernetes/client-node";
import { Sign } from "../../core/attempts.ts";
import type { Ended } from "../../core/events.ts";
import type { Outcome } from "../../core/outcome.ts";
import { launcherNotes } from "./launcher-notes.ts";
import { secondsOf } from "./quantities.ts";

/** `at` is NaN where the pod does not say. */
export type PodEnding = Pick<Ended, "outcome" | "at" | "exitCode" | "signs" | "detail">;
type Cause = Pick<Ended, "outcome" | "signs" | "detail">;
export type Interference = Cause & { at: number };

const DISRUPTIONS: Readonly<Record<string, Outcome>> = {
  DeletionByTaintManager: "node-failure",
  DeletionByPodGC: "node-failure",
};
const OWN_STORAGE = /ephemeral (local )?storage (usage exceeds|limit)|Usage of EmptyDir/;
const OWN_MEMORY = /low on resource: memory.*larger consumption of memory/s;

/** The containers that have ended, the one that best explains the pod's end first. */
function endedContainers(pod: V1Pod): V1ContainerStateTerminated[] {
  const statuses = [
    ...(pod.status?.containerStatuses ?? []),
    // A sidecar is an init container that is killed once the work is done.
    ...(pod.status?.initContainerStatuses ?? []).filter(
      ({ name }) => !pod.spec?.initContainers?.find((one) => one.name === name)?.restartPolicy,
    ),
  ];
  const weight = ({ reason, exitCode }: V1ContainerStateTerminated): number =>
    reason === "OOMKilled" ? 2 : Number(exitCode !== 0);
  return statuses
    .flatMap((status) => status.state?.terminated ?? [])
    .sort((one, other) => weight(other) - weight(one));
}

/** What a container's own ending says. */
export function containerCause({ reason, exitCode, message }: V1ContainerStateTerminated): Cause {
  const notes = launcherNotes(message);
  if (reason === "OOMKilled" || notes.hadMemoryKill) {
    return { outcome: "out-of-memory", signs: exitCode === 0 ? Sign.hiddenFailure : undefined };
  }
  if (notes.timedOut) return { outcome: "timeout" };
  if (reason === "Unknown" || reason === "ContainerStatusUnknown") {
    return { outcome: "node-failure", detail: "its node lost track of the container" };
  }
  if (reason === "StartError" || reason === "ContainerCannotRun") {
    if (/OOM-killed/.test(message ?? "")) return { outcome: "out-of-memory", detail: message };
    const isOwnFault = /exec: "|exec format|chdir to cwd/.test(message ?? "");
    return { outcome: "failed", signs: isOwnFault ? Sign.cannotStart : undefined, detail: message };
  }
  return { outcome: exitCode === 0 ? "completed" : "failed" };
}

/** What the cluster, or a person, did to the pod, and when. */
export function interferenceWith(pod: V1Pod): Interference | undefined {
  const { reason = "", message = reason, conditions, phase } = pod.status ?? {};
  const disruption = conditions?.find(
    ({ type, status }) => type === "DisruptionTarget" && status === "True",
  );
  const at = secondsOf(disruption?.lastTransitionTime);
  if (reason === "DeadlineExceeded") return { outcome: "timeout", at, detail: message };
  if (reason === "Evicted" && OWN_STORAGE.test(message)) {
    return { outcome: "failed", at, detail: message };
  }
  if (reason === "Evicted" && OWN_MEMORY.test(message)) {
    return { outcome: "out-of-memory", at, detail: message };
  }
  if (/^(NodeLost|NodeShutdown|Shutdown|Terminated|UnexpectedAdmissionError)$/.test(reason)) {
    return { outcome: "node-failure", at, detail: message };
  }
  if (disruption) {
    const outcome = DISRUPTIONS[disruption.reason ?? ""] ?? "preempted";
    return { outcome, at, detail: disruption.message ?? disruption.reason };
  }
  // Any other reason is a node's: it was short of something, or turned the pod away.
  if (reason !== "" && phase === "Failed") return { outcome: "preempted", at, detail: message };

  const { deletionTimestamp, deletionGracePeriodSeconds = 0 } = pod.metadata ?? {};
  if (!deletionTimestamp) return undefined;
  const askedAt = secondsOf(deletionTimestamp) - deletionGracePeriodSeconds;
  return { outcome: "cancelled", at: askedAt, detail: "someone deleted its pod" };
}

/**
 * How a pod ended, or nothing while it may still run. `witnessed` is a deletion that was seen while
 * it ran, since the node deletes it again at its end, and so overwrites the time.
 */
export function podEnding(pod: V1Pod, witnessed?: Interference): PodEnding | undefined {
  const phase = pod.status?.phase;
  if (phase !== "Succeeded" && phase !== "Failed") return undefined;
  const containers = endedContainers(pod);
  const times = containers.map(({ finishedAt }) => secondsOf(finishedAt)).filter((at) => at > 0);
  const finishedAt = times.length > 0 ? Math.max(...times) : NaN;
  const own: Cause = containers[0]
    ? containerCause(containers[0])
    : { outcome: phase === "Succeeded" ? "completed" : "failed" };
  const exitCode = containers[0]?.exitCode;

  const shown = interferenceWith(pod);
  const interference = shown?.outcome === "cancelled" ? (witnessed ?? shown) : (shown ?? witnessed);
  const leadSeconds = Number(interference?.at) - finishedAt;
  // Times are whole seconds. Within the same one, a success is not taken on trust.
  const seemsEarlier =
    leadSeconds > 0 || (leadSeconds === 0 && !witnessed && Number(exitCode) < 128);
  const wasEarlier = !(launcherNotes(containers[0]?.message).wasInterrupted ?? !seemsEarlier);
  // A node that comes back finds its pods deleted and their containers gone.
  const isBetterTold =
    own.outcome === "node-failure" && shown?.outcome === "cancelled" && !witnessed;
  if (!interference || wasEarlier || isBetterTold || own.outcome === "out-of-memory") {
    const isInitOnly = own.outcome === "completed" && phase === "Failed";
    return { ...own, outcome: isInitOnly ? "failed" : own.outcome, at: finishedAt, exitCode };
  }
  return { ...interference, at: finishedAt || interference.at, exitCode };
}

/** When its first container started, or NaN. */
export function podStartedAt(pod: V1Pod): number {
  const times = (pod.status?.containerStatuses ?? [])
    .map(({ state }) => secondsOf((state?.running ?? state?.terminated)?.startedAt))
    .filter((at) => at > 0);
  return times.length > 0 ? Math.min(...times) : NaN;
}
