import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import type { NodeTimeline } from "../../commands/serve/index.ts";
import type { Outcome } from "../../core/outcome.ts";
import { formatDuration } from "../../core/units.ts";
import { inLocalZone } from "../numbers.ts";
import { Timeline } from "../page/timeline.tsx";
import { shortened } from "../shortened.ts";
import { counted, formatCount } from "../terminal.ts";
import { ControlsContext } from "./controls.tsx";

const SLOT_PIXELS = 18;

const nameOf = (outcome: Outcome): string => (outcome === "unfinished" ? "running" : outcome);

export function JobsOnNodes({ timeline }: { timeline: NodeTimeline }): VNode {
  const controls = useContext(ControlsContext);
  const { lanes, from, to, shownCount, ranCount } = timeline;
  const shift = inLocalZone(to) - to;
  const spans = lanes.flatMap(({ slotCount, stays }, lane) =>
    stays.map(({ job, outcome, slot, ...stay }) => ({
      job,
      from: stay.from + shift,
      to: stay.to + shift,
      lane: lane + 0.06 + (0.88 * slot) / slotCount,
      thickness: 0.88 / slotCount,
      color: outcome,
      name: `${shortened(job.name, 90)}: ${nameOf(outcome)}, ${formatDuration(stay.to - stay.from)}`,
    })),
  );
  const mostSlots = Math.max(...lanes.map((lane) => lane.slotCount));
  const outcomes = [...new Set(spans.map((span) => span.color))].sort();
  const part = shownCount < ranCount ? `The latest ${formatCount(shownCount)} of ` : "";
  return (
    <Timeline
      title={part + counted(ranCount, "attempt")}
      x={{ unit: "date", domain: [from + shift, to + shift] }}
      lanes={lanes.map((lane) => lane.node)}
      spans={spans}
      keys={outcomes.map((outcome) => ({ name: nameOf(outcome), color: outcome }))}
      heightPixels={Math.min(360, Math.max(72, lanes.length * mostSlots * SLOT_PIXELS))}
      onPick={controls && ((index) => controls.openJob(spans[index].job.number))}
    />
  );
}
