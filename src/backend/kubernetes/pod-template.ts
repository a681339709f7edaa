import { readFileSync } from "node:fs";
import type { V1PodTemplateSpec, V1Volume, V1VolumeMount } from "@kubernetes/client-node";
import { load } from "js-yaml";
import { InputError } from "../../core/errors.ts";

/** Reads a Pod, a PodTemplate, a Job, or just the `metadata` and `spec` of a pod. */
export function readPodTemplate(path: string): V1PodTemplateSpec {
  let file: { template?: V1PodTemplateSpec; spec?: { template?: V1PodTemplateSpec } } | undefined;
  try {
    file = load(readFileSync(path, "utf8")) as typeof file;
  } catch (error) {
    const [cause] = (error as Error).message.split("\n");
    throw new InputError(`${path}: this pod template cannot be read (${cause}). Check it.`);
  }
  const { metadata, spec } = (file?.template ??
    file?.spec?.template ??
    file ??
    {}) as V1PodTemplateSpec;
  const lists = [spec?.containers, spec?.volumes, spec?.containers?.[0]?.env];
  const isMapping = (part: unknown): boolean => part?.constructor === Object;
  const hasShape = lists.every((list) => !list || (Array.isArray(list) && list.every(isMapping)));
  if (!isMapping(spec ?? metadata) || !hasShape) {
    throw new InputError(
      `${path}: this is not a pod template. Write it as a Pod, with "spec:" and a list of containers.`,
    );
  }
  // Kubernetes ignores the rest of a template's metadata, or refuses it.
  return { metadata: { labels: metadata?.labels, annotations: metadata?.annotations }, spec };
}

const VOLUME = /^(?:(secret|configmap)\/([^:/]+)|([^:/]+)|(\/[^:]*)):(\/[^:]*)(?::(ro|rw))?$/;

export function parseVolume(text: string, index: number): [V1Volume, V1VolumeMount] {
  const [, kind, named, claimName, path, mountPath, mode] = VOLUME.exec(text) ?? [];
  if (!mountPath) {
    throw new InputError(
      `"${text}" is not a volume. Write it as claim:/data, /on/node:/data, secret/name:/keys ` +
        "or configmap/name:/settings, with :ro at the end for one that is read-only.",
    );
  }
  const name = `forestall-${index}`;
  const volume: V1Volume = { name };
  if (kind === "secret") volume.secret = { secretName: named };
  else if (kind === "configmap") volume.configMap = { name: named };
  else if (claimName) volume.persistentVolumeClaim = { claimName };
  // With a type, a folder that is missing is an error, and not a new empty one.
  else volume.hostPath = { path, type: "Directory" };
  return [volume, { name, mountPath, readOnly: mode === "ro" }];
}
