import { InputError } from "../commands/vocabulary.ts";

/** Refuses the first of a cluster's flags that was given, in a run that goes elsewhere. */
export function refuseFlagsFor(cluster: "Slurm" | "Kubernetes", flags: object): undefined {
  const [given] = Object.entries(flags).find(([, value]) => value !== undefined) ?? [];
  if (given === undefined) return undefined;
  const flag = given.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`);
  throw new InputError(
    `--${flag} is for ${cluster}. Add --on ${cluster.toLowerCase()}, or leave it out.`,
  );
}
