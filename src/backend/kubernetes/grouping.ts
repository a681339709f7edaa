import type { Launch } from "../../core/backend.ts";
import { linesOfAttempt } from "./launcher.ts";

const MOST_INDEXES = 100;
/** Each pod of a Job carries the commands of them all. */
const MOST_CHARACTERS = 24_000;

/** Sorts attempts into Jobs, in the order of their first attempts. */
export function groupIntoJobs<Attempt extends { readonly launch: Launch }>(
  attempts: readonly Attempt[],
  shapeOf: (attempt: Attempt) => string,
): Attempt[][] {
  const groups: Attempt[][] = [];
  const open = new Map<string, { group: Attempt[]; shared: Set<string>; characters: number }>();
  for (const attempt of attempts) {
    const shape = shapeOf(attempt);
    const lines = linesOfAttempt(attempt.launch);
    const job = open.get(shape);
    const lengthOf = (some: string[]): number => some.join("").length;
    // A line that all have is sent once; one that any lacks is sent for each.
    const shared = new Set(lines.filter((line) => job?.shared.has(line)));
    const unshared = lengthOf([...(job?.shared ?? [])].filter((line) => !shared.has(line)));
    const added =
      lengthOf(lines.filter((line) => !shared.has(line))) +
      unshared * ((job?.group.length ?? 1) - 1);
    if (job && job.group.length < MOST_INDEXES && job.characters + added <= MOST_CHARACTERS) {
      job.group.push(attempt);
      job.shared = shared;
      job.characters += added;
    } else {
      groups.push([attempt]);
      open.set(shape, {
        group: groups[groups.length - 1],
        shared: new Set(lines),
        characters: lengthOf(lines),
      });
    }
  }
  return groups;
}
