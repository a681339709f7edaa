// `forecast` against EASY and SC15's learned run times, on logs that its constants never saw.
import { loadHistory } from "../dist/commands/index.js";
import { HOUR } from "../dist/core/units.js";
import { SCHEDULES } from "../dist/schedule/schedules.js";
import { table } from "../dist/view/terminal.js";
import { median, sharedPath } from "./measure.ts";
import { perturbed, play } from "./schedule/play.ts";

/** Mean bounded slowdowns from Gaussier, Glesser, Reis and Trystram, SC15. */
const PUBLISHED = { "KTH-SP2": 51.4, "CTC-SP2": 20.5, "CEA-Curie": 27.9 };
const SEEDS = [1, 2, 3, 4, 5];
const WAITS = ["meanWaitSeconds", "weightedWaitSeconds", "longestWaitSeconds"] as const;

const lines: string[][] = [];
const gains: number[] = [];
for (const [log, published] of Object.entries(PUBLISHED)) {
  const { history } = await loadHistory([sharedPath(`schedules/${log}.swf.gz`)]);
  const [easy, forecast] = ["easy", "forecast"].map((name) => {
    const runs = SEEDS.map((seed) => play(perturbed(history, seed), SCHEDULES[name]));
    const slowdowns = runs.map(({ all }) => all.meanBoundedSlowdown);
    const waits = WAITS.map((measure) => median(runs.map(({ all }) => all[measure])));
    const widest = median(runs.map(({ bySize }) => bySize[bySize.length - 1].meanWaitSeconds));
    const range = `${Math.min(...slowdowns).toFixed(1)} to ${Math.max(...slowdowns).toFixed(1)}`;
    const hours = [...waits, widest].map((seconds) => (seconds / HOUR).toFixed(2));
    lines.push([log, name, median(slowdowns).toFixed(1), range, ...hours]);
    return median(slowdowns);
  });
  lines.push([log, "SC15", String(published), "", "", "", "", ""]);
  gains.push(easy / forecast);
}
console.log(
  `Medians of ${SEEDS.length} runs, in which each job arrives up to a minute late. Waits are hours.`,
);
console.log(
  table(
    [
      "Log",
      "Schedule",
      "Bounded slowdown",
      "Range",
      "Mean wait",
      "By size",
      "Longest",
      "Widest jobs",
    ],
    lines,
    2,
  ),
);
console.log(
  `On KTH and CTC, slowdown is ${Math.sqrt(gains[0] * gains[1]).toFixed(2)} times lower than EASY's.`,
);
