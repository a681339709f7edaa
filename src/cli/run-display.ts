import type { Notice, RunHooks } from "../commands/run/index.ts";
import { progressText } from "../view/status.ts";
import type { Progress } from "./progress.ts";

/** So many lines of each kind may come at once. After that, one a second. */
const BURST_LINES = 100;

/** Shows a run as it goes: a live display in a terminal, and plain lines in a pipe. */
export function hooksForDisplay(progress: Progress): Pick<RunHooks, "onNotice" | "onProgress"> {
  const began = performance.now();
  const shown: Record<Notice["kind"], number> = { completed: 0, failed: 0, decided: 0, said: 0 };
  let hasThinned = false;
  return {
    onNotice({ kind, text }): void {
      if (kind === "completed" && progress.isTerminal) return;
      if (kind === "said" || shown[kind] < BURST_LINES + (performance.now() - began) / 1000) {
        shown[kind]++;
        progress.say(text());
      } else if (!hasThinned) {
        hasThinned = true;
        progress.say(
          "(Too much is happening to show it all. `forestall status --jobs` has every job.)",
        );
      }
    },
    onProgress(glance): void {
      progress.show(() => progressText(glance(), progress.isTerminal));
    },
  };
}
