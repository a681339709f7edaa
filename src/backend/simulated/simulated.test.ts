import type { BackendSettings, Launch, Order } from "../../core/backend.ts";
import type { BackendEvent } from "../../core/events.ts";
import { OUTCOME_CODES } from "../../core/outcome.ts";
import { GIB } from "../../core/units.ts";
import { type Behaviour, backendSuite, type Subject } from "../backend.suite.ts";
import { abilitiesIn, SimulatedCluster } from "./cluster.ts";
import type { Scenario } from "./scenario.ts";

const nodes = ["a", "b"].map((name) => ({ name, cpus: 4, memoryBytes: GIB, gpus: 0 }));

/** A replay hands the cluster decisions, not launches, so this adapts it to the suite's orders. */
function subject(scenario: Scenario): Subject {
  const behaviours = new Map<number, Behaviour>();
  const runCounts = new Map<number, number>();
  const claimed = new Set<number>();
  const reports: BackendEvent[] = [];
  let listener: BackendSettings | undefined;

  const cluster = new SimulatedCluster({
    ...{ nodes, scenario, seed: 1, firstTime: 0, expectedAttempts: 0 },
    fates: {
      foresee(job, memoryBytes, limitSeconds) {
        const { seconds, exitCode, needsBytes } = behaviours.get(job) as Behaviour;
        runCounts.set(job, (runCounts.get(job) ?? 0) + 1);
        const isLate = limitSeconds > 0 && seconds > limitSeconds;
        const isHungry = memoryBytes > 0 && needsBytes > memoryBytes;
        const own = exitCode === 0 ? "completed" : "failed";
        const outcome = OUTCOME_CODES[isHungry ? "out-of-memory" : isLate ? "timeout" : own];
        const sizes = { peakMemoryBytes: needsBytes, inheritedSeconds: 0 };
        return { seconds: isLate ? limitSeconds : seconds, outcome, exitCode, ...sizes };
      },
      keep: () => 0,
    },
    report(event) {
      reports.push({ ...event });
      listener?.report(event);
    },
  });

  function start(launch: Launch): void {
    if (claimed.has(launch.attempt)) return;
    claimed.add(launch.attempt);
    const placement = launch.nodes.map(() => ({ node: 0, share: 1 }));
    cluster.start({ ...launch, job: launch.attempt, queue: "", shunnedNodes: [] }, placement);
  }

  function carryOut(order: Order): void {
    if (order.kind === "start") start(order.launch);
    else if (order.kind === "stop") cluster.stop(order.attempt);
    else if (order.kind === "suspend" || order.kind === "resume") {
      cluster.machines[order.kind](order.attempt);
    }
  }

  return {
    script: (launch, behaviour) => behaviours.set(launch.attempt, behaviour),
    runCount: (launch) => runCounts.get(launch.attempt) ?? 0,
    advance() {
      const until = cluster.now + 2;
      while (cluster.nextTime <= until) cluster.advanceTo(cluster.nextTime);
      cluster.advanceTo(until);
    },
    open(settings) {
      listener = settings;
      return {
        abilities: abilitiesIn(scenario),
        nodes,
        async reconcile(launches) {
          for (const event of reports) settings.report(event);
          launches.forEach(start);
        },
        carryOut: (orders) => orders.forEach(carryOut),
        forget() {},
        async close() {
          listener = undefined;
        },
      };
    },
  };
}

const reports = { lateSeconds: 3, twiceShare: 0.5 };
const MODES: Record<string, Scenario> = {
  "placed by the engine": {},
  "placing jobs itself": { clusterPlaces: true },
  "reporting late and twice": { clusterPlaces: true, reports },
};

for (const [mode, scenario] of Object.entries(MODES)) {
  backendSuite(`simulated, ${mode}`, () => subject(scenario), {
    runsCommands: false,
    suspends: !scenario.clusterPlaces,
  });
}
