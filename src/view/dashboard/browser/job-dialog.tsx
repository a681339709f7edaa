import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { JobDetail, Overview } from "../../../commands/serve/index.ts";
import type { AttemptAccount } from "../../../commands/status/index.ts";
import { formatDuration, formatSize } from "../../../core/units.ts";
import { Swatch } from "../../page/frame.tsx";
import { Table } from "../../page/table.tsx";
import { shortened } from "../../shortened.ts";
import { State, Time } from "../states.tsx";
import { Actions, type Offer } from "./actions.tsx";
import { address, useLive } from "./api.ts";

function offersFor({ number: job, state }: JobDetail): Offer[] {
  const cancel: Offer = {
    label: "Cancel",
    order: { action: "cancel", job },
    question: "Cancel this job?",
  };
  const retry: Offer = { label: "Retry", order: { action: "retry", job } };
  if (state === "completed") {
    const question = "Run this job again, and all that depend on it?";
    return [{ ...retry, label: "Run again", question }];
  }
  if (state === "failed" || state === "cancelled") return [retry];
  return state === "held" ? [retry, cancel] : [cancel];
}

function Attempts({ attempts, now }: { attempts: AttemptAccount[]; now: number }): VNode {
  const rows = attempts.map(({ number, outcome, start, end, ...attempt }) => [
    <>
      <Swatch name={`${number}. `} color={outcome} />
      {attempt.ending ?? (end ? outcome : start ? "running" : "queued")}
    </>,
    [attempt.node, attempt.backendId].filter(Boolean).join(", as "),
    start && formatDuration(Math.max(0, (end ?? now) - start)),
    attempt.limitSeconds && formatDuration(attempt.limitSeconds),
    attempt.cpus,
    attempt.peakMemoryBytes && formatSize(attempt.peakMemoryBytes),
    attempt.memoryBytes && formatSize(attempt.memoryBytes),
  ]);
  const header = ["Attempt", "Node", "Ran for", "Limit", "CPUs", "Peak", "Memory"];
  return <Table header={header} rows={rows} textColumns={2} />;
}

function Decisions({ detail: { attempts, actions } }: { detail: JobDetail }): VNode {
  const starts = attempts
    .filter(({ reason }) => reason !== "")
    .map(({ releasedAt, number, reason }) => ({
      at: releasedAt,
      text: `start attempt ${number}: ${reason}`,
    }));
  return (
    <ul class="entries">
      {[...actions, ...starts]
        .sort((one, other) => one.at - other.at)
        .map(({ at, text }) => (
          <li class="timed">
            <Time at={at} />
            <span>{text}</span>
          </li>
        ))}
    </ul>
  );
}

/** Stays at the end as the log grows, unless the reader has scrolled away from it. */
function Output({ lines }: { lines: readonly string[] }): VNode {
  const box = useRef<HTMLPreElement>(null);
  const old = box.current;
  const isAtEnd = old === null || old.scrollHeight - old.scrollTop - old.clientHeight < 4;
  useLayoutEffect(() => {
    if (isAtEnd) box.current?.scrollTo(0, box.current.scrollHeight);
  });
  return (
    <pre class="log" ref={box}>
      {lines.join("\n") || "(no output)"}
    </pre>
  );
}

function Log({
  detail,
  onPick,
}: {
  detail: JobDetail;
  onPick(attempt: number): void;
}): VNode | null {
  const { log, attempts, number } = detail;
  if (log === undefined) return null;
  return (
    <>
      <div class="bar-of-tools">
        <h3>Output</h3>
        <select
          aria-label="Attempt"
          value={log.attempt}
          onChange={(event) => onPick(Number(event.currentTarget.value))}
        >
          {attempts.map((attempt) => (
            <option value={attempt.number}>attempt {attempt.number}</option>
          ))}
        </select>
        <a
          href={address(`jobs/${number}/log`, { attempt: log.attempt })}
          target="_blank"
          rel="noreferrer"
          title={log.path}
        >
          The whole log
        </a>
      </div>
      <Output key={log.attempt} lines={log.lines} />
    </>
  );
}

export function JobDialog(props: { number: number; overview: Overview; onClose(): void }): VNode {
  const { number, overview } = props;
  const [attempt, setAttempt] = useState<number>();
  const { answer: detail, problem } = useLive<JobDetail>(address(`jobs/${number}`, { attempt }));
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} onClose={props.onClose} closedby="any" aria-label={`Job ${number}`}>
      <div class="bar-of-tools spread">
        <h2>{detail ? shortened(detail.job, 200) : `Job ${number}`}</h2>
        <button type="button" onClick={props.onClose}>
          Close
        </button>
      </div>
      {problem && <p role="alert">{problem}</p>}
      {detail && (
        <>
          <p>
            <State state={detail.state} />
            {detail.reason && `: ${detail.reason}`}
          </p>
          <Actions overview={overview} offers={offersFor(detail)} />
          {detail.command && <pre class="log">{detail.command}</pre>}
          {detail.attempts.length > 0 && <Attempts attempts={detail.attempts} now={overview.now} />}
          <Decisions detail={detail} />
          <Log detail={detail} onPick={setAttempt} />
        </>
      )}
    </dialog>
  );
}
