import type { RunHooks } from "../commands/run/index.ts";
import type { Progress } from "./progress.ts";

/** One key press can arrive twice, from the terminal and from a parent such as npm. */
const SECOND_PRESS_MS = 5000;

/**
 * Ctrl-C stops the jobs. On a cluster, other signals only end the controller, because login nodes
 * kill long processes and that must cancel nothing.
 */
export function hooksForSignals(
  isLocal: boolean,
  progress: Progress,
): Pick<RunHooks, "interrupt" | "leave"> {
  const interrupt = new AbortController();
  const leave = new AbortController();
  let interruptedAt = Infinity;
  const onInterrupt = (): void => {
    if (!interrupt.signal.aborted) {
      interruptedAt = performance.now();
      progress.say("Stopping the jobs that are running.");
      interrupt.abort();
    } else if (performance.now() - interruptedAt > SECOND_PRESS_MS) {
      leave.abort();
    }
  };
  process.on("SIGINT", onInterrupt);
  for (const signal of ["SIGTERM", "SIGHUP"])
    process.on(signal, isLocal ? onInterrupt : (): void => leave.abort());
  return { interrupt: interrupt.signal, leave: leave.signal };
}
