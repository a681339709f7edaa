import type { VNode } from "preact";
import type { CurvePoint, TrainResult } from "../../commands/train/index.ts";
import { formatDuration } from "../../core/units.ts";
import { Callout, Columns, Facts, LineChart, renderPage, Section, Table } from "../page/index.ts";
import { formatCount } from "../terminal.ts";
import { caveatOf, effortOf, SCORE_HEADER, scoreRows, verdictOf } from "./text.ts";

const STEPS = { label: "Steps" };

const SERIES = [
  ["criticLoss", "Critic loss", "The error in the value of an action."],
  ["actorLoss", "Actor loss", "The cost that the policy expects."],
  ["entropy", "Entropy", "How unsure the policy is, in nats."],
  ["temperature", "Temperature", "The price of leaving the prior."],
] as const satisfies readonly (readonly [keyof CurvePoint, string, string])[];

function Slowdown({ curve, heldOut: [kept, ...rivals], keptAtSteps, steps }: TrainResult): VNode {
  const levels = rivals.map(({ schedule, meanBoundedSlowdown }) => ({
    name: schedule,
    style: "dashed" as const,
    points: [0, steps].map((at) => [at, meanBoundedSlowdown]),
  }));
  return (
    <LineChart
      title="Bounded slowdown of the held-out jobs"
      x={STEPS}
      y={{ label: "Slowdown" }}
      lines={[
        { name: "agent", points: curve.map((point) => [point.steps, point.slowdown]) },
        ...levels,
        { name: "kept", style: "dots", points: [[keptAtSteps, kept.meanBoundedSlowdown]] },
      ]}
    />
  );
}

export function trainPage(result: TrainResult): string {
  const { curve, beats } = result;
  const charts = SERIES.filter(([key]) => curve.some((point) => point[key] !== undefined)).map(
    ([key, title, note]) => (
      <LineChart
        {...{ title, note }}
        x={STEPS}
        y={{ isLog: key === "temperature" }}
        lines={[{ name: title, points: curve.map((point) => [point.steps, point[key] ?? NaN]) }]}
      />
    ),
  );
  return renderPage(
    { title: "Training", subtitle: effortOf(result) },
    <>
      <Callout color={beats.sjf && beats.forecast ? "completed" : "failed"}>
        {verdictOf(result)}
      </Callout>
      <Section title="Held-out jobs" lead={`${caveatOf(result)}.`}>
        <Table header={SCORE_HEADER} rows={scoreRows(result)} markedRow={0} />
        <Slowdown {...result} />
      </Section>
      <Section title="Learning" lead="Each point is the mean since the one before.">
        <Columns>{charts}</Columns>
      </Section>
      <Section title="Settings">
        <Facts
          facts={[
            ["Agent file", result.out],
            ["Preset", result.preset],
            ["Seed", result.seed],
            ["Held-out jobs", formatCount(result.heldOutJobs)],
            ["Kept from step", formatCount(result.keptAtSteps)],
            ["Processor time", formatDuration(result.cpuSeconds)],
          ]}
        />
      </Section>
    </>,
  );
}
