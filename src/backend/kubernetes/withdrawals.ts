import type { V1Job, V1ObjectMeta } from "@kubernetes/client-node";
import { type Api, CONFLICT, type Resource, statusOf } from "./api.ts";
import type { ClusterJob } from "./cluster-job.ts";
import { fateOfIndex } from "./job-status.ts";
import { QUEUE_LABEL } from "./labels.ts";
import type { PodAttempt } from "./pod-attempt.ts";

/** A queue's Job, which has one index, for as long as the queue lets it have no pod. */
function awaitsAdmission(object: V1Job | undefined): object is V1Job {
  const { active, terminating, uncountedTerminatedPods: uncounted } = object?.status ?? {};
  return (
    object?.spec?.suspend === true &&
    object.metadata?.labels?.[QUEUE_LABEL] !== undefined &&
    !(active || terminating || uncounted?.succeeded || uncounted?.failed) &&
    fateOfIndex(object, 0) === undefined
  );
}

/**
 * A pod cannot be changed, so one that waits with too little, or could land on an avoided node, is
 * deleted and its attempt goes into a new Job. That must never run a command twice. So a pod is
 * deleted only in the very version that we saw without a node, and the server gives no node to a
 * pod that is being deleted. One that gets its node first runs as it is.
 */
export class Withdrawals {
  readonly #api: Api;
  /** Each version of an object is tried once. If it has changed, the watch brings the next. */
  readonly #tried = new WeakSet<V1ObjectMeta>();

  constructor(api: Api) {
    this.#api = api;
  }

  /** Goes on with a Job's withdrawals, and gives the attempts that have now left it. */
  advance(job: ClusterJob, avoided: readonly string[]): PodAttempt[] {
    const mayLandBadly = avoided.some((node) => !job.record.avoided?.includes(node));
    const outdated = job.attempts.filter(
      (attempt): attempt is PodAttempt =>
        attempt?.isUnplaced === true &&
        (mayLandBadly || attempt.hasOutgrownItsPod || job.isWithdrawing(attempt)),
    );
    const left = outdated.filter((attempt) => this.#withdraw(job, attempt));
    job.release(left);
    return left;
  }

  /** Returns whether the attempt is sure never to run in this Job. */
  #withdraw(job: ClusterJob, attempt: PodAttempt): boolean {
    const pod = attempt.pod?.metadata;
    if (pod?.deletionTimestamp && job.isWithdrawing(attempt)) return true;
    if (awaitsAdmission(job.object)) {
      if (job.goneAtMs !== undefined) return job.isWithdrawing(attempt);
      this.#deleteUnchanged("jobs", job.object.metadata, () => job.noteWithdrawing(attempt));
    } else if (pod && !pod.deletionTimestamp) {
      this.#deleteUnchanged("pods", pod, () => job.noteWithdrawing(attempt));
    }
    return false;
  }

  #deleteUnchanged(resource: Resource, seen: V1ObjectMeta = {}, writeFirst: () => void): void {
    if (this.#tried.has(seen)) return;
    writeFirst();
    this.#tried.add(seen);
    const { name = "", uid, resourceVersion } = seen;
    const body = { preconditions: { uid, resourceVersion }, propagationPolicy: "Background" };
    const path = this.#api.pathOf(resource, name);
    this.#api.call({ method: "DELETE", path, body }).catch((error) => {
      if (statusOf(error) !== CONFLICT) this.#tried.delete(seen);
    });
  }
}
