import type { VNode } from "preact";
import type { RemedyComparison } from "../../commands/replay/remedies/index.ts";
import { BarChart, Callout, Columns, Section, Table } from "../page/index.ts";
import { formatCount } from "../terminal.ts";
import { basisWords, gridsOf, namesOf, pickWords } from "./words.ts";

export function RemediesSection({ comparison }: { comparison: RemedyComparison }): VNode {
  const { results, pick, seedCount } = comparison;
  const names = namesOf(comparison);
  const barsOf = (measure: "completed" | "lostCpuHours") =>
    results.map((result, index) => ({
      name: names[index],
      value: result[measure],
      range: seedCount > 1 ? result.ranges[measure] : undefined,
    }));
  return (
    <Section title="Remedies" lead={basisWords(comparison)}>
      {pick && <Callout>{pickWords(comparison)}</Callout>}
      <Columns>
        <BarChart title="Jobs completed" bars={barsOf("completed")} format={formatCount} />
        <BarChart title="CPU hours lost" bars={barsOf("lostCpuHours")} />
      </Columns>
      {gridsOf(comparison).map(({ title, header, rows }) => (
        <Table header={[title, ...header]} rows={rows} markedRow={pick?.index} />
      ))}
    </Section>
  );
}
