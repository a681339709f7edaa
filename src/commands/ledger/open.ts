import { InputError } from "../../core/errors.ts";
import type { Forecaster } from "../../core/forecaster.ts";
import { Engine } from "../../engine/engine.ts";
import { createForecaster } from "../../forecast/forecasters.ts";
import { type BatchRecord, findSource, listBatches } from "../../journal/batches.ts";
import { Store } from "../../journal/store.ts";
import { Ledger } from "./ledger.ts";

export const DEFAULT_STATE = ".forestall";

export interface BatchChoice {
  /** The state folder: `.forestall` by default. */
  state?: string;
  /** The batch's jobs file. By default, the batch that ran last. */
  batch?: string;
}

/** The batches that the choice allows, the likeliest first. */
export function chosenBatches(store: Store, { batch }: BatchChoice): BatchRecord[] {
  const wanted = batch === undefined ? undefined : (findSource(store, batch)?.batch ?? NaN);
  const found = listBatches(store).filter(({ id }) => wanted === undefined || id === wanted);
  if (found.length > 0) return found;
  throw new InputError(
    `${batch ?? "Nothing"} has ${batch ? "not " : ""}been run with the state in ${store.folder}.`,
  );
}

/** A batch as its journal has it, with no policies. `catchUp` follows a run that is under way. */
export function readLedger(
  store: Store,
  batch: BatchRecord,
  forecaster: Forecaster = createForecaster("last"),
): Ledger {
  const ledger = new Ledger(
    store,
    batch,
    new Engine({ nodes: [], abilities: new Set(), forecaster }),
  );
  ledger.catchUp();
  return ledger;
}

export async function withStore<Result>(
  { state = DEFAULT_STATE }: BatchChoice,
  work: (store: Store) => Result | Promise<Result>,
): Promise<Result> {
  const store = Store.open(state);
  try {
    return await work(store);
  } finally {
    store.close();
  }
}
