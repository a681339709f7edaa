import type { WatchFinding, WatchSummary } from "../commands/watch/index.ts";
import { counted, formatCount, type Paint, paint, plain } from "./terminal.ts";

const KIND_WIDTH = "repeated-failure".length;

function paintOf({ result }: WatchFinding): Paint {
  if (result === "failed") return "red";
  return result === "done" || result === "warned" ? "green" : "yellow";
}

/** One line of the log. */
export function findingLine(finding: WatchFinding): string {
  const time = `${new Date(finding.at * 1000).toISOString().slice(0, 19)}Z`;
  return `${time}  ${paint(paintOf(finding), finding.kind.padEnd(KIND_WIDTH))}  ${plain(finding.text)}`;
}

export function watchSummaryText(summary: WatchSummary): string {
  const { running, waiting, atRisk, ended, suspectNodes, isSwitchedOff } = summary;
  const endings = Object.entries(ended).map(
    ([outcome, { attempts }]) => `${formatCount(attempts)} ${outcome}`,
  );
  return [
    `${counted(running, "job")} running and ${formatCount(waiting)} waiting, ${formatCount(atRisk)} of them at risk.`,
    `Ended while watched, or in the hour before: ${endings.join(", ") || "none"}.`,
    `Suspect nodes: ${plain(suspectNodes.join(", ")) || "none"}.`,
    ...(isSwitchedOff ? ["The off switch is there, so nothing is done."] : []),
  ].join("\n");
}
