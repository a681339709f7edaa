import { createForecaster } from "../../forecast/forecasters.ts";
import type { BatchRecord } from "../../journal/batches.ts";
import { storedHistory } from "../../journal/history.ts";
import { Store } from "../../journal/store.ts";
import { learnFrom } from "../learn-history.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { type BatchChoice, chosenBatches, DEFAULT_STATE, readLedger } from "../ledger/open.ts";
import { batchScene } from "./batch-scene.ts";
import type { Scene } from "./scene.ts";

/** The rule behind the risks looks only at the last few similar jobs. */
const MOST_ATTEMPTS_LEARNED = 10_000;

/** A batch as its journal grows. Unless one is named, it moves on to each batch that is run. */
export class Follower {
  readonly #choice: BatchChoice;
  readonly #store: Store;
  #ledger: Ledger;

  constructor(choice: BatchChoice = {}) {
    this.#choice = choice;
    this.#store = Store.open(choice.state ?? DEFAULT_STATE);
    try {
      this.#ledger = this.#read(chosenBatches(this.#store, choice)[0]);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** As of now. */
  scene(): Scene {
    const [batch] = chosenBatches(this.#store, this.#choice);
    if (batch.id !== this.#ledger.batch.id) this.#ledger = this.#read(batch);
    this.#ledger.batch.backend = batch.backend;
    this.#ledger.catchUp();
    return batchScene(this.#ledger);
  }

  close(): void {
    this.#store.close();
  }

  #read(batch: BatchRecord): Ledger {
    const forecaster = createForecaster("last");
    const others = { exceptBatch: batch.id, latest: MOST_ATTEMPTS_LEARNED };
    learnFrom(storedHistory(this.#store, others), forecaster);
    return readLedger(this.#store, batch, forecaster);
  }
}
