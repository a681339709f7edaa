import { Engine } from "../../engine/engine.ts";
import { createForecaster } from "../../forecast/forecasters.ts";
import type { BatchRecord } from "../../journal/batches.ts";
import type { Lease } from "../../journal/lease.ts";
import { Ledger } from "../ledger/ledger.ts";
import { LedgerWriter } from "../ledger/writer.ts";
import { loadRemedy } from "../policies.ts";
import { openBackend, type Venue } from "./backends.ts";
import { Controller } from "./controller.ts";
import { Inbox } from "./inbox.ts";

/** Stops the cancelled jobs of a batch that has lost its controller. It starts nothing. */
export async function stopLeftovers(lease: Lease, batch: BatchRecord): Promise<void> {
  const inbox = new Inbox();
  const venue: Venue = JSON.parse(batch.backend);
  const backend = await openBackend(venue, lease.store, batch, inbox, {});
  try {
    const { abilities } = backend;
    const remedy = await loadRemedy("adaptive");
    const engine = new Engine({
      nodes: [],
      abilities,
      forecaster: createForecaster("last"),
      remedy,
    });
    const writer = new LedgerWriter(new Ledger(lease.store, batch, engine), lease);
    const controller = new Controller(writer, venue, backend, inbox, {});
    writer.record({ kind: "paused" });
    const { attempts, liveAttempts } = engine.view;
    await controller.run(
      () => !Array.from(liveAttempts).some((attempt) => attempts.isStopping[attempt]),
    );
  } finally {
    await backend.close();
  }
}
