import { expenseOf } from "../rates.ts";
import { type Amount, type Books, MEASURES } from "./books.ts";
import {
  checkpoint,
  drainNode,
  exposeFailures,
  fixErrors,
  moreMemory,
  moreTime,
  reviewCancels,
} from "./failure-changes.ts";
import { Leaders } from "./leaders.ts";
import { joinedPiles, type Piles, pilesOf } from "./piles.ts";
import type { ChangeKind, Proposal, Wording } from "./proposal.ts";
import { fewerCpus, lessMemory, usualBytesPerCpu } from "./request-changes.ts";
import type { Blame } from "./suspect-nodes.ts";
import { exampleJobs, type Workload, type Workloads, workloadInWords } from "./workloads.ts";

export interface Change extends Wording {
  kind: ChangeKind;
  /** Absent for a change to a node, and with no name for one to all of an owner's jobs. */
  workload?: Workload;
  saved: Amount;
  /** The history cannot show that all of it would have been saved. */
  isUpperBound: boolean;
  exampleJobs: string[];
  /** When the last of the attempts that it counts was submitted. */
  lastSeen?: number;
}

/** One kind of change, made wherever it applies. */
export interface ChangeTotal {
  kind: ChangeKind;
  /** How many workloads, owners or nodes it applies to. */
  places: number;
  saved: Amount;
  isUpperBound: boolean;
}

interface Candidate {
  proposal: Proposal;
  worth: number;
  workload?: number;
  /** It is for all the jobs of that workload's owner. */
  isForOwner?: boolean;
}

type Rule = (piles: Piles) => Proposal | undefined;

const CHANGE_COUNT = 5;
/** Keeps a change that saves only another resource in the list, behind all others. */
const TIE_BREAK = 1e-9;
/** An owner's trouble is told name by name if this many names account for half of it. */
const FEW_NAMES = 3;

/** Changes rank by money where a price is given, and otherwise by the report's measure. */
function candidateOf(books: Books, proposal?: Proposal, workload?: number): Candidate[] {
  if (proposal === undefined) return [];
  const { saved, cpuHoursWorth = saved.cpuHours } = proposal;
  const freed = { ...saved, cpuHours: cpuHoursWorth };
  const own = expenseOf(freed, books.rates).cost ?? freed[books.measure];
  const worth = own + TIE_BREAK * (saved.cpuHours + saved.memoryGibHours);
  return worth > 0 ? [{ proposal, worth, workload }] : [];
}

/** The best candidates, and the totals of each kind. */
class Shortlist {
  readonly #books: Books;
  readonly #totals = new Map<ChangeKind, ChangeTotal & { worth: number }>();
  readonly #leaders = new Leaders<Candidate>(CHANGE_COUNT);

  constructor(books: Books) {
    this.#books = books;
  }

  offer(candidates: readonly Candidate[]): void {
    for (const candidate of candidates) {
      const { kind, saved, isUpperBound, credit = 1 } = candidate.proposal;
      this.#leaders.offer(candidate.worth * credit, candidate);
      let total = this.#totals.get(kind);
      if (total === undefined) {
        total = { kind, places: 0, saved: this.#books.amount({}), isUpperBound, worth: 0 };
        this.#totals.set(kind, total);
      }
      total.places++;
      total.worth += candidate.worth;
      total.isUpperBound ||= isUpperBound;
      for (const measure of MEASURES) total.saved[measure] += saved[measure];
    }
  }

  best(): Candidate[] {
    return this.#leaders.items().sort(byWorth);
  }

  totals(): ChangeTotal[] {
    return [...this.#totals.values()]
      .sort(byWorth)
      .map(({ worth: _, saved, ...total }) => ({ ...total, saved: this.#books.amount(saved) }));
  }
}

const byWorth = (one: { worth: number }, other: { worth: number }): number =>
  other.worth - one.worth;

/**
 * A rule's changes for one owner. Someone who names each job differently has one habit and not a
 * thousand small ones, so trouble that is spread over many names is one change.
 */
function byNameOrOwner(
  books: Books,
  rule: Rule,
  troubled: Map<number, Piles>,
  all?: Piles,
): Candidate[] {
  const named: Candidate[] = [];
  for (const [workload, piles] of troubled)
    named.push(...candidateOf(books, rule(piles), workload));
  const [whole] = candidateOf(books, all && rule(all), troubled.keys().next().value);
  // A name that was used once or twice says nothing that its owner's does not.
  const isOneOff = ({ workload = -1 }: Candidate): boolean =>
    (troubled.get(workload)?.endedCount ?? 0) < 3;
  const few = named
    .sort(byWorth)
    .slice(0, FEW_NAMES)
    .filter((one, at) => at === 0 || !isOneOff(one));
  const isSpread = whole?.worth > 2 * few.reduce((sum, { worth }) => sum + worth, 0);
  return isSpread ? [{ ...whole, isForOwner: true }] : named;
}

function changeOf(books: Books, workloads: Workloads, candidate: Candidate): Change {
  const { kind, saved, isUpperBound, rows, words } = candidate.proposal;
  const workload =
    candidate.workload === undefined ? undefined : workloads.describe(candidate.workload);
  if (candidate.isForOwner) delete workload?.name;
  const wording = words(workloadInWords(workload ?? {}));
  if (candidate.isForOwner) wording.evidence += ` ${workloads.namesInWords(rows)}`;
  const lastSeen = books.moment(rows[rows.length - 1]);
  return {
    kind,
    ...wording,
    workload,
    saved,
    isUpperBound,
    exampleJobs: exampleJobs(books.history, rows),
    lastSeen: Number.isNaN(lastSeen) ? undefined : lastSeen,
  };
}

export function changesOf(
  books: Books,
  workloads: Workloads,
  { blames, isResubmission }: { blames: readonly Blame[]; isResubmission: Uint8Array },
): { changes: Change[]; changeTotals: ChangeTotal[] } {
  const shortlist = new Shortlist(books);
  const isClaimed = new Uint8Array(books.history.length);
  for (const blame of blames) {
    shortlist.offer(candidateOf(books, drainNode(blame)));
    for (const row of blame.rows) isClaimed[row] = 1;
  }
  const bytesPerCpu = usualBytesPerCpu(books);
  const troubleRules: Rule[] = [
    (piles) => fixErrors(books, piles, isResubmission),
    ...[moreMemory, moreTime, checkpoint, exposeFailures, reviewCancels].map(
      (rule): Rule =>
        (piles) =>
          rule(books, piles),
    ),
  ];
  for (const [first, end] of workloads.ownerRanges()) {
    const troubled = new Map<number, Piles>();
    let endedCount = 0;
    for (let workload = first; workload < end; workload++) {
      const piles = pilesOf(books, workloads.rows(workload), isClaimed);
      endedCount += piles.endedCount;
      if (piles.completed.length < piles.endedCount) troubled.set(workload, piles);
      shortlist.offer(candidateOf(books, fewerCpus(books, piles), workload));
      shortlist.offer(candidateOf(books, lessMemory(books, piles, bytesPerCpu), workload));
    }
    const all =
      troubled.size > 2 ? joinedPiles(books, [...troubled.values()], endedCount) : undefined;
    for (const rule of troubleRules) shortlist.offer(byNameOrOwner(books, rule, troubled, all));
  }
  return {
    changes: shortlist.best().map((candidate) => changeOf(books, workloads, candidate)),
    changeTotals: shortlist.totals(),
  };
}
