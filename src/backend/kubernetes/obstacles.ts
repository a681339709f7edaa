import type { CoreV1Event, V1Node, V1Pod } from "@kubernetes/client-node";
import { parseQuantity } from "./quantities.ts";

/** What keeps a pod from starting, in the cluster's words. */
export interface Obstacle {
  readonly words: string;
  /** How many times the user's patience it may last: 0 if it is final, Infinity if it will pass. */
  readonly patience: number;
  /** Whether another node might start it. */
  readonly isOfNode?: boolean;
}

/** An image's registry, or a node's network, may be away for some minutes. */
const LONG = 10;
const NO_SUCH_IMAGE = /not found|manifest unknown|does not exist|denied|unauthorized|no match for/i;
const PASSING =
  /node\.(cloudprovider\.)?kubernetes\.io\/|taint\(s\)|unschedulable|unbound|no nodes/;

/** Why the cluster makes no pod for a Job, from its FailedCreate event. */
export function creationObstacle(message: string): Obstacle {
  const words = message.replace(/^.*?Error creating: (pods "[^"]*" is )?/, "");
  const quota = /exceeded quota: .*requested: (\S+), used: \S+, limited: (\S+)/.exec(words);
  if (quota) {
    const [asked, limits] = [quota[1], quota[2]].map((list) => list.split(",").map(amountIn));
    // A limit of 0 is how an operator closes a namespace for a while.
    const isBeyond = asked.some((amount, at) => limits[at] > 0 && amount > limits[at]);
    return { words, patience: isBeyond ? 0 : Infinity };
  }
  if (/must specify|usage per|ratio per|violates PodSecurity|is invalid/.test(words)) {
    return { words, patience: 0 };
  }
  return { words, patience: /forbidden|denied/.test(words) && !/quota/.test(words) ? 1 : Infinity };
}

const amountIn = (pair: string): number => parseQuantity(pair.split("=")[1]);

/** Whether an autoscaler says that it is adding nodes, or would if it could just now. */
export function promisesNodes({ reason, message = "" }: CoreV1Event): boolean {
  if (reason === "NotTriggerScaleUp") return /max .*reached|backoff/.test(message);
  return reason === "TriggeredScaleUp" || reason === "Nominated";
}

export interface Surroundings {
  /** The last warning about the pod. */
  readonly warning: CoreV1Event | undefined;
  /** Empty if we may not see them. */
  readonly nodes: readonly V1Node[];
  readonly expectsNodes: boolean;
}

export function podObstacle(pod: V1Pod, surroundings: Surroundings): Obstacle | undefined {
  if (!pod.spec?.nodeName) return placingObstacle(pod, surroundings);
  const { initContainerStatuses = [], containerStatuses = [] } = pod.status ?? {};
  const { warning } = surroundings;
  for (const { state } of [...initContainerStatuses, ...containerStatuses]) {
    const { reason = "", message = reason } = state?.waiting ?? {};
    if (/^(ErrImageNeverPull|InvalidImageName)$/.test(reason))
      return { words: message, patience: 0 };
    if (/^(ErrImagePull|ImagePullBackOff)$/.test(reason)) {
      return { words: message, patience: NO_SUCH_IMAGE.test(message) ? 1 : LONG };
    }
    if (reason === "CreateContainerConfigError") return { words: message, patience: 1 };
    if (reason === "CrashLoopBackOff") return { words: message, patience: LONG };
    if (reason.endsWith("Error")) return { words: message, patience: LONG, isOfNode: true };
  }
  const words = warning?.message ?? "";
  if (warning?.reason === "FailedMount" && /not found|type check failed/.test(words)) {
    return { words, patience: 1 };
  }
  // Once it has a sandbox, such a warning is of the past.
  const hasSandbox = pod.status?.conditions?.some(
    ({ type, status }) => type === "PodReadyToStartContainers" && status === "True",
  );
  const isStuck = /^Failed(Mount|AttachVolume|CreatePodSandBox)$/.test(warning?.reason ?? "");
  return isStuck && !hasSandbox ? { words, patience: LONG, isOfNode: true } : undefined;
}

function placingObstacle(pod: V1Pod, { nodes, expectsNodes }: Surroundings): Obstacle | undefined {
  const words = pod.status?.conditions?.find(({ type }) => type === "PodScheduled")?.message;
  if (!words) return undefined;
  if (/persistentvolumeclaim "[^"]*" not found/.test(words)) return { words, patience: 1 };
  if (expectsNodes) return { words: `waiting for new nodes: ${words}`, patience: Infinity };

  const requests = Object.entries(pod.spec?.containers[0].resources?.requests ?? {});
  const isLargeEnough = ({ status }: V1Node): boolean =>
    requests.every(
      ([name, asked]) => parseQuantity(status?.allocatable?.[name]) >= parseQuantity(asked),
    );
  // Where even evicting every pod would not help, no node will do as the cluster stands.
  const isHopeless =
    /^0\/(\d+) nodes.* \1 Preemption is not helpful/s.test(words) && !PASSING.test(words);
  const fitsNone = isHopeless || (nodes.length > 0 && !nodes.some(isLargeEnough));
  const [first] = words.split(/\.? (?:no new claims|preemption:)/);
  return fitsNone
    ? { words: `no node can take it: ${first}`, patience: 1 }
    : { words: first, patience: Infinity };
}
