import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { NEEDED_RULES } from "./access.ts";

test("the example role grants what is checked for, and no more", () => {
  const text = readFileSync(
    new URL("../../../examples/kubernetes/role.yaml", import.meta.url),
    "utf8",
  );
  const role = parseAllDocuments(text).find((document) => document.get("kind") === "Role");
  expect(role?.toJS().rules).toEqual(
    NEEDED_RULES.map(({ group, resource, verbs }) => ({
      apiGroups: [group],
      resources: [resource],
      verbs,
    })),
  );
});
