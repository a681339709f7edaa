import { formatSize } from "../../core/units.ts";
import type { WatchFinding } from "./result.ts";
import type { Sighting } from "./sightings.ts";
import type { Wish } from "./wishes.ts";

export const jobWords = ({ id, request }: Sighting): string =>
  `${id} ("${request.name}" of ${request.user})`;

/** What came of a wish in one round. */
export interface Upshot {
  readonly result: NonNullable<WatchFinding["result"]>;
  /** Why it was withheld, Slurm's complaint, or what happens next. */
  readonly detail?: string;
  /** Whether the wish is to be looked at again next round. */
  readonly stays?: boolean;
  readonly memoryBytes?: number;
}

function upshotWords({ action }: Wish, { result, detail, memoryBytes }: Upshot): string {
  const size = memoryBytes === undefined ? "" : ` with ${formatSize(memoryBytes)}`;
  const done = { requeue: "Requeued", drain: "Drained", stop: "Stopped" }[action];
  switch (result) {
    case "would":
      return action === "stop" ? "Would warn it, and then stop it." : `Would ${action} it${size}.`;
    case "done":
      return `${done} it${size}.`;
    case "warned":
      return `Warned it: ${detail}.`;
    case "withheld":
      return `Not ${done.toLowerCase()}: ${detail}.`;
    case "failed":
      return `Could not ${action} it: ${detail}.`;
  }
}

export function findingOf(wish: Wish, upshot: Upshot, at: number): WatchFinding {
  const shared = { at, action: wish.action, result: upshot.result };
  const then = upshotWords(wish, upshot);
  if (wish.action === "drain") {
    return {
      ...shared,
      kind: "suspect-node",
      node: wish.node,
      text: `Node ${wish.node}: ${wish.why}. ${then}`,
    };
  }
  const { seen } = wish.attempt;
  const about = { ...shared, job: seen.id, user: seen.request.user };
  if (wish.action === "stop")
    return { ...about, kind: "doomed", text: `Job ${jobWords(seen)}: ${wish.why}. ${then}` };
  const had = formatSize(seen.request.memoryBytes);
  return {
    ...about,
    kind: "out-of-memory",
    text: `Job ${jobWords(seen)} ran out of memory at ${had}. ${then}`,
  };
}
