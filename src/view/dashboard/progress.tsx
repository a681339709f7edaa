import type { VNode } from "preact";
import type { Overview } from "../../commands/serve/index.ts";
import { formatDuration } from "../../core/units.ts";
import { formatPercent } from "../numbers.ts";
import { Meter } from "../page/bar-chart.tsx";
import { type Stat, Stats } from "../page/layout.tsx";
import { counted, formatCount } from "../terminal.ts";
import { Link } from "./controls.tsx";
import { STATE_COLORS, STATES, State } from "./states.tsx";

function timeLeft({ counts, isRunning, isPaused, secondsLeft }: Overview): Omit<Stat, "name"> {
  if (counts.waiting + counts.running === 0) return { value: "none", detail: "nothing is to run" };
  if (!isRunning) return { value: "stopped", detail: "forestall run goes on from here" };
  if (isPaused) return { value: "paused", detail: "nothing new starts" };
  if (secondsLeft === undefined) return { value: "unknown" };
  return { value: formatDuration(Math.ceil(secondsLeft)), detail: "at the present pace" };
}

export function Progress({ overview }: { overview: Overview }): VNode {
  const { counts, total } = overview;
  const stats: Stat[] = [
    {
      name: "Completed",
      value: formatCount(counts.completed),
      detail: `${formatPercent(counts.completed / total)} of ${counted(total, "job")}`,
      color: "completed",
    },
    {
      name: "Running",
      value: formatCount(counts.running),
      detail: `${formatCount(counts.waiting)} waiting`,
    },
    {
      name: "Failed",
      value: formatCount(counts.failed),
      detail: `${formatCount(counts.held)} held, ${formatCount(counts.skipped)} skipped`,
      color: counts.failed > 0 ? "failed" : undefined,
    },
  ];
  if (!overview.isEndless) stats.push({ name: "Time left", ...timeLeft(overview) });
  const states = STATES.filter((state) => counts[state] > 0);
  return (
    <>
      <Stats stats={stats} />
      <div class="progress">
        <Meter
          parts={states.map((name) => ({ name, value: counts[name], color: STATE_COLORS[name] }))}
        />
        <div class="legend">
          {states.map((state) => (
            <Link key={state} act={(controls) => controls.showJobs({ state })}>
              <State state={state} /> {formatCount(counts[state])}
            </Link>
          ))}
        </div>
      </div>
    </>
  );
}
