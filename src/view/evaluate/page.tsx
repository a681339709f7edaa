import type { VNode } from "preact";
import type { Evaluation, FailureScores, Savings } from "../../commands/evaluate/index.ts";
import {
  type Axis,
  Callout,
  Columns,
  LineChart,
  Matrix,
  renderPage,
  Section,
  Stats,
  Table,
} from "../page/index.ts";
import type { Line, Point } from "../page/line-chart.tsx";
import {
  featureWords,
  notesOf,
  percent,
  remediesLead,
  remediesTable,
  scoresTable,
  summary,
  sweepTable,
} from "./tables.ts";

type Shown = { evaluation: Evaluation };

const wholeRange = (label: string): Axis => ({ label, unit: "percent", domain: [0, 1] });
const DIAGONAL: Omit<Line, "name"> = {
  color: "muted",
  style: "dashed",
  points: [0, 1].map((end) => [end, end]),
};

function linesOf({ scores }: Evaluation, pointsOf: (failure: FailureScores) => Point[]): Line[] {
  return scores.map(({ name, failure }) => ({ name, points: pointsOf(failure) }));
}

function byPeriod({ periods }: Evaluation, shares: readonly (number | null)[]): Point[] {
  return shares.map((share, period) => [periods[period], share ?? NaN]);
}

const timeAxis = ({ hasDates }: Evaluation): Axis => ({ unit: hasDates ? "date" : "duration" });

function Headline({ evaluation }: Shown): VNode {
  const [model, ...baselines] = evaluation.scores;
  const { stop } = evaluation.remedies;
  const stat = (name: string, words: (failure: FailureScores) => string) => ({
    name,
    value: words(model.failure),
    detail: baselines.map((one) => `${one.name} ${words(one.failure)}`).join(", "),
  });
  const saving = {
    name: "Net job time that stop saves",
    value: percent(stop.netShare),
    detail: `${percent(stop.wrongShare)} of jobs stopped wrongly`,
  };
  const wrong = stat("Wrong", ({ errorShare }) => percent(errorShare));
  return <Stats stats={[wrong, stat("Brier score", ({ brier }) => brier.toFixed(4)), saving]} />;
}

function ForecastCharts({ evaluation }: Shown): VNode {
  const { cause } = evaluation.scores[0];
  const calibration = linesOf(evaluation, (failure) =>
    failure.calibration.map(({ chance, failingShare }) => [chance, failingShare]),
  );
  return (
    <Columns>
      <LineChart
        title="Calibration"
        x={wholeRange("Forecast chance")}
        y={wholeRange("Did not complete")}
        lines={[...calibration, { name: "perfect", ...DIAGONAL }]}
      />
      <LineChart
        title="Failures caught, against false alarms"
        x={wholeRange("Completions flagged")}
        y={wholeRange("Failures flagged")}
        lines={linesOf(evaluation, ({ roc }) => roc)}
      />
      <LineChart
        title="Wrong forecasts over time"
        x={timeAxis(evaluation)}
        y={{ unit: "percent" }}
        lines={linesOf(evaluation, ({ errorByPeriod }) => byPeriod(evaluation, errorByPeriod))}
      />
      {cause && (
        <Matrix
          title="Causes, of the attempts that did not complete"
          corner="Ended as \ forecast"
          rowNames={cause.outcomes}
          columnNames={cause.outcomes}
          values={cause.confusion}
        />
      )}
    </Columns>
  );
}

function StoppingCharts({ evaluation }: Shown): VNode {
  const { graceSweep, stop, grace } = evaluation.remedies;
  const x: Axis = { label: "Grace period", unit: "duration" };
  const line = (name: string, shareOf: (savings: Savings) => number): Line => ({
    name,
    points: graceSweep.map((point) => [point.graceSeconds, shareOf(point)]),
  });
  const cuts = Object.keys(grace.cutShareByResource).map((resource) =>
    line(`${resource} cut`, (savings) => savings.cutShareByResource[resource as "time"] ?? 0),
  );
  const { falseAlarmsByPeriod } = evaluation.scores[0].failure;
  return (
    <Columns>
      <LineChart
        title="What a fixed grace period saves"
        note="A cut, the paper's measure, counts the rest of a wrongly stopped job as saved."
        x={x}
        y={{ unit: "percent" }}
        lines={[line("net time", (savings) => savings.netShare), ...cuts]}
      />
      <LineChart
        title="What it costs"
        x={x}
        y={{ unit: "percent" }}
        lines={[
          line("jobs stopped wrongly", (savings) => savings.wrongShare),
          line("useful time lost", (savings) => savings.usefulLostShare),
        ]}
      />
      <LineChart
        title="Jobs stopped wrongly over time"
        x={timeAxis(evaluation)}
        y={{ unit: "percent" }}
        lines={[
          { name: "stop", points: byPeriod(evaluation, stop.wrongShareByPeriod) },
          { name: "grace", points: byPeriod(evaluation, grace.wrongShareByPeriod) },
          { name: "with no grace", points: byPeriod(evaluation, falseAlarmsByPeriod) },
        ]}
      />
    </Columns>
  );
}

/** For each feature set, each model's error by the length of its window. */
function SweepCharts({ evaluation }: Shown): VNode {
  const windowed = evaluation.sweep.filter(({ windowSeconds }) => windowSeconds !== null);
  const charts = [...new Set(windowed.map(featureWords))].map((features) => {
    const points = windowed.filter((point) => featureWords(point) === features);
    const lines = [...new Set(points.map(({ model }) => model))].map((name) => ({
      name,
      points: points
        .filter(({ model }) => model === name)
        .map(({ windowSeconds, errorShare }) => [Number(windowSeconds), errorShare])
        .sort(([one], [other]) => one - other),
    }));
    const x: Axis = { label: "Window", unit: "duration" };
    return (
      <LineChart
        title={`Wrong, on ${features} features`}
        x={x}
        y={{ unit: "percent" }}
        lines={lines}
      />
    );
  });
  return <Columns>{charts}</Columns>;
}

export function evaluationPage(evaluation: Evaluation): string {
  return renderPage(
    { title: `Forecasts by ${evaluation.model}`, subtitle: summary(evaluation) },
    <>
      <Headline evaluation={evaluation} />
      {notesOf(evaluation).map((note) => (
        <Callout>{note}</Callout>
      ))}
      <Section title="Forecasts" lead="Each was made from what was known at that moment.">
        <Table {...scoresTable(evaluation)} />
        <ForecastCharts evaluation={evaluation} />
      </Section>
      <Section title="Stopping early" lead={remediesLead(evaluation)}>
        <Table {...remediesTable(evaluation)} />
        <StoppingCharts evaluation={evaluation} />
      </Section>
      {evaluation.sweep.length > 0 && (
        <Section title="Sweep" lead="Each model speaks alone here, with no simple rule behind it.">
          <SweepCharts evaluation={evaluation} />
          <Table {...sweepTable(evaluation)} />
        </Section>
      )}
    </>,
  );
}
