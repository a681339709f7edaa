import type { Backend, BackendSettings, Launch } from "../../src/core/backend.ts";
import type { Ended } from "../../src/core/events.ts";

type Ending = Pick<Ended, "outcome" | "exitCode">;

/**
 * A backend of many nodes that starts no process, so that a real run gets through a large batch in
 * seconds. An attempt for which `endingOf` gives nothing runs until it is stopped.
 */
export function crowd(
  nodeCount: number,
  endingOf: (launch: Launch) => Ending | undefined,
  secondsOf: (launch: Launch) => number = () => 0,
) {
  return async ({ report }: BackendSettings): Promise<Backend> => {
    const end = (attempt: number, ending: Ending) =>
      report({ kind: "ended", attempt, at: Date.now() / 1000, ...ending });
    return {
      abilities: new Set(["place", "avoid"]),
      nodes: Array.from({ length: nodeCount }, (_, index) => ({
        ...{ name: `n${index + 1}`, cpus: 8 },
        ...{ memoryBytes: 2 ** 36, gpus: 0 },
      })),
      carryOut(orders) {
        for (const order of orders) {
          if (order.kind === "stop") end(order.attempt, { outcome: "stopped" });
          if (order.kind !== "start") continue;
          const { launch } = order;
          report({ kind: "started", attempt: launch.attempt, at: Date.now() / 1000 });
          const ending = endingOf(launch);
          if (ending) setTimeout(() => end(launch.attempt, ending), 1000 * secondsOf(launch));
        }
      },
      reconcile: async () => {},
      forget() {},
      close: async () => {},
    };
  };
}

export const sweep = (name: string, count: number): string =>
  `- { name: ${name}, run: "true", each: { n: "1..${count}" } }\n`;
