import { resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import type { RunOptions } from "../commands/run/index.ts";
import { countFlag, durationFlag } from "./flags.ts";
import { refuseFlagsFor } from "./foreign-flags.ts";

export interface KubernetesFlags {
  kubeconfig?: string;
  context?: string;
  namespace?: string;
  image?: string;
  volume?: string[];
  workingDir?: string;
  label?: Record<string, string>;
  podTemplate?: string;
  maxPods?: number;
  startPatience?: number;
}

function addLabel(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError("Write it as name=value.");
  return { ...earlier, [name]: value };
}

export function addKubernetesFlags(command: Command): Command {
  return command
    .option("--kubeconfig <file>", "the kubeconfig (default: as for kubectl)")
    .option("--context <name>", "its context (default: the current one)")
    .option("--namespace <name>", "the namespace (default: the context's)")
    .option("--image <name>", "the image for jobs that name none")
    .option(
      "--volume <from:to>",
      "a claim or a node's folder to mount, such as data:/data; may be repeated",
      (text: string, earlier: string[] = []) => [...earlier, text],
    )
    .option("--working-dir <dir>", "the folder in the pod that commands run in")
    .option("--label <name=value>", "a label for Jobs and pods; may be repeated", addLabel)
    .option("--pod-template <file>", "a YAML file with the pod that each attempt starts from")
    .option("--max-pods <n>", "the most pods to have at once (default: 1000)", countFlag(1))
    .option(
      "--start-patience <time>",
      "how long to bear with a pod that cannot start (default: 1m)",
      durationFlag,
    );
}

/** Nothing unless the batch runs on Kubernetes. Elsewhere these flags are refused. */
export function kubernetesOptions(flags: KubernetesFlags, on: string): RunOptions["kubernetes"] {
  const { kubeconfig, context, namespace, image, workingDir, podTemplate, maxPods } = flags;
  const { volume, label, startPatience } = flags;
  const same = { context, namespace, image, workingDir, maxPods };
  if (on === "kubernetes") {
    return {
      ...same,
      // A later `cancel` may be typed in another folder.
      kubeconfig: kubeconfig && resolve(kubeconfig),
      podTemplate: podTemplate && resolve(podTemplate),
      volumes: volume,
      labels: label,
      startPatienceSeconds: startPatience,
    };
  }
  const all = { ...same, kubeconfig, podTemplate, volume, label, startPatience };
  return refuseFlagsFor("Kubernetes", all);
}
