import { readFileSync } from "node:fs";
import type { V1Role } from "@kubernetes/client-node";
import { loadAll } from "js-yaml";
import { expect, test } from "vitest";
import { NEEDED_RULES } from "./access.ts";

test("the example role grants what is checked for, and no more", () => {
  const text = readFileSync(
    new URL("../../../examples/kubernetes/role.yaml", import.meta.url),
    "utf8",
  );
  const role = (loadAll(text) as V1Role[]).find(({ kind }) => kind === "Role");
  expect(role?.rules).toEqual(
    NEEDED_RULES.map(({ group, resource, verbs }) => ({
      apiGroups: [group],
      resources: [resource],
      verbs,
    })),
  );
});
