import type { Steered } from "../commands/steer/index.ts";
import { nextCommand, typedPath } from "./next-command.ts";
import { counted } from "./terminal.ts";

export function steeredText({ action, jobCount, isRunning, source, state }: Steered): string {
  const jobs = counted(jobCount, "job");
  switch (action) {
    case "add":
      return jobCount > 0 ? `Added ${jobs}.` : "The batch already has those jobs.";
    case "cancel":
      return jobCount > 0 ? `Cancelled ${jobs}.` : "There was nothing left to cancel.";
    case "pause":
      return `Paused: what runs goes on, and nothing new starts. To resume: ${nextCommand(state, "pause", "--resume")}`;
    case "unpause":
      return "Resumed.";
    case "retry":
      if (jobCount === 0) return "There was nothing to retry.";
      if (isRunning) return `Retrying ${jobs}.`;
      return `Marked ${jobs} to run again. To run them: ${nextCommand(state, "run", typedPath(source))}`;
  }
}
