import type { VNode } from "preact";
import type { ReplayResult } from "../../commands/replay/index.ts";
import { Callout, Facts, renderPage, Section, Table, Tabs } from "../page/index.ts";
import { RemediesSection } from "../remedies/section.tsx";
import type { TextTable } from "../terminal.ts";
import { MeasureBars, Timelines, WaitCurves } from "./charts.tsx";
import {
  adviceTable,
  FIGURES,
  type Figure,
  fidelityTable,
  policiesTable,
  sizesTable,
  usersTable,
} from "./tables.ts";
import {
  clusterWords,
  fidelitySentence,
  noteSentences,
  recommendationSentence,
  seedWords,
  settingSentence,
  summaryLine,
} from "./words.ts";

const MOST_USERS = 50;

function ByFigure(props: { group: string; tableOf: (figure: Figure) => TextTable }): VNode {
  const tabs = Object.entries(FIGURES).map(([name, figure]) => ({
    name,
    content: <Table {...props.tableOf(figure)} />,
  }));
  return <Tabs group={props.group} tabs={tabs} />;
}

function Origin({ result }: { result: ReplayResult }): VNode {
  const { version, inputHash, settings, reading } = result;
  const { parameters, scenario, model, agent } = settings;
  const given = Object.entries({ ...parameters, ...scenario, model, agent })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${value}`);
  return (
    <Facts
      facts={[
        ["History", reading?.sources.map(({ path }) => path).join(", ") ?? "made in memory"],
        ["Its hash", inputHash.slice(0, 16)],
        ["Cluster", clusterWords(result)],
        ["Settings", [seedWords(result), ...given].join(", ")],
        ["Version", `Forestall ${version}`],
      ]}
    />
  );
}

export function replayPage(result: ReplayResult): string {
  const { baseline, recommendation, policies } = result;
  return renderPage(
    { title: "Replay", subtitle: summaryLine(result) },
    <>
      {baseline && (
        <Section title="How far to trust it" lead={fidelitySentence(baseline)}>
          <Table {...fidelityTable(baseline)} />
        </Section>
      )}
      {recommendation && (
        <Section title="Against the baseline">
          <Callout>{recommendationSentence(result)}</Callout>
          <Table {...adviceTable(recommendation.advice)} />
          <Facts facts={recommendation.advice.map((one) => [one.schedule, settingSentence(one)])} />
        </Section>
      )}
      {result.remedies && <RemediesSection comparison={result.remedies} />}
      <Section title="Waits">
        <Table {...policiesTable(result)} />
        {policies.length > 1 && <MeasureBars result={result} />}
        <WaitCurves result={result} />
      </Section>
      <Section title="By job size" lead="A gain for small jobs is often paid for by large ones.">
        <ByFigure group="size" tableOf={(figure) => sizesTable(result, figure)} />
      </Section>
      {policies[0].timeline && (
        <Section title="The cluster over time">
          <Timelines result={result} />
        </Section>
      )}
      {policies[0].byUser.length > 1 && (
        <Section title="By user" lead="Those with the most jobs come first.">
          <ByFigure group="user" tableOf={(figure) => usersTable(result, figure, MOST_USERS)} />
        </Section>
      )}
      <Section title="About this replay">
        {noteSentences(result).map((note) => (
          <p>{note}</p>
        ))}
        <Origin result={result} />
      </Section>
    </>,
  );
}
