import type { VNode } from "preact";
import type { Amount, Change, Report } from "../../commands/report/index.ts";
import { formatCompact } from "../numbers.ts";
import { Callout, type Color, Facts, renderPage, Section, Stats, Table } from "../page/index.ts";
import type { TextTable } from "../terminal.ts";
import { Breakdowns, Outcomes, Requests } from "./charts.tsx";
import {
  COMPARISON_CAUTION,
  chainsTable,
  changeTotalsTable,
  comparisonTable,
  hiddenTable,
  nodesTable,
} from "./tables.ts";
import {
  caveats,
  chainsSentence,
  expenseWords,
  hiddenSentence,
  inMeasure,
  MEASURE_NAMES,
  NO_CHANGES,
  nodesSentence,
  periodWords,
  readingSentences,
  savingWords,
  shareOf,
  summaryLine,
  tracesOf,
} from "./words.ts";

function Headline({ report: { totals, measure } }: { report: Report }): VNode {
  const part = (name: string, amount: Amount, color?: Color) => ({
    name,
    value: shareOf(amount, totals.all, measure),
    detail: [inMeasure(amount, measure), ...expenseWords(amount)].join(", "),
    color: amount[measure] > 0 ? color : undefined,
  });
  const all = {
    name: `All ${MEASURE_NAMES[measure]}`,
    value: formatCompact(totals.all[measure]),
    detail: [inMeasure(totals.all, "attempts"), ...expenseWords(totals.all)].join(", "),
  };
  const parts = [
    part("Failed", totals.failed, "failed"),
    part("Timed out", totals.timedOut, "timeout"),
    part("Cancelled", totals.cancelled),
    part("Completed", totals.completed, "completed"),
  ];
  return <Stats stats={[all, ...parts]} />;
}

function ChangeItem({ report, change }: { report: Report; change: Change }): VNode {
  const { amount, share, besides } = savingWords(report, change);
  return (
    <li>
      <div class="lines">
        <h3>{change.title}</h3>
        <p>
          {change.evidence} <em>{change.action}</em>
        </p>
        <p class="small">{tracesOf(report, change)}</p>
      </div>
      <div class="lines number">
        <strong>{amount}</strong>
        <span class="small">{[`${share} of all`, ...besides].join(", ")}</span>
      </div>
    </li>
  );
}

function Changes({ report }: { report: Report }): VNode {
  const title = "The changes that would have saved most";
  if (report.changes.length === 0) return <Section title={title} lead={NO_CHANGES} />;
  const lead = "No hour is counted twice. “Up to” marks a saving that the history cannot prove.";
  return (
    <Section title={title} lead={lead}>
      <ol class="ranked">
        {report.changes.map((change) => (
          <ChangeItem report={report} change={change} />
        ))}
      </ol>
      <details>
        <summary>Each kind of change, made everywhere</summary>
        <Table {...changeTotalsTable(report)} />
      </details>
    </Section>
  );
}

function Compared({ report }: { report: Report }): VNode | null {
  const { comparison } = report;
  if (comparison === undefined) return null;
  return (
    <Section title="One period against another" lead={COMPARISON_CAUTION}>
      <Facts
        facts={[
          ["Before", `submitted ${periodWords(report, comparison.before)}`],
          ["After", `submitted ${periodWords(report, comparison.after)}`],
        ]}
      />
      <Table {...comparisonTable(report, comparison)} />
    </Section>
  );
}

function Finding({ table, ...heading }: { title: string; lead: string; table: TextTable }): VNode {
  return <Section {...heading}>{table.rows.length > 0 && <Table {...table} />}</Section>;
}

export function reportPage(report: Report): string {
  return renderPage(
    { title: "Where the compute went", subtitle: summaryLine(report) },
    <>
      <Headline report={report} />
      {caveats(report).length > 0 && <Callout color="muted">{caveats(report).join(" ")}</Callout>}
      <Changes report={report} />
      <Compared report={report} />
      <Outcomes report={report} />
      <Breakdowns report={report} />
      <Requests report={report} />
      <Finding
        title="Resubmitted, and failed the same way"
        lead={chainsSentence(report)}
        table={chainsTable(report)}
      />
      <Finding
        title="Failures hidden behind COMPLETED"
        lead={hiddenSentence(report)}
        table={hiddenTable(report)}
      />
      <Finding title="Nodes" lead={nodesSentence(report)} table={nodesTable(report)} />
      <Section title="What was read">
        <ul>
          {readingSentences(report).map((sentence) => (
            <li>{sentence}</li>
          ))}
        </ul>
      </Section>
    </>,
  );
}
