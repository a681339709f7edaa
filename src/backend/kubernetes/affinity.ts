import type { V1Affinity, V1NodeSelectorRequirement } from "@kubernetes/client-node";
import { COPY_LABEL } from "./labels.ts";

/** Where a Job's pods should not go. */
export interface Whereabouts {
  readonly avoided: readonly string[];
  /** Taken only if no other node has room. */
  readonly shunned: readonly string[];
  /** Whether another attempt of the same job is live. */
  readonly isCopy: boolean;
}

const STRONGEST = 100;

/** A requirement on a field takes one value only. */
function noneOf(nodes: readonly string[]): V1NodeSelectorRequirement[] {
  return nodes.map((node) => ({ key: "metadata.name", operator: "NotIn", values: [node] }));
}

/** Adds to what a pod template asks for, and lifts none of it. */
export function affinityOf(
  given: V1Affinity | undefined,
  { avoided, shunned }: Whereabouts,
  copyOf: string | undefined,
): V1Affinity {
  const affinity = structuredClone(given ?? {});
  if (avoided.length > 0) {
    affinity.nodeAffinity ??= {};
    const required = affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution;
    // A node need match only one term, so each must exclude them.
    const nodeSelectorTerms = (required?.nodeSelectorTerms ?? [{}]).map((term) => ({
      ...term,
      matchFields: [...(term.matchFields ?? []), ...noneOf(avoided)],
    }));
    affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution = { nodeSelectorTerms };
  }
  if (shunned.length > 0) {
    affinity.nodeAffinity ??= {};
    affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution ??= [];
    affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution.push({
      weight: STRONGEST,
      preference: { matchFields: noneOf(shunned) },
    });
  }
  if (copyOf !== undefined) {
    const labelSelector = { matchLabels: { [COPY_LABEL]: copyOf } };
    affinity.podAntiAffinity ??= {};
    affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution ??= [];
    affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution.push({
      weight: STRONGEST,
      podAffinityTerm: { labelSelector, topologyKey: "kubernetes.io/hostname" },
    });
  }
  return affinity;
}
