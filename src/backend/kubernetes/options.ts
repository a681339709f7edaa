/** What a jobs file may say under `kubernetes:`. A job's own settings are added to the run's. */
export interface PodSettings {
  /** `claim:/data`, `/on/node:/data`, `secret/name:/keys` or `configmap/name:/etc/x`; add `:ro`. */
  readonly volumes?: readonly string[];
  readonly labels?: Readonly<Record<string, string>>;
  readonly nodeSelector?: Readonly<Record<string, string>>;
  readonly workingDir?: string;
  /** A YAML file with the pod that every attempt starts from. */
  readonly podTemplate?: string;
}

/** The journal keeps these, so they hold paths and names, and never a credential. */
export interface KubernetesOptions extends PodSettings {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly namespace?: string;
  /** For jobs that name none. */
  readonly image?: string;
  /** The most attempts to have in the cluster at once. */
  readonly maxPods?: number;
  /** How long a pod may be plainly unable to start before it is given up. */
  readonly startPatienceSeconds?: number;
}
