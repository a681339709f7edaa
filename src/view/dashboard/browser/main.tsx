import { render, type VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Overview } from "../../../commands/serve/index.ts";
import { formatDuration, HOUR, MINUTE } from "../../../core/units.ts";
import { Callout, Masthead } from "../../page/layout.tsx";
import { formatCount } from "../../terminal.ts";
import { type Controls, ControlsContext } from "../controls.tsx";
import { Panels } from "../panels.tsx";
import { Actions } from "./actions.tsx";
import { address, useLive } from "./api.ts";
import { JobDialog } from "./job-dialog.tsx";
import { Jobs, type Search } from "./jobs.tsx";

const ZOOM_SECONDS: readonly number[] = [MINUTE, 10 * MINUTE, HOUR, 6 * HOUR];
const FAREWELL = "This dashboard has closed. `forestall serve` opens a batch again, at any time.";

function Zoom({ seconds, onZoom }: { seconds: number; onZoom(seconds: number): void }): VNode {
  return (
    <select
      class="zoom"
      aria-label="Period"
      value={seconds}
      onChange={(event) => onZoom(Number(event.currentTarget.value))}
    >
      <option value={0}>as much as fits</option>
      {ZOOM_SECONDS.map((choice) => (
        <option value={choice}>the last {formatDuration(choice)}</option>
      ))}
    </select>
  );
}

/** What was searched for and opened belongs to one scene, and goes with it. */
function Board({ overview, panels }: { overview: Overview; panels: VNode }): VNode {
  const [search, setSearch] = useState<Search>({ query: {} });
  const [opened, setOpened] = useState<number>();
  const controls = useMemo<Controls>(
    () => ({
      openJob: setOpened,
      showJobs(query, label): void {
        setSearch({ query, label });
        document.getElementById("search")?.closest("section")?.scrollIntoView();
      },
    }),
    [],
  );
  return (
    <ControlsContext.Provider value={controls}>
      {panels}
      <Jobs overview={overview} search={search} onSearch={setSearch} />
      {opened && (
        <JobDialog
          key={opened}
          number={opened}
          overview={overview}
          onClose={() => setOpened(undefined)}
        />
      )}
    </ControlsContext.Provider>
  );
}

function Dashboard(): VNode {
  const [seconds, setSeconds] = useState(0);
  const { answer, problem } = useLive<Overview & { isLast: boolean }>(
    address("overview", { seconds }),
  );
  useEffect(() => {
    if (answer === undefined) return;
    const { counts, total, title } = answer;
    document.title = `${formatCount(counts.completed)}/${formatCount(total)} ${title} · Forestall`;
  }, [answer]);
  if (answer === undefined) return <Masthead title="Dashboard" subtitle={problem ?? "Loading…"} />;

  const notice = answer.isLast ? FAREWELL : problem;
  const overview = { ...answer, canSteer: answer.canSteer && notice === undefined };
  const [label, action] = overview.isPaused
    ? (["Resume", "resume"] as const)
    : (["Pause", "pause"] as const);
  // Made here, so that typing a search does not draw the timeline again.
  const panels = (
    <Panels overview={overview} zoom={<Zoom seconds={seconds} onZoom={setSeconds} />} />
  );
  return (
    <>
      <div class="bar-of-tools spread">
        <Masthead title={overview.title} subtitle={overview.subtitle} />
        <Actions
          overview={overview}
          offers={[overview.isRunning && { label, order: { action } }]}
        />
      </div>
      <main>
        <div class="notice" role="status">
          {notice && <Callout color="timeout">{notice}</Callout>}
        </div>
        <Board key={overview.scene} overview={overview} panels={panels} />
      </main>
    </>
  );
}

document.body.replaceChildren();
render(<Dashboard />, document.body);
