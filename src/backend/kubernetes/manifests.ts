import { createHash, randomBytes } from "node:crypto";
import { resolve } from "node:path";
import type {
  V1Container,
  V1EnvVar,
  V1Job,
  V1PodSpec,
  V1PodTemplateSpec,
} from "@kubernetes/client-node";
import type { Launch } from "../../core/backend.ts";
import { InputError } from "../../core/errors.ts";
import { DAY, MINUTE } from "../../core/units.ts";
import { jobVariables } from "../job-shell.ts";
import { affinityOf, type Whereabouts } from "./affinity.ts";
import { BATCH_LABEL, COPY_LABEL, NAME_ANNOTATION, QUEUE_LABEL } from "./labels.ts";
import { commandWords, isBare, launcherWords } from "./launcher.ts";
import type { KubernetesOptions, PodSettings } from "./options.ts";
import { parseVolume, readPodTemplate } from "./pod-template.ts";

/** A pod's deadline also counts the pulling of its image, so it only backs up the launcher. */
const DEADLINE_MARGIN_SECONDS = 30 * MINUTE;
/** For a batch that nobody comes back to. */
const KEEP_SECONDS = 30 * DAY;
/** A pod's host name is its Job's name and its index, in at most 63 characters. */
const NAME_LENGTH = 59;

/** Kubernetes would expand `$(NAME)` in a command or a variable, and turn `$$` into `$`. */
const literal = (text: string): string => text.split("$").join("$$");

/** Never the same twice, since an attempt that is withdrawn may lead a second Job. */
export function newJobName({ name, token }: Launch): string {
  const end = `${randomBytes(3).toString("hex")}-${token}`;
  const slug = name.toLowerCase().replace(/[^a-z\d]+/g, "-");
  const start = slug.slice(0, NAME_LENGTH - end.length - 1).replace(/^-|-$/g, "");
  return `${start || "job"}-${end}`;
}

/** Writes the Jobs of one batch. */
export class Manifests {
  readonly #options: KubernetesOptions;
  readonly #batchToken: string;
  readonly #templates = new Map<string, V1PodTemplateSpec>();

  constructor(options: KubernetesOptions, batchToken: string) {
    this.#options = options;
    this.#batchToken = batchToken;
  }

  /** Equal for attempts that can be indexes of one Job. */
  shapeOf(launch: Launch): string {
    // A queue admits a Job whole, so one of many pods would wait for room for them all.
    const isQueued = QUEUE_LABEL in this.#labelsOf(launch);
    if (isQueued || isBare(launch)) return launch.token;
    const { name, cpus, memoryBytes, gpus, limitSeconds, shunnedNodes, command } = launch;
    const { image, warning, kubernetes, folder } = command;
    const sizes = [cpus, memoryBytes, gpus, limitSeconds];
    return JSON.stringify([name, sizes, shunnedNodes, image, warning, kubernetes, folder]);
  }

  /** An Indexed Job that runs each of these attempts once, and retries none. */
  jobOf(name: string, launches: readonly (Launch | undefined)[], where: Whereabouts): V1Job {
    const model = launches.find((launch) => launch !== undefined) as Launch;
    const labels = this.#labelsOf(model);
    if (where.isCopy) {
      const job = `${this.#batchToken} ${model.key}`;
      labels[COPY_LABEL] = createHash("sha256").update(job).digest("hex").slice(0, 32);
    }
    const annotations = { [NAME_ANNOTATION]: model.name };
    const template = this.#templateOf(model);
    const spec = this.#podOf(launches, model, template.spec);
    spec.affinity = affinityOf(spec.affinity, where, labels[COPY_LABEL]);
    return {
      apiVersion: "batch/v1",
      kind: "Job",
      metadata: { name, labels, annotations },
      spec: {
        completionMode: "Indexed",
        completions: launches.length,
        parallelism: launches.length,
        backoffLimitPerIndex: 0,
        podReplacementPolicy: "Failed",
        ttlSecondsAfterFinished: KEEP_SECONDS,
        template: {
          metadata: { labels, annotations: { ...template.metadata?.annotations, ...annotations } },
          spec,
        },
      },
    };
  }

  #podOf(launches: readonly (Launch | undefined)[], model: Launch, given?: V1PodSpec): V1PodSpec {
    const own = settingsOf(model);
    const written = [...(this.#options.volumes ?? []), ...(own.volumes ?? [])];
    const volumes = written.map(parseVolume);
    const [first, ...others] = given?.containers ?? [];
    const main = this.#containerOf(launches, model, first);
    main.volumeMounts = [...(main.volumeMounts ?? []), ...volumes.map(([, mount]) => mount)];
    const marginSeconds = isBare(model) ? 0 : DEADLINE_MARGIN_SECONDS;
    return {
      // A job gets the cluster's credentials only if its template names an account.
      automountServiceAccountToken: given?.serviceAccountName ? undefined : false,
      enableServiceLinks: false,
      ...given,
      ...(model.limitSeconds > 0 && {
        activeDeadlineSeconds: Math.ceil(model.limitSeconds) + marginSeconds,
      }),
      restartPolicy: "Never",
      containers: [main, ...others],
      volumes: [...(given?.volumes ?? []), ...volumes.map(([volume]) => volume)],
      nodeSelector: { ...given?.nodeSelector, ...this.#options.nodeSelector, ...own.nodeSelector },
    };
  }

  #containerOf(
    launches: readonly (Launch | undefined)[],
    model: Launch,
    given: Partial<V1Container> = {},
  ): V1Container {
    const image = model.command.image ?? this.#options.image ?? given.image;
    if (!image) throw new InputError('it has no image. Give it "image:", or use --image.');
    const limits: Record<string, string> = {};
    if (model.memoryBytes > 0) limits.memory = String(Math.ceil(model.memoryBytes));
    if (model.gpus > 0) limits["nvidia.com/gpu"] = String(Math.ceil(model.gpus));
    const cpu = `${Math.ceil(model.cpus * 1000)}m`;
    // A quota may insist on a CPU limit. A template asks for one by having any.
    if (given.resources?.limits?.cpu !== undefined) limits.cpu = cpu;

    const variables = isBare(model) ? Object.entries(jobVariables(model)) : [];
    const env: V1EnvVar[] = [
      ...(given.env ?? []),
      { name: "FORESTALL_NODE", valueFrom: { fieldRef: { fieldPath: "spec.nodeName" } } },
      ...variables.map(([name, value]) => ({ name, value: literal(value) })),
    ];
    return {
      name: "job",
      ...given,
      image,
      command: (isBare(model) ? commandWords(model) : launcherWords(launches, model)).map(literal),
      args: undefined,
      env,
      workingDir: settingsOf(model).workingDir ?? this.#options.workingDir ?? given.workingDir,
      terminationMessagePath: undefined,
      resources: {
        ...given.resources,
        requests: { ...given.resources?.requests, ...limits, cpu },
        limits: { ...given.resources?.limits, ...limits },
      },
    };
  }

  #labelsOf(launch: Launch): Record<string, string> {
    return {
      "app.kubernetes.io/managed-by": "forestall",
      ...this.#templateOf(launch).metadata?.labels,
      ...this.#options.labels,
      ...settingsOf(launch).labels,
      [BATCH_LABEL]: this.#batchToken,
    };
  }

  #templateOf(launch: Launch): V1PodTemplateSpec {
    const { podTemplate } = settingsOf(launch);
    const path = podTemplate
      ? resolve(launch.command.folder, podTemplate)
      : this.#options.podTemplate;
    if (path === undefined) return {};
    const template = this.#templates.get(path) ?? readPodTemplate(path);
    this.#templates.set(path, template);
    return template;
  }
}

export function settingsOf({ command }: Pick<Launch, "command">): PodSettings {
  return command.kubernetes ?? {};
}
