/** What launcher.sh left in a container's termination message. */
export interface LauncherNotes {
  readonly peakMemoryBytes: number | undefined;
  readonly cpuSeconds: number | undefined;
  readonly hadMemoryKill: boolean;
  readonly timedOut: boolean;
  readonly wasWarned: boolean;
  /** Whether the node told it to stop before its command ended. Unknown without a last note. */
  readonly wasInterrupted: boolean | undefined;
}

export function launcherNotes(message: string = ""): LauncherNotes {
  const most = new Map<string, number>();
  for (const [, name, amount = 0] of message.matchAll(/forestall (\w+)(?: (\d+))?$/gm)) {
    most.set(name, Math.max(most.get(name) ?? 0, Number(amount)));
  }
  return {
    peakMemoryBytes: most.get("peak") || undefined,
    cpuSeconds: (most.get("cpu") ?? 0) / 1e6 || undefined,
    hadMemoryKill: most.has("oom"),
    timedOut: most.has("timeout"),
    wasWarned: most.has("warned"),
    wasInterrupted: most.has("interrupted") || (most.has("cpu") ? false : undefined),
  };
}
