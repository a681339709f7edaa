import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { KubeConfig } from "@kubernetes/client-node";
import { InputError } from "../../core/errors.ts";
import { chooseName } from "../../core/suggest.ts";
import type { KubernetesOptions } from "./options.ts";

/** Where a batch's Jobs are. */
export interface Place {
  readonly context: string;
  readonly server: string;
  readonly namespace: string;
}

export interface Connection extends Place {
  readonly config: KubeConfig;
}

/** A batch that still has Jobs goes back to their place, whatever the current context now is. */
export function chooseConnection(options: KubernetesOptions, earlier?: Place): Connection {
  const config = loadConfig(options.kubeconfig);
  const known = config.contexts.map(({ name }) => name);
  const remembered = known.find((name) => name === earlier?.context);
  const wanted = options.context ?? remembered ?? config.currentContext;
  if (!wanted) {
    throw new InputError(`No context is current. Choose one with --context: ${known.join(", ")}.`);
  }
  const context = chooseName("context", wanted, known);
  config.setCurrentContext(context);
  const server = config.getCurrentCluster()?.server;
  if (!server) throw new InputError(`The context "${context}" names no known cluster. Add it.`);
  const namespace =
    options.namespace ??
    earlier?.namespace ??
    (config.getContextObject(context)?.namespace || "default");
  if (!/^[a-z\d]([-a-z\d]{0,61}[a-z\d])?$/.test(namespace)) {
    throw new InputError(
      `"${namespace}" is not a namespace. Use lower-case letters, digits and -.`,
    );
  }
  const isElsewhere = earlier && earlier.server !== server && earlier.context !== context;
  if (earlier && (isElsewhere || earlier.namespace !== namespace)) {
    throw new InputError(
      `This batch still has Jobs in the namespace "${earlier.namespace}" of the context ` +
        `"${earlier.context}" (${earlier.server}). Finish or cancel it there first.`,
    );
  }
  return { config, context, server, namespace };
}

/** Not the client's own search, which ends by trying whatever listens on a local port. */
function loadConfig(named: string | undefined): KubeConfig {
  const listed = process.env.KUBECONFIG || join(homedir(), ".kube", "config");
  const candidates = named === undefined ? listed.split(delimiter) : [named];
  const files = candidates.filter((path) => existsSync(path)).map(readConfig);
  const config = new KubeConfig();
  if (files.length > 0) {
    // As for kubectl, the first file to set something wins.
    config.loadFromOptions({
      clusters: files.flatMap((file) => file.clusters),
      contexts: files.flatMap((file) => file.contexts),
      users: files.flatMap((file) => file.users),
      currentContext: files.find((file) => file.currentContext)?.currentContext,
    });
  } else if (
    named === undefined &&
    !process.env.KUBECONFIG &&
    process.env.KUBERNETES_SERVICE_HOST
  ) {
    config.loadFromCluster();
  } else {
    throw new InputError(
      `There is no kubeconfig at ${candidates.join(" or ")}. Name one with --kubeconfig.`,
    );
  }
  return config;
}

function readConfig(path: string): KubeConfig {
  const config = new KubeConfig();
  try {
    config.loadFromFile(path);
  } catch (error) {
    // The later lines of a YAML error quote the file, credentials included.
    const [cause] = (error as Error).message.split("\n");
    throw new InputError(`${path}: this cannot be read as a kubeconfig (${cause}). Check it.`);
  }
  return config;
}
