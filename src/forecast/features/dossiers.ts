import type { Dictionary } from "../../core/dictionary.ts";
import { type AttemptId, type JobId, type JobRequest, NONE } from "../../core/jobs.ts";
import { OUTCOME_CODES } from "../../core/outcome.ts";
import type { View } from "../../core/policies.ts";
import { LIKELY, MEDIAN } from "../advice.ts";
import { isTelling, type Siblings } from "../siblings.ts";
import { writeOutset } from "./age.ts";
import {
  AGE_COLUMN,
  LEANING_COLUMN,
  LOAD_COLUMN,
  rowWidth,
  writeRecord,
  writeStatic,
} from "./columns.ts";
import { type Burst, type Dossier, DossierPool } from "./dossier.ts";
import { CLOSE_KINSHIPS, KINSHIPS, Kin, Kinships } from "./kinships.ts";
import { Leanings } from "./leanings.ts";
import { Load, levelOf } from "./load.ts";
import { type Ending, Field } from "./records.ts";

/** Identical submissions with no longer pause than this are one burst. */
const BURST_GAP_SECONDS = 60;
/** Past this place in a burst, jobs submitted in one instant share a dossier, to bound memory. */
const DISTINCT_PLACES = 64;

/** Keeps the running records, and a dossier on each job until its first attempt ends. */
export class Dossiers {
  readonly #kinships = new Kinships();
  readonly #records = this.#kinships.records;
  readonly #leanings = new Leanings();
  readonly #siblings: Siblings;
  readonly #labels: Dictionary;
  readonly #pool: DossierPool;
  readonly #found: number[] = KINSHIPS.map(() => 0);
  #byJob: (Dossier | undefined)[] = [];
  /** By family: its latest burst. */
  readonly #bursts: Burst[] = [];
  #load: Load | undefined;

  constructor(siblings: Siblings, labels: Dictionary, hasLoad: boolean) {
    this.#siblings = siblings;
    this.#labels = labels;
    this.#pool = new DossierPool(rowWidth(hasLoad));
    if (hasLoad) this.#load = new Load();
  }

  startOver(): void {
    this.#byJob = [];
    for (const burst of this.#bursts) burst.shared = undefined;
    this.#records.closeAll();
    this.#load &&= new Load();
  }

  of(job: JobId): Dossier | undefined {
    return this.#byJob[job];
  }

  /** How many of a job's twins have ended since its dossier was written. */
  newsSince({ records, twinsEnded }: Dossier): number {
    return this.#records.values[records[Kin.twin] + Field.ended] - twinsEnded;
  }

  submitted(view: View, job: JobId, request: JobRequest): void {
    const { now } = view;
    const records = this.#found;
    const family = this.#kinships.find(view, job, this.#siblings.owner(job), request, records);
    const { values } = this.#records;
    const gapSeconds = now - values[records[Kin.twin] + Field.lastSubmit];
    if (!(gapSeconds >= 0 && gapSeconds <= BURST_GAP_SECONDS)) {
      this.#bursts[family] = { size: 0, shared: undefined };
    }
    const burst = this.#bursts[family];
    burst.size++;
    const dossier = (gapSeconds === 0 && burst.shared) || this.#write(view, job, request, burst);
    if (burst.size >= DISTINCT_PLACES) burst.shared = dossier;
    dossier.holders++;
    this.#byJob[job] = dossier;

    for (let kin = 0; kin < CLOSE_KINSHIPS; kin++) this.#records.submitted(records[kin], now);
    values[records[Kin.owner] + Field.lastCpus] = request.cpus;
    values[records[Kin.owner] + Field.lastMemory] = request.memoryBytes || NaN;
    values[records[Kin.owner] + Field.lastLimit] = request.limitSeconds || NaN;
    this.#load?.arrived(now, dossier.level, dossier.tasks);
  }

  started(view: View, attempt: AttemptId): void {
    const { attempts, jobs } = view;
    const job = attempts.job[attempt];
    const held = this.#byJob[job];
    if (held === undefined || attempts.isCopy[attempt]) return;
    const dossier = this.#pool.unshared(held);
    this.#byJob[job] = dossier;
    dossier.hasStarted = true;

    const node = this.#nodeRecord(view, attempt);
    const { values } = this.#records;
    const { records, row } = dossier;
    const start = attempts.start[attempt];
    const nodeFailureShare = node === NONE ? NaN : values[node + Field.slowShare];
    const waitSeconds = start - jobs.submit[job];
    writeOutset({ values, records, waitSeconds, nodeFailureShare }, row, AGE_COLUMN);
    for (let kin = 0; kin < CLOSE_KINSHIPS; kin++) this.#records.started(records[kin], start);
  }

  /** Closes the job's dossier, and brings the records of its kin up to date. */
  ended(view: View, attempt: AttemptId, hasLesson: boolean): void {
    const { attempts, now } = view;
    const job = attempts.job[attempt];
    const dossier = this.#byJob[job];
    if (dossier === undefined || attempts.isCopy[attempt]) return;
    for (let kin = 0; kin < CLOSE_KINSHIPS; kin++) {
      this.#records.closed(dossier.records[kin], dossier.hasStarted, now);
    }
    this.#load?.left(now, dossier.level, dossier.tasks);
    if (hasLesson && isTelling(attempts.outcome[attempt])) this.#learn(view, attempt, dossier);
    this.#byJob[job] = undefined;
    this.#pool.release(dossier);
  }

  #learn(view: View, attempt: AttemptId, { records, row, burst }: Dossier): void {
    const { attempts, jobs } = view;
    const outcome = attempts.outcome[attempt];
    const seconds = attempts.end[attempt] - attempts.start[attempt];
    const ending: Ending = {
      outcome,
      failure: Number(outcome !== OUTCOME_CODES.completed),
      submit: jobs.submit[attempts.job[attempt]],
      end: attempts.end[attempt],
      seconds,
      logSeconds: Math.log1p(seconds),
      limitShare: seconds / (attempts.limitSeconds[attempt] || NaN),
      burstWeight: 1 / burst.size,
    };
    this.#leanings.learn(this.#records.values, records, row, ending.failure, ending.burstWeight);
    for (const record of records) this.#records.ended(record, ending);
    for (let kin = 0; kin < CLOSE_KINSHIPS; kin++)
      this.#records.endedInDetail(records[kin], ending);
    const node = this.#nodeRecord(view, attempt);
    if (node !== NONE) this.#records.ended(node, ending);
  }

  #write(view: View, job: JobId, request: JobRequest, burst: Burst): Dossier {
    const { now } = view;
    const { values } = this.#records;
    const dossier = this.#pool.take(this.#found, burst);
    const { records, row } = dossier;
    dossier.twinsEnded = values[records[Kin.twin] + Field.ended];
    dossier.level = levelOf(request);
    dossier.tasks = request.tasks || 1;

    const owner = this.#siblings.owner(job);
    const burstPlace = burst.size;
    const usualSeconds = this.#siblings.closest(view, job).runTimes.quantile(MEDIAN);
    const usualPeakBytes = this.#siblings.sharingNeeds(view, job).peaks.quantile(LIKELY);
    writeStatic(request, view.jobs.queue[job], row);
    const known = { now, values, records, owner, burstPlace, usualSeconds, usualPeakBytes };
    writeRecord(request, known, row);
    row[LEANING_COLUMN] = this.#leanings.chance(values, records, row);
    if (this.#load) row.set(this.#load.featuresAt(now, dossier.level), LOAD_COLUMN);
    return dossier;
  }

  #nodeRecord({ attempts, cluster }: View, attempt: AttemptId): number {
    const node = attempts.node[attempt];
    if (node === NONE) return NONE;
    return this.#kinships.recordOfNode(this.#labels.intern(cluster.nodes[node].name));
  }
}
