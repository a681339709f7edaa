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
import { exampleJobs } from "./hidden-failures.ts";
import { Leaders } from "./leaders.ts";
import { type ChangeKind, type Proposal, pilesOf, type Wording } from "./proposal.ts";
import { fewerCpus, lessMemory, usualBytesPerCpu } from "./request-changes.ts";
import type { Blame } from "./suspect-nodes.ts";
import { type Workload, type Workloads, workloadInWords } from "./workloads.ts";

export interface Change extends Wording {
  kind: ChangeKind;
  /** Absent for a change to a node. */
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
  /** How many workloads or nodes it applies to. */
  places: number;
  saved: Amount;
  isUpperBound: boolean;
}

interface Candidate {
  proposal: Proposal;
  workload?: number;
  worth: number;
}

const CHANGE_COUNT = 5;
/** Jobs that run to their limit on purpose are large, and would otherwise fill the list. */
const MOST_DOUBTFUL = 2;
/** Keeps a change that saves only another resource in the list, behind all others. */
const TIE_BREAK = 1e-9;

/** Changes rank by money where a price is given, and otherwise by the report's measure. */
function worthOf(books: Books, { saved, blockedCpuHours = 0 }: Proposal): number {
  const freed = { ...saved, cpuHours: saved.cpuHours + blockedCpuHours };
  const worth = expenseOf(freed, books.rates).cost ?? freed[books.measure];
  return worth + TIE_BREAK * saved.memoryGibHours;
}

/** The best of each rank of evidence, and the totals of each kind. */
class Shortlist {
  readonly totals: Map<ChangeKind, ChangeTotal & { worth: number }> = new Map();
  readonly #books: Books;
  readonly #sound = new Leaders<Candidate>(CHANGE_COUNT);
  readonly #doubtful = new Leaders<Candidate>(CHANGE_COUNT);
  readonly #cancels = new Leaders<Candidate>(CHANGE_COUNT);

  constructor(books: Books) {
    this.#books = books;
  }

  offer(proposal: Proposal | undefined, workload?: number): void {
    if (proposal === undefined) return;
    const { kind, saved, isUpperBound, mayBeDeliberate } = proposal;
    const worth = worthOf(this.#books, proposal);
    if (!(worth > 0)) return;
    const doubtful = kind === "review-cancels" ? this.#cancels : this.#doubtful;
    (mayBeDeliberate ? doubtful : this.#sound).offer(worth, { proposal, workload, worth });

    let total = this.totals.get(kind);
    if (total === undefined) {
      total = { kind, places: 0, saved: this.#books.amount({}), isUpperBound, worth: 0 };
      this.totals.set(kind, total);
    }
    total.places++;
    total.worth += worth;
    total.isUpperBound ||= isUpperBound;
    for (const measure of MEASURES) total.saved[measure] += saved[measure];
  }

  /** Further doubtful changes, and then cancels, only fill places that nothing else takes. */
  best(): Candidate[] {
    const byWorth = (one: Candidate, other: Candidate): number => other.worth - one.worth;
    const doubtful = this.#doubtful.items();
    const first = [...this.#sound.items(), ...doubtful.slice(0, MOST_DOUBTFUL)].sort(byWorth);
    return [...first, ...doubtful.slice(MOST_DOUBTFUL), ...this.#cancels.items()]
      .slice(0, CHANGE_COUNT)
      .sort(byWorth);
  }
}

export function changesOf(
  books: Books,
  workloads: Workloads,
  { blames, isResubmission }: { blames: readonly Blame[]; isResubmission: Uint8Array },
): { changes: Change[]; changeTotals: ChangeTotal[] } {
  const shortlist = new Shortlist(books);
  const isClaimed = new Uint8Array(books.history.length);
  for (const blame of blames) {
    shortlist.offer(drainNode(blame));
    for (const row of blame.rows) isClaimed[row] = 1;
  }
  const bytesPerCpu = usualBytesPerCpu(books);
  for (let workload = 0; workload < workloads.count; workload++) {
    const piles = pilesOf(books, workloads.rows(workload), isClaimed);
    shortlist.offer(moreMemory(books, piles), workload);
    shortlist.offer(moreTime(books, piles), workload);
    shortlist.offer(fixErrors(books, piles, isResubmission), workload);
    shortlist.offer(checkpoint(books, piles), workload);
    shortlist.offer(exposeFailures(books, piles), workload);
    shortlist.offer(reviewCancels(books, piles), workload);
    shortlist.offer(fewerCpus(books, piles), workload);
    shortlist.offer(lessMemory(books, piles, bytesPerCpu), workload);
  }

  const changes = shortlist.best().map(({ proposal, workload: index }): Change => {
    const { kind, saved, isUpperBound, rows, words } = proposal;
    const workload = index === undefined ? undefined : workloads.describe(index);
    const lastSeen = books.moment(rows[rows.length - 1]);
    return {
      kind,
      ...words(workloadInWords(workload ?? {})),
      workload,
      saved,
      isUpperBound,
      exampleJobs: exampleJobs(books.history, rows),
      lastSeen: Number.isNaN(lastSeen) ? undefined : lastSeen,
    };
  });
  const changeTotals = [...shortlist.totals.values()]
    .sort((one, other) => other.worth - one.worth)
    .map(({ kind, places, saved, isUpperBound }) => {
      return { kind, places, saved: books.amount(saved), isUpperBound };
    });
  return { changes, changeTotals };
}
