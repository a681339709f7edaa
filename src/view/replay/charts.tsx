import type { VNode } from "preact";
import type { PolicyResult, ReplayResult } from "../../commands/replay/index.ts";
import { formatDuration } from "../../core/units.ts";
import {
  type Axis,
  BarChart,
  ColumnChart,
  Columns,
  LineChart,
  seriesColor,
  Tabs,
} from "../page/index.ts";
import { policyName } from "./words.ts";

type Measure = keyof PolicyResult["trials"][number]["measures"];

export function MeasureBars({ result }: { result: ReplayResult }): VNode {
  const bars = (measure: Measure): Parameters<typeof BarChart>[0]["bars"] =>
    result.policies.map((policy, index) => {
      const values = policy.trials.map(({ measures }) => measures[measure] ?? NaN);
      const [least, most] = [Math.min(...values), Math.max(...values)];
      return {
        name: policyName(result, policy),
        value: policy[measure] ?? NaN,
        color: seriesColor(index),
        range: least < most ? [least, most] : undefined,
      };
    });
  return (
    <Columns>
      <BarChart title="Mean bounded slowdown" bars={bars("meanBoundedSlowdown")} />
      <BarChart title="Mean wait" bars={bars("meanWaitSeconds")} format={formatDuration} />
      <BarChart
        title="Mean wait, weighted by CPUs"
        bars={bars("weightedWaitSeconds")}
        format={formatDuration}
      />
      <BarChart title="Longest wait" bars={bars("longestWaitSeconds")} format={formatDuration} />
    </Columns>
  );
}

export function WaitCurves({ result }: { result: ReplayResult }): VNode {
  return (
    <LineChart
      title="Jobs that had started after a given wait"
      note="Higher is better. Where a line reaches the top, its last job has started."
      x={{ unit: "duration", isLog: true, label: "wait" }}
      y={{ unit: "percent", domain: [0, 1] }}
      lines={result.policies.map((policy) => ({
        name: policyName(result, policy),
        points: policy.waitShares.map(({ underSeconds, share }) => [underSeconds, share]),
      }))}
    />
  );
}

/** The cluster and its queue over time, on the same scales for every policy. */
export function Timelines({ result }: { result: ReplayResult }): VNode {
  const { policies, hasDates, cluster } = result;
  const longestQueue = Math.max(1, ...policies.flatMap((one) => one.timeline?.waitingJobs ?? []));
  const tabs = policies.flatMap((policy, index) => {
    if (policy.timeline === undefined) return [];
    const { from, to, busyCpus, waitingJobs } = policy.timeline;
    const step = (to - from) / busyCpus.length;
    const edges = Array.from(
      { length: busyCpus.length + 1 },
      (_, edge) => (hasDates ? from : 0) + edge * step,
    );
    const x: Axis = { unit: hasDates ? "date" : "duration" };
    const chart = (title: string, values: number[], most: number): VNode => (
      <ColumnChart
        {...{ title, x, edges }}
        y={{ domain: [0, most] }}
        heightPixels={150}
        layers={[{ name: title, values, color: seriesColor(index) }]}
      />
    );
    const content = [
      chart("CPUs in use", busyCpus, cluster.cpus),
      chart("Jobs waiting", waitingJobs, longestQueue),
    ];
    return [{ name: policyName(result, policy), content }];
  });
  return <Tabs group="timeline" tabs={tabs} />;
}
