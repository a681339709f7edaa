import { KeyIndex } from "../../core/key-index.ts";
import { HistoryBuilder, type Numbers, type Texts } from "../builder.ts";
import { EventLog } from "./events.ts";

/** The jobs of a trace, or its tasks: a row for each, and their events. */
export class Subjects {
  readonly table: HistoryBuilder = new HistoryBuilder();
  readonly events: EventLog = new EventLog();
  readonly jobId: Numbers = this.table.scratch("job id");
  readonly firstSeen: Numbers = this.table.scratch("first seen");
  readonly user: Texts = this.table.texts("user");
  readonly name: Texts = this.table.texts("name");
  readonly nodes: Texts = this.table.texts("nodes");
  readonly schedulingClass: Numbers = this.table.extraNumbers("scheduling_class", "at-submission");
  readonly priority: Numbers = this.table.numbers("priority");
  readonly cpus: Numbers = this.table.numbers("cpus");
  readonly memory: Numbers = this.table.numbers("memoryBytes");
  readonly disk: Numbers = this.table.numbers("diskBytes");
  readonly #rows = new KeyIndex();

  /** The row of a job, or of one of its tasks, or -1. */
  find(jobId: number, index: number = -1): number {
    return this.#rows.begin(jobId).and(index).find();
  }

  /** The same, added if it is new. */
  rowOf(jobId: number, index: number = -1): number {
    const row = this.#rows.begin(jobId).and(index).intern();
    if (row < this.table.length) return row;
    const { job } = this.table;
    this.table.add();
    this.jobId.values[row] = jobId;
    job.codes[row] = job.labels.appendText(index < 0 ? `${jobId}` : `${jobId}/${index}`);
    return row;
  }
}
