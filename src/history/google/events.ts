import { widenColumns } from "../../core/columns.ts";
import { OUTCOME_CODES } from "../../core/outcome.ts";
import type { HistoryBuilder } from "../builder.ts";
import { checkAttemptCount } from "../limits.ts";
import { REPEATED_ROW, type Tally } from "../reading.ts";

/** Event codes as the 2019 trace numbers them. The others, 1, 9 and 10, change nothing here. */
export const EventCode = { submit: 0, enable: 2, schedule: 3, last: 10 } as const;
const ENDINGS: Readonly<Record<number, number>> = {
  4: OUTCOME_CODES.preempted,
  5: OUTCOME_CODES.failed,
  6: OUTCOME_CODES.completed,
  7: OUTCOME_CODES.cancelled,
  8: OUTCOME_CODES.lost,
};
/** An event after the trace's end is stamped 2^63 − 1. */
const AFTER_TRACE_MICROSECONDS = 9e18;
const EVENTS_PER_ATTEMPT = 3;

/** The events of jobs, or of tasks, in any order. Each is a subject, numbered from 0. */
export class EventLog {
  length: number = 0;
  subject: Int32Array = new Int32Array(1024);
  microseconds: Float64Array = new Float64Array(1024);
  code: Uint8Array = new Uint8Array(1024);
  /** The machine's code in the table's `nodes` column. */
  machine: Int32Array = new Int32Array(1024);

  add(subject: number, microseconds: number, code: number, machine: number): void {
    const event = this.length++;
    if (event === this.code.length) {
      checkAttemptCount(event / EVENTS_PER_ATTEMPT);
      widenColumns(this, event * 2);
    }
    this.subject[event] = subject;
    this.microseconds[event] = microseconds;
    this.code[event] = code;
    this.machine[event] = machine;
  }

  /**
   * Turns the events into attempts. `table` holds one row for each subject, which becomes its
   * first attempt, and a copy is added for each later one. One that never ends gets `openOutcome`.
   */
  fold(table: HistoryBuilder, tally: Tally, openOutcome: number): void {
    const [submit, eligible, start, end, attempt] = (
      ["submit", "eligible", "start", "end", "attempt"] as const
    ).map((name) => table.numbers(name));
    const nodes = table.texts("nodes");
    const { microseconds, code, machine } = this;
    const subjectCount = table.length;
    const { events, firsts } = this.#bySubject(subjectCount);

    for (let subject = 0; subject < subjectCount; subject++) {
      let row = subject;
      let [hasStarted, hasEnded] = [false, false];
      attempt.values[row] = 1;
      table.outcome[row] = openOutcome;
      for (let at = firsts[subject]; at < firsts[subject + 1]; at++) {
        const event = events[at];
        const [kind, stamp] = [code[event], microseconds[event]];
        const before = events[at - 1];
        if (at > firsts[subject] && code[before] === kind && microseconds[before] === stamp) {
          tally.leaveOut(REPEATED_ROW, `job ${table.job.labels.label(table.job.codes[row])}`);
          continue;
        }
        const ending = ENDINGS[kind];
        const isOpening = kind <= EventCode.schedule;
        if (stamp > AFTER_TRACE_MICROSECONDS || (!isOpening && ending === undefined)) continue;
        if (hasEnded || (hasStarted && isOpening)) {
          if (!hasEnded) table.outcome[row] = OUTCOME_CODES.unknown;
          const earlier = row;
          row = table.add();
          table.copyRow(earlier, row);
          for (const times of [submit, eligible, start, end]) times.values[row] = NaN;
          attempt.values[row]++;
          table.outcome[row] = openOutcome;
          nodes.codes[row] = 0;
          hasStarted = hasEnded = false;
        }
        // An event before the trace began is stamped 0.
        const seconds = stamp / 1e6 || NaN;
        nodes.codes[row] ||= machine[event];
        if (kind === EventCode.submit) submit.values[row] ||= seconds;
        else if (kind === EventCode.enable) eligible.values[row] = seconds;
        else if (kind === EventCode.schedule) start.values[row] = seconds;
        else if (ending !== undefined) [end.values[row], table.outcome[row]] = [seconds, ending];
        hasStarted ||= kind === EventCode.schedule;
        hasEnded = ending !== undefined;
      }
    }
  }

  /** The events of subject `s` are `events[firsts[s]]` up to `events[firsts[s + 1]]`, by time. */
  #bySubject(subjectCount: number): { events: Int32Array; firsts: Int32Array } {
    const { length, subject, microseconds, code } = this;
    const firsts = new Int32Array(subjectCount + 1);
    for (let event = 0; event < length; event++) firsts[subject[event] + 1]++;
    for (let at = 0; at < subjectCount; at++) firsts[at + 1] += firsts[at];
    const next = firsts.slice();
    const events = new Int32Array(length);
    for (let event = 0; event < length; event++) events[next[subject[event]]++] = event;

    // Before the trace, only the codes can give an order.
    const byTime = (one: number, other: number): number =>
      microseconds[one] - microseconds[other] ||
      (microseconds[one] === 0 && code[one] - code[other]) ||
      one - other;
    for (let each = 0; each < subjectCount; each++) {
      let at = firsts[each] + 1;
      while (at < firsts[each + 1] && byTime(events[at - 1], events[at]) < 0) at++;
      if (at < firsts[each + 1]) events.subarray(firsts[each], firsts[each + 1]).sort(byTime);
    }
    return { events, firsts };
  }
}
