import type { VNode } from "preact";
import type { JobList, JobQuery, Overview } from "../../../commands/serve/index.ts";
import { Section } from "../../page/layout.tsx";
import { counted, formatCount } from "../../terminal.ts";
import { JobTable } from "../job-table.tsx";
import { STATES } from "../states.tsx";
import { Actions, type Offer } from "./actions.tsx";
import { address, useLive } from "./api.ts";

export interface Search {
  query: JobQuery;
  /** What `query.failure` stands for. */
  label?: string;
  offset?: number;
}

interface SearchProps {
  search: Search;
  onSearch(search: Search): void;
}

function Filters({ search: { query, label }, onSearch }: SearchProps): VNode {
  const change = (part: JobQuery): void => onSearch({ query: { ...query, ...part }, label });
  return (
    <div class="bar-of-tools">
      <input
        id="search"
        type="search"
        aria-label="Search"
        placeholder="Words of a name, or #number"
        maxLength={500}
        value={query.text ?? ""}
        onInput={(event) => change({ text: event.currentTarget.value })}
      />
      <select
        aria-label="State"
        value={query.state ?? ""}
        onChange={(event) => change({ state: event.currentTarget.value })}
      >
        <option value="">any state</option>
        {STATES.map((state) => (
          <option>{state}</option>
        ))}
      </select>
      {query.failure && (
        <button type="button" title="Drop this filter" onClick={() => change({ failure: "" })}>
          {label} ✕
        </button>
      )}
    </div>
  );
}

function Pages({ list, search, onSearch }: SearchProps & { list: JobList }): VNode {
  const { offset, lines, matchCount, pageLines } = list;
  const end = offset + lines.length;
  const turn = (label: string, to: number, isPossible: boolean): VNode => (
    <button
      type="button"
      disabled={!isPossible}
      onClick={() => onSearch({ ...search, offset: Math.max(0, to) })}
    >
      {label}
    </button>
  );
  return (
    <div class="bar-of-tools">
      {matchCount > pageLines && [
        turn("First", 0, offset > 0),
        turn("Previous", offset - pageLines, offset > 0),
        turn("Next", end, end < matchCount),
        turn("Last", matchCount, end < matchCount),
      ]}
      <span class="small">
        {matchCount === 0
          ? "No job matches."
          : `${formatCount(offset + 1)} to ${formatCount(end)} of ${counted(matchCount, "job")}`}
      </span>
    </div>
  );
}

function offersFor({ steerable }: JobList, query: JobQuery): (Offer | false)[] {
  return (["retry", "cancel"] as const).map((action) => {
    const label = `${action === "retry" ? "Retry" : "Cancel"} ${counted(steerable[action], "job")}`;
    return steerable[action] > 0 && { label, order: { action, query }, question: `${label}?` };
  });
}

export function Jobs({ overview, ...props }: SearchProps & { overview: Overview }): VNode {
  const { query, offset } = props.search;
  const { answer: list, isOutdated } = useLive<JobList>(address("jobs", { ...query, offset }));
  return (
    <Section title="Jobs">
      <div class="bar-of-tools spread">
        <Filters {...props} />
        {list && (
          <Actions overview={overview} offers={offersFor(list, query)} isOutdated={isOutdated} />
        )}
      </div>
      <div class="job-list">
        {list && list.lines.length > 0 && <JobTable lines={list.lines} />}
        {list && <Pages list={list} {...props} />}
      </div>
    </Section>
  );
}
