import type { ComponentChildren, VNode } from "preact";
import type { FailureGroup, NodeHealth, Overview, Risk } from "../../commands/serve/index.ts";
import { formatDuration } from "../../core/units.ts";
import { formatPercent } from "../numbers.ts";
import type { Color } from "../page/colors.ts";
import { Swatch } from "../page/frame.tsx";
import { Columns, Section } from "../page/layout.tsx";
import { Table } from "../page/table.tsx";
import { shortened } from "../shortened.ts";
import { counted, formatCount } from "../terminal.ts";
import { JobName, Link } from "./controls.tsx";
import { JobsOnNodes } from "./node-timeline.tsx";
import { Progress } from "./progress.tsx";
import { Time } from "./states.tsx";

const NODE_COLORS: Readonly<Record<NodeHealth["state"], Color>> = {
  up: "completed",
  avoided: "timeout",
  down: "failed",
};

function Listed(props: { title: string; ifNone: string; items: VNode[]; lead?: string }): VNode {
  const { title, items } = props;
  return (
    <Section title={title} lead={items.length === 0 ? props.ifNone : props.lead}>
      {items.length > 0 && <ul class="entries">{items}</ul>}
    </Section>
  );
}

function failureEntry(group: FailureGroup): VNode {
  const { key, outcome, outputTail, latest, attemptCount, jobCount, recoveredCount } = group;
  const words = shortened(group.words, 200);
  return (
    <li key={key}>
      <h3>
        <Swatch name="" color={outcome} />
        <Link act={(controls) => controls.showJobs({ failure: key }, words)}>
          {counted(jobCount, "job")}
        </Link>
        : {words}
      </h3>
      {outputTail.length > 0 && (
        <pre>{outputTail.map((line) => shortened(line, 200)).join("\n")}</pre>
      )}
      <p class="small">
        {`${counted(attemptCount, "attempt")} took ${formatDuration(group.cpuSeconds)} of CPU time. `}
        {recoveredCount > 0 && `${counted(recoveredCount, "job")} completed since. `}
        Latest: <JobName job={latest} />
      </p>
    </li>
  );
}

function riskEntry({ job, jobCount, isRunning, chance, cause, reasons }: Risk): VNode {
  return (
    <li key={job.number}>
      <h3>
        <Swatch name="" color={cause} />
        <JobName job={job} />
        {jobCount > 1 && ` and ${formatCount(jobCount - 1)} like it`}
      </h3>
      <p class="small">
        {`${isRunning ? "Running" : "Not started"}; ${formatPercent(chance)} likely not to complete `}
        {`(likeliest ending: ${cause}). Evidence: ${reasons.join("; ")}.`}
      </p>
    </li>
  );
}

function findingEntry({ at, text, job, jobCount }: Overview["findings"][number]): VNode {
  return (
    <li class="timed">
      <Time at={at} />
      <span>
        {job && <JobName job={job} />}
        {jobCount > 1 && ` and ${formatCount(jobCount - 1)} more`}
        {job ? `: ${text}` : text}
      </span>
    </li>
  );
}

function Nodes({ nodes: { worst, count } }: Pick<Overview, "nodes">): VNode {
  if (count === 0) return <Section title="Node health" lead="No node has run a job yet." />;
  const rows = worst.map(({ name, state, reason, running, completed, failed }) => [
    name,
    <>
      <Swatch name={state} color={NODE_COLORS[state]} />
      {reason && <p class="small">{reason}</p>}
    </>,
    ...[running, completed, failed].map(formatCount),
  ]);
  const lead =
    count > worst.length
      ? `The ${worst.length} of ${formatCount(count)} that most need a look.`
      : undefined;
  return (
    <Section title="Node health" lead={lead}>
      <Table
        header={["Node", "State", "Running", "Completed", "Failed"]}
        rows={rows}
        textColumns={2}
      />
    </Section>
  );
}

/** All but the list of jobs. `zoom` goes above the timeline. */
export function Panels(props: { overview: Overview; zoom?: ComponentChildren }): VNode {
  const { overview } = props;
  const { timeline } = overview;
  const { groups, otherCauses } = overview.failures;
  return (
    <>
      <Progress overview={overview} />
      <Section title="Jobs on nodes" lead={timeline ? undefined : "Nothing has started yet."}>
        {timeline && props.zoom}
        {timeline && <JobsOnNodes timeline={timeline} />}
      </Section>
      <Columns>
        <Listed
          title="Failures by cause"
          ifNone="No attempt has failed."
          lead={otherCauses > 0 ? `Not shown: ${counted(otherCauses, "rarer cause")}.` : undefined}
          items={groups.map(failureEntry)}
        />
        <div class="stack">
          <Listed
            title="Jobs at risk"
            ifNone="None, going by the similar jobs that have ended."
            items={overview.risks.map(riskEntry)}
          />
          <Nodes nodes={overview.nodes} />
          <Listed
            title="Latest decisions"
            ifNone="None so far, besides starting jobs."
            items={overview.findings.map(findingEntry)}
          />
        </div>
      </Columns>
    </>
  );
}
