import { RowSupply } from "./rows.ts";

/** Identical jobs that were submitted together. */
export interface Burst {
  size: number;
  /** In a large burst, the dossier that a job submitted in the same instant may share. */
  shared: Dossier | undefined;
}

/** What was known of a job when it was submitted, and once it has started, at that moment too. */
export interface Dossier {
  readonly row: Float32Array;
  /** In the order of `KINSHIPS`. */
  readonly records: number[];
  /** Changes whenever the dossier is given to another job. */
  serial: number;
  burst: Burst;
  holders: number;
  hasStarted: boolean;
  twinsEnded: number;
  /** What the model of failure said, and which fit of it that was: 0 for none. */
  modelChance: number;
  modelFit: number;
  /** For the cluster's load. */
  level: number;
  tasks: number;
}

/** Reuses the dossiers of jobs that have ended. */
export class DossierPool {
  readonly #rows: RowSupply;
  readonly #free: Dossier[] = [];
  #serial = 0;

  constructor(rowWidth: number) {
    this.#rows = new RowSupply(rowWidth);
  }

  take(records: readonly number[], burst: Burst): Dossier {
    const dossier = this.#free.pop() ?? {
      row: this.#rows.next(),
      records: [...records],
      serial: 0,
      burst,
      holders: 0,
      hasStarted: false,
      twinsEnded: 0,
      modelChance: 0,
      modelFit: 0,
      level: 0,
      tasks: 0,
    };
    for (let kin = 0; kin < records.length; kin++) dossier.records[kin] = records[kin];
    dossier.serial = ++this.#serial;
    dossier.burst = burst;
    dossier.hasStarted = false;
    dossier.modelFit = 0;
    return dossier;
  }

  /** The dossier itself if it has one holder, or else a copy for one of them. */
  unshared(dossier: Dossier): Dossier {
    if (dossier.holders === 1) {
      this.#stopSharing(dossier);
      return dossier;
    }
    const copy = this.take(dossier.records, dossier.burst);
    copy.row.set(dossier.row);
    copy.twinsEnded = dossier.twinsEnded;
    copy.level = dossier.level;
    copy.tasks = dossier.tasks;
    copy.holders++;
    dossier.holders--;
    return copy;
  }

  release(dossier: Dossier): void {
    if (--dossier.holders > 0) return;
    this.#stopSharing(dossier);
    this.#free.push(dossier);
  }

  #stopSharing(dossier: Dossier): void {
    if (dossier.burst.shared === dossier) dossier.burst.shared = undefined;
  }
}
