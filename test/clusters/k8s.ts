// A real Kubernetes cluster for a test or a benchmark. Nothing here uses the caller's kubeconfig.
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { bringUp, freePorts, hireJanitor, scriptPath } from "./grounds.ts";

const EXAMPLES = scriptPath("../../examples/kubernetes");
/** Kubernetes itself is installed here once, and kept for later clusters. */
const TOOLS = process.env.K8S_TOOLS ?? "/var/cache/forestall-kubernetes";
const execute = promisify(execFile);

export const IMAGE = "localhost/busybox:local";

export type Part = "n1" | "n2" | "apiserver" | "controller-manager" | "scheduler";

/** A namespace, and a kubeconfig that has the least role there and no other right. */
export interface Tenant {
  readonly namespace: string;
  readonly kubeconfig: string;
  /** As the administrator, in this namespace. */
  kubectl(...words: string[]): Promise<string>;
  create(object: object): Promise<string>;
  /** Adds the optional right to list nodes. */
  showNodes(): Promise<void>;
  /** The calls that have been made with its kubeconfig, such as `get pods/log`. */
  calls(): { what: string; at: number }[];
}

/** Two nodes, n1 and n2, of 2 CPUs and 1.7G each. They see this machine's files, and can pull no image. */
export class KubernetesCluster {
  /** Short, because it holds Unix sockets. */
  readonly folder: string = mkdtempSync("/tmp/k8s-");
  /** What the administrator has: `kubectl`, and a kubeconfig. */
  readonly env = {
    PATH: `${TOOLS}/bin:${process.env.PATH}`,
    KUBECONFIG: join(this.folder, "etc/admin.conf"),
    KUBECACHEDIR: join(this.folder, "kubectl-cache"),
  };
  readonly stop = hireJanitor("k8s-down.sh", this.folder);
  readonly #port: number;
  #tenantCount = 0;

  constructor(port: number) {
    this.#port = port;
  }

  /** Starts whatever is down. */
  async revive(): Promise<void> {
    const env = { ...process.env, K8S_PORT: String(this.#port), K8S_TOOLS: TOOLS };
    await execute(scriptPath("k8s-up.sh"), [this.folder], { env, maxBuffer: 2 ** 26 });
  }

  /** Cuts the power of one part. */
  async crash(part: Part): Promise<void> {
    await execute(scriptPath("k8s-down.sh"), [this.folder, part]);
  }

  async kubectl(words: string[], input = ""): Promise<string> {
    const called = execute(join(TOOLS, "bin/kubectl"), words, {
      env: this.env,
      maxBuffer: 2 ** 28,
    });
    called.child.stdin?.on("error", () => {}).end(input);
    return (await called).stdout.trim();
  }

  async tenant(): Promise<Tenant> {
    const namespace = `team-${++this.#tenantCount}`;
    const kubectl = (...words: string[]) => this.kubectl(["-n", namespace, ...words]);
    await this.kubectl(["create", "namespace", namespace]);
    await kubectl("create", "-f", join(EXAMPLES, "role.yaml"));
    await kubectl("wait", "--for=create", "--timeout=120s", "serviceaccount/default");
    const token = await kubectl("create", "token", "forestall");

    const kubeconfig = join(this.folder, `${namespace}.conf`);
    const admin = readFileSync(this.env.KUBECONFIG, "utf8");
    writeFileSync(
      kubeconfig,
      admin.replace(/token: "\w+"/, `token: "${token}"`).replace(": default", `: ${namespace}`),
    );
    return {
      namespace,
      kubeconfig,
      kubectl,
      create: (object) =>
        this.kubectl(["-n", namespace, "create", "-f", "-"], JSON.stringify(object)),
      async showNodes() {
        await kubectl("apply", "-f", join(EXAMPLES, "nodes-role.yaml"));
        const binding = [
          "--clusterrole=forestall-nodes",
          `--serviceaccount=${namespace}:forestall`,
        ];
        await kubectl("create", "clusterrolebinding", namespace, ...binding);
      },
      calls: () => this.#callsOf(`"system:serviceaccount:${namespace}:forestall"`),
    };
  }

  /** A new folder that every node sees, holding these files. */
  workFolder(files: Record<string, string> = {}): string {
    const folder = mkdtempSync(join(this.folder, "case-"));
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    return folder;
  }

  #callsOf(user: string): { what: string; at: number }[] {
    const lines = readFileSync(join(this.folder, "log/audit.log"), "utf8").split("\n").slice(0, -1);
    return lines
      .filter((line) => line.includes(user))
      .map((line) => {
        const { verb, objectRef, requestURI, requestReceivedTimestamp } = JSON.parse(line);
        const resource = [objectRef?.resource, objectRef?.subresource].filter(Boolean).join("/");
        const at = Date.parse(requestReceivedTimestamp) / 1000;
        return { what: `${verb} ${resource || requestURI}`, at };
      });
  }
}

/** Needs root. */
export function startCluster(): Promise<KubernetesCluster> {
  return bringUp(async () => new KubernetesCluster(await freePorts(1)));
}
