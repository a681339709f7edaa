import type { VNode } from "preact";
import type {
  Breakdown,
  Dimension,
  Measure,
  OverTime,
  Report,
  Resource,
  Usage,
} from "../../commands/report/index.ts";
import type { Outcome } from "../../core/outcome.ts";
import { formatDuration } from "../../core/units.ts";
import { formatNumber, formatPercent } from "../numbers.ts";
import {
  ColumnChart,
  Columns,
  Legend,
  Meter,
  Section,
  Swatch,
  Table,
  Tabs,
} from "../page/index.ts";
import { counted } from "../terminal.ts";
import { breakdownTable, groupsOf, outcomeTable, unusedTable } from "./tables.ts";
import {
  DIMENSION_NAMES,
  MEASURE_NAMES,
  measuresOf,
  OUTCOME_ORDER,
  present,
  RESOURCE_WORDS,
} from "./words.ts";

const outcomesOf = (report: Report): Outcome[] =>
  OUTCOME_ORDER.filter((outcome) => report.byOutcome[outcome]);

function overTimeChart(report: Report, { bins, binSeconds }: OverTime, measure: Measure): VNode {
  return (
    <ColumnChart
      title={`${MEASURE_NAMES[measure]} per ${formatDuration(binSeconds)}`}
      x={{ unit: report.hasDates ? "date" : "duration" }}
      y={{}}
      edges={[bins[0].from, ...bins.map((bin) => bin.to)]}
      layers={outcomesOf(report).map((outcome) => ({
        name: outcome,
        color: outcome,
        values: bins.map((bin) => bin.byOutcome[outcome]?.[measure] ?? 0),
      }))}
    />
  );
}

export function Outcomes({ report }: { report: Report }): VNode {
  const { overTime } = report;
  const { header, rows } = outcomeTable(report);
  const outcomes = outcomesOf(report);
  const measures = [...new Set([...measuresOf(report), "attempts" as const])];
  const lead =
    "Hours are what was held. Cancels and timeouts may be deliberate, so they are apart.";
  return (
    <Section title="By outcome" lead={lead}>
      {overTime && (
        <Tabs
          group="measure"
          tabs={measures.map((measure) => ({
            name: MEASURE_NAMES[measure],
            content: overTimeChart(report, overTime, measure),
          }))}
        />
      )}
      <Table
        header={header}
        rows={rows.map(([name, ...cells], index) => [
          index < outcomes.length ? <Swatch name={name} color={outcomes[index]} /> : name,
          ...cells,
        ])}
        markedRow={outcomes.length}
      />
    </Section>
  );
}

function breakdownView(report: Report, dimension: Dimension, breakdown: Breakdown): VNode {
  const { measure } = report;
  const groups = groupsOf(breakdown);
  const { header, rows } = breakdownTable(report, dimension, groups);
  // "The others" together can dwarf each listed group, so they get no bar.
  const whole = breakdown.groups.reduce(
    (most, { totals }) => Math.max(most, totals.all[measure]),
    0,
  );
  const meters = breakdown.groups.map(({ byOutcome }) => (
    <Meter
      whole={whole}
      parts={outcomesOf(report).map((outcome) => ({
        name: outcome,
        color: outcome,
        value: byOutcome[outcome]?.[measure] ?? 0,
      }))}
    />
  ));
  return (
    <Table header={[...header, ""]} rows={rows.map((row, index) => [...row, meters[index]])} />
  );
}

export function Breakdowns({ report }: { report: Report }): VNode | null {
  const tabs = present(report.by).map(([dimension, breakdown]) => ({
    name: DIMENSION_NAMES[dimension],
    content: breakdownView(report, dimension, breakdown),
  }));
  if (tabs.length === 0) return null;
  const lead = `Those that lost most come first. Shares are of each line's ${MEASURE_NAMES[report.measure]}.`;
  return (
    <Section title="By whom, and for what" lead={lead}>
      <Tabs group="dimension" tabs={tabs} />
      <Legend keys={outcomesOf(report).map((outcome) => ({ name: outcome, color: outcome }))} />
    </Section>
  );
}

function usageView(resource: Resource, usage: Usage): VNode {
  const { name, unit } = RESOURCE_WORDS[resource];
  const { attempts, requested, used, histogram } = usage;
  return (
    <Columns>
      <ColumnChart
        title={`${name}: ${formatPercent(used / requested)} of ${formatNumber(requested)} ${unit} were used`}
        note={`${counted(attempts, "completed run")}. The last column is all that used more than they asked for.`}
        x={{ label: "share of the request used", unit: "percent" }}
        y={{ label: "runs" }}
        edges={[0, ...histogram.map((_, bin) => (bin + 1) / 10)]}
        layers={[{ name: "runs", values: histogram }]}
      />
      <Table {...unusedTable(usage, unit)} />
    </Columns>
  );
}

export function Requests({ report }: { report: Report }): VNode {
  const tabs = present(report.requests).map(([resource, usage]) => ({
    name: RESOURCE_WORDS[resource].name,
    content: usageView(resource, usage),
  }));
  const lead =
    tabs.length > 0
      ? "Only completed runs count, since one that was cut short does not show what it needed."
      : "This history has no completed run with both a request and its use.";
  return (
    <Section title="Requested against used" lead={lead}>
      {tabs.length > 0 && <Tabs group="resource" tabs={tabs} />}
    </Section>
  );
}
