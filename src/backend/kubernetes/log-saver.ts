import type { V1Pod } from "@kubernetes/client-node";
import { backOffMs, statusOf } from "./api.ts";
import type { PodLog } from "./pod-log.ts";

/** A shorter job costs the cluster one read, at its end. */
const FOLLOW_AFTER_MS = 3000;
/** Each is a connection through the API server. Other pods are read when they end or are deleted. */
const MOST_FOLLOWED = 250;
const LAST_WORDS_MS = 3000;
const MOST_TRIES = 4;

/** What the savers of one batch share. */
export interface LogDesk {
  followedCount: number;
  wake(): void;
  /** For a log that cannot be written here. */
  fail(error: Error): void;
}

/** Decides when to copy one pod's log, so that it is safe before the pod goes. */
export class LogSaver {
  readonly #log: PodLog;
  readonly #desk: LogDesk;
  #state: "idle" | "opening" | "following" | "reading" | "saved" = "idle";
  #runningSinceMs: number | undefined;
  #endedAtMs: number | undefined;
  #nextTryMs = 0;
  #followCount = 0;
  #readFailures = 0;

  constructor(log: PodLog, desk: LogDesk) {
    this.#log = log;
    this.#desk = desk;
  }

  /** For a pod that runs. Returns false while deleting it would lose output. */
  follow(pod: V1Pod, isGoing: boolean): boolean {
    const nowMs = performance.now();
    this.#runningSinceMs ??= nowMs;
    const hasRoom = this.#desk.followedCount < MOST_FOLLOWED;
    const isDue = isGoing || (hasRoom && nowMs - this.#runningSinceMs >= FOLLOW_AFTER_MS);
    if (this.#state === "idle" && isDue && nowMs >= this.#nextTryMs) {
      this.#state = "opening";
      this.#desk.followedCount++;
      const opened = (): void => this.#become("following");
      void this.#copy(pod, true, opened).then(() => {
        this.#desk.followedCount--;
        this.#nextTryMs = performance.now() + backOffMs(++this.#followCount);
        this.#become("idle");
      });
    }
    return this.#state !== "opening";
  }

  /** For a pod that has ended. Returns whether all that can be saved is. */
  finish(pod: V1Pod, isGone: boolean): boolean {
    const nowMs = performance.now();
    if (this.#endedAtMs === undefined) [this.#endedAtMs, this.#nextTryMs] = [nowMs, 0];
    if (this.#state === "following" && nowMs - this.#endedAtMs > LAST_WORDS_MS)
      this.#log.breakOff();
    if (this.#state === "idle" && isGone) this.#state = "saved";
    if (this.#state === "idle" && (this.#readFailures === 0 || nowMs >= this.#nextTryMs)) {
      this.#state = "reading";
      void this.#copy(pod, false).then((status) => {
        // The pod is gone, or its container never ran. Without an answer, we wait for the cluster.
        const isOver = status === undefined || status === 400 || status === 404;
        const isHopeless = ++this.#readFailures >= MOST_TRIES && status !== 0;
        this.#nextTryMs = performance.now() + backOffMs(this.#readFailures);
        this.#become(isOver || isHopeless ? "saved" : "idle");
      });
    }
    return this.#state === "saved";
  }

  breakOff(): void {
    this.#log.breakOff();
  }

  /** Resolves with the status of a failure, which is 0 if no answer came. */
  async #copy(pod: V1Pod, follows: boolean, onOpen?: () => void): Promise<number | undefined> {
    try {
      await this.#log.copy(pod, follows, onOpen);
      return undefined;
    } catch (error) {
      const { code = "" } = error as NodeJS.ErrnoException;
      if (/^(ENOSPC|EDQUOT|EROFS|EACCES|ENOENT)$/.test(code)) this.#desk.fail(error as Error);
      return statusOf(error);
    }
  }

  #become(state: "idle" | "following" | "saved"): void {
    this.#state = state;
    this.#desk.wake();
  }
}
