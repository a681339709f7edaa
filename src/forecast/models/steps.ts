import { setTimeout as sleep } from "node:timers/promises";

/** Long work that yields wherever it may be paused. */
export type Steps<Result> = Generator<void, Result, void>;

export function allAtOnce<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const { done, value } = steps.next();
    if (done) return value;
  }
}

/** Lets the thread's other work in before each step. It does not keep the process alive. */
export async function inTurns<Result>(steps: Steps<Result>): Promise<Result> {
  for (;;) {
    await sleep(0, undefined, { ref: false });
    const { done, value } = steps.next();
    if (done) return value;
  }
}
