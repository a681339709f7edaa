import type { V1Pod } from "@kubernetes/client-node";
import { Sign } from "../../core/attempts.ts";
import type { HistoryRow } from "../../core/history-rows.ts";
import { INDEX_ANNOTATION, NAME_ANNOTATION, QUEUE_LABEL } from "./labels.ts";
import {
  containerCause,
  interferenceWith,
  type PodEnding,
  podEnding,
  podStartedAt,
} from "./pod-endings.ts";
import { parseQuantity, secondsOf } from "./quantities.ts";

/**
 * A pod's attempts, oldest first: one for each container's last restart in place, then the pod's
 * own. The pods of one index of an Indexed Job, or of a Job without indexes, share their `job`.
 */
export function podAttempts(pod: V1Pod): HistoryRow[] {
  const request = requestOf(pod);
  const statuses = pod.status?.containerStatuses ?? [];
  const restarts = statuses.flatMap(({ lastState }): HistoryRow[] => {
    const before = lastState?.terminated;
    // The node makes this one up for a container that it killed and then removed.
    if (!before || before.reason === "ContainerStatusUnknown") return [];
    const [start, end] = [secondsOf(before.startedAt), secondsOf(before.finishedAt)];
    return [{ ...request, ...seen(containerCause(before)), start, end, exitCode: before.exitCode }];
  });

  const start = podStartedAt(pod);
  const interference = interferenceWith(pod);
  // On a lost node, a pod stays as it last was.
  const ending: PodEnding | undefined =
    podEnding(pod) ?? (interference?.outcome === "node-failure" ? interference : undefined);
  if (!ending) return [...restarts, { ...request, start, outcome: "unfinished" }];
  const { at: end, exitCode } = ending;
  return [...restarts, { ...request, ...seen(ending), start, end, exitCode }];
}

/** A history keeps the success that the cluster reported, and marks what it hid. */
function seen({ outcome, signs }: ReturnType<typeof containerCause>): Partial<HistoryRow> {
  return signs === Sign.hiddenFailure ? { outcome: "completed", hiddenFailure: 1 } : { outcome };
}

function requestOf(pod: V1Pod): HistoryRow {
  const { namespace = "", name = "", labels, annotations, ownerReferences } = pod.metadata ?? {};
  const owner = ownerReferences?.[0];
  const index = annotations?.[INDEX_ANNOTATION] ?? labels?.[INDEX_ANNOTATION];
  const own = index === undefined ? owner?.name : `${owner?.name}[${index}]`;
  const containers = pod.spec?.containers ?? [];
  const sum = (resource: string, first: "requests" | "limits"): number => {
    const amounts = containers
      .map(({ resources: { requests, limits } = {} }) => {
        const [asked, most] = [requests?.[resource], limits?.[resource]];
        return parseQuantity(first === "requests" ? (asked ?? most) : (most ?? asked));
      })
      .filter((amount) => amount >= 0);
    return amounts.length > 0 ? amounts.reduce((total, amount) => total + amount) : NaN;
  };
  const family = owner?.name ?? pod.metadata?.generateName ?? name;
  return {
    job: `${namespace}/${owner?.kind === "Job" ? own : name}`,
    user: namespace,
    // A CronJob or a generated name ends in a part that differs each time.
    name:
      annotations?.[NAME_ANNOTATION] ??
      labels?.["app.kubernetes.io/name"] ??
      family.replace(/-(\d*|[bcdfghjklmnpqrstvwxz2456789]{5,10})$/, ""),
    queue: labels?.[QUEUE_LABEL],
    priority: pod.spec?.priority,
    submit: secondsOf(pod.metadata?.creationTimestamp),
    cpus: sum("cpu", "requests"),
    memoryBytes: sum("memory", "limits"),
    gpus: sum("nvidia.com/gpu", "limits"),
    diskBytes: sum("ephemeral-storage", "limits"),
    limitSeconds: pod.spec?.activeDeadlineSeconds,
    nodes: pod.spec?.nodeName,
  };
}
