import type { History } from "./history.ts";
import { type JobRequest, Trait } from "./jobs.ts";
import { TIER_CODES } from "./outcome.ts";

const named = (size: number): number => Math.max(size, 0) || 0;

/**
 * Writes over `request` with what a row's job was known to be at submission, so that one record
 * serves a whole history. Dependencies, caps and `retries` are left as they are.
 */
export function fillRequest(history: History, row: number, request: JobRequest): JobRequest {
  const { user, account, name, queue } = history;
  request.user = user.labels.label(user.codes[row]);
  request.account = account.labels.label(account.codes[row]);
  request.name = name.labels.label(name.codes[row]);
  request.queue = queue.labels.label(queue.codes[row]);
  request.tier = history.tier[row] >= 0 ? history.tier[row] | 0 : TIER_CODES.medium;
  request.priority = history.priority[row] || 0;
  request.cpus = named(history.cpus[row]) || 1;
  request.memoryBytes = named(history.memoryBytes[row]);
  request.gpus = named(history.gpus[row]);
  request.diskBytes = named(history.diskBytes[row]);
  request.nodeCount = named(history.nodeCount[row]);
  request.tasks = named(history.tasks[row]);
  request.limitSeconds = named(history.limitSeconds[row]);
  request.traits = history.idempotent[row] === 1 ? Trait.idempotent : 0;
  if (history.extras.length > 0) fillExtras(history, row, request);
  return request;
}

/** A column of text gives its code. */
function fillExtras(history: History, row: number, request: JobRequest): void {
  const extras = request.extras as number[];
  let count = 0;
  for (const { known, values } of history.extras) {
    if (known !== "at-submission") continue;
    extras[count++] = values instanceof Float64Array ? values[row] : values.codes[row];
  }
}
