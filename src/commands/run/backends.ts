import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { KubernetesOptions } from "../../backend/kubernetes/options.ts";
import type { SlurmOptions } from "../../backend/slurm/settings.ts";
import type { Backend, BackendSettings } from "../../core/backend.ts";
import { InputError } from "../../core/errors.ts";
import type { NodeSpec } from "../../core/nodes.ts";
import { type BatchRecord, batchFolder } from "../../journal/batches.ts";
import type { Store } from "../../journal/store.ts";
import type { RunHooks } from "./controller.ts";
import type { Inbox } from "./inbox.ts";

/** Where a batch runs. The journal keeps it, so that `cancel` can reach jobs with no controller. */
export type Venue =
  | { on: "local"; nodes: readonly NodeSpec[] }
  | { on: "slurm"; options: SlurmOptions }
  | { on: "kubernetes"; options: KubernetesOptions }
  | { on: "custom"; open?(settings: BackendSettings): Promise<Backend> };

export async function openBackend(
  venue: Venue,
  store: Store,
  batch: BatchRecord,
  inbox: Inbox,
  hooks: RunHooks,
): Promise<Backend> {
  const settings: BackendSettings = {
    folder: join(batchFolder(store, batch), "claims"),
    batchToken: batch.token,
    report: (event) => inbox.report(event),
    say: (message) => hooks.onNotice?.({ kind: "said", text: () => message }),
    fail: (error) => inbox.fail(error),
  };
  mkdirSync(settings.folder, { recursive: true });
  switch (venue.on) {
    case "local":
      return (await import("../../backend/local/local.ts")).openLocal(settings, [...venue.nodes]);
    case "slurm":
      return (await import("../../backend/slurm/slurm.ts")).openSlurm(settings, venue.options);
    case "kubernetes": {
      const { openKubernetes } = await import("../../backend/kubernetes/kubernetes.ts");
      return openKubernetes(settings, venue.options);
    }
    case "custom":
      if (venue.open !== undefined) return venue.open(settings);
      throw new InputError(
        "The cancel is recorded. The batch's own backend will act on it when it next runs.",
      );
  }
}
