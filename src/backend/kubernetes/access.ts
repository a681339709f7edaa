import type { V1Node, V1SelfSubjectAccessReview, VersionInfo } from "@kubernetes/client-node";
import { InputError, SurroundingsError } from "../../core/errors.ts";
import { type Api, statusOf } from "./api.ts";

/** The first release in which an Indexed Job can be told not to retry an index. */
const OLDEST_MINOR = 29;

/** All that Forestall does in its namespace. examples/kubernetes/role.yaml grants just this. */
export const NEEDED_RULES: readonly { group: string; resource: string; verbs: string[] }[] = [
  { group: "batch", resource: "jobs", verbs: ["create", "list", "watch", "delete"] },
  { group: "", resource: "pods", verbs: ["list", "watch", "delete", "deletecollection"] },
  { group: "", resource: "pods/log", verbs: ["get"] },
  { group: "", resource: "events", verbs: ["list", "watch"] },
];

/** Refuses a cluster on which jobs could be started, and then not be followed or stopped. */
export async function checkAccess(api: Api): Promise<void> {
  const { context, server, namespace } = api.connection;
  const [version, lacking] = await Promise.all([
    api.call<VersionInfo>({ path: "/version" }),
    lackingPermissions(api),
  ]).catch((error: Error) => {
    const fix = statusOf(error) === 401 ? "Log in again" : "Check the context and the network";
    throw new SurroundingsError(
      `The cluster of "${context}" at ${server} cannot be used (${error.message}). ${fix}.`,
    );
  });
  if (Number.parseInt(version.minor, 10) < OLDEST_MINOR) {
    throw new InputError(
      `This cluster runs Kubernetes ${version.gitVersion}. Use 1.${OLDEST_MINOR} or later.`,
    );
  }
  if (lacking.length > 0) {
    throw new InputError(
      `In the namespace "${namespace}", you may not: ${lacking.join(", ")}. Choose another ` +
        "--namespace, or ask for the role in Forestall's examples/kubernetes/role.yaml.",
    );
  }
}

async function lackingPermissions(api: Api): Promise<string[]> {
  const { namespace } = api.connection;
  const reviews = NEEDED_RULES.flatMap(({ group, resource: whole, verbs }) =>
    verbs.map(async (verb) => {
      const [resource, subresource] = whole.split("/");
      const { status } = await api.call<V1SelfSubjectAccessReview>({
        method: "POST",
        path: "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews",
        body: { spec: { resourceAttributes: { namespace, group, resource, subresource, verb } } },
      });
      return status?.allowed ? [] : [`${verb} ${whole}`];
    }),
  );
  return (await Promise.all(reviews)).flat();
}

/** The cluster's nodes, if we may see them. Nothing depends on it but earlier and better advice. */
export async function visibleNodes(api: Api): Promise<V1Node[]> {
  const call = { path: "/api/v1/nodes", query: { resourceVersion: "0" } };
  return (await api.call<{ items: V1Node[] }>(call).catch(() => ({ items: [] }))).items;
}
