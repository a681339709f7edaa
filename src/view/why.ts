import type { AttemptAccount, JobAccount } from "../commands/status/index.ts";
import { formatDuration, formatSize } from "../core/units.ts";
import { typedPath } from "./next-command.ts";
import { formatSecond, inLocalZone } from "./numbers.ts";
import { counted, paint, plain } from "./terminal.ts";

function storyOf(attempt: AttemptAccount): { at: number; text: string }[] {
  const { number, cpus, memoryBytes, limitSeconds, node, backendId, start, end, peakMemoryBytes } =
    attempt;
  const size = [
    cpus === 1 ? "1 CPU" : `${cpus} CPUs`,
    memoryBytes && formatSize(memoryBytes),
    limitSeconds && `up to ${formatDuration(limitSeconds)}`,
  ];
  const where = `${backendId ? ` as ${backendId}` : ""}${node ? ` on ${node}` : ""}`;
  const verb = start === undefined ? "released" : "started";
  const began = `attempt ${number} ${verb}${where} with ${size.filter(Boolean).join(", ")}: ${attempt.reason}`;
  const story = [{ at: attempt.releasedAt, text: began }];
  if (end === undefined) return story;
  const after = start === undefined ? "" : ` after ${formatDuration(end - start)}`;
  const peak = peakMemoryBytes ? `, with a peak of ${formatSize(peakMemoryBytes)}` : "";
  return [...story, { at: end, text: `attempt ${number} ${attempt.ending}${after}${peak}` }];
}

export function whyText(account: JobAccount): string {
  const { job, state, reason, attempts, actions, otherMatches } = account;
  // An action follows the ending that caused it and precedes the start that it causes.
  const [starts, ends] = [0, 1].map((index) =>
    attempts.flatMap((attempt) => storyOf(attempt)[index] ?? []),
  );
  const story = [...ends, ...actions, ...starts].sort((one, other) => one.at - other.at);
  const lastLog = attempts.at(-1)?.logPath;
  const parts = [
    paint("bold", plain(`${job}: ${state}${reason ? `; ${reason}` : ""}`)),
    story
      .map(({ at, text }) => `${paint("dim", formatSecond(inLocalZone(at)))}  ${plain(text)}`)
      .join("\n"),
    lastLog && `Latest log: ${plain(typedPath(lastLog))}`,
    otherMatches > 0 && `That name also stands for ${counted(otherMatches, "other job")}.`,
  ];
  return parts.filter(Boolean).join("\n\n");
}
