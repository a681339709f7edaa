import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../test/cli.ts";
import { readClusterFile } from "./cluster-file.ts";

function read(text: string) {
  const path = join(scratchFolder(), "cluster.yaml");
  writeFileSync(path, text);
  return readClusterFile(path);
}

test("blanks around a name are no part of it", async () => {
  const nodes = await read('nodes: [{ name: "n ", count: 2, cpus: 4, partitions: " batch " }]');
  expect(nodes).toMatchObject([
    { name: "n1", partitions: ["batch"] },
    { name: "n2", partitions: ["batch"] },
  ]);
});

test.each([
  ["nodes:\n  - name: n[1-4]\n    cpus: 4", ':2: name "n[1-4]" is not one name.'],
  ["nodes:\n  - name: n\n    cpus: 4\n    partitions: a,b", "List them as [batch, gpu]."],
  ["```yaml\nnodes:\n  - { name: n, cpus: 4 }\n```", "has a Markdown fence"],
  ["nodes:\n  - name:\u00a0n\n    cpus: 4", "Line 2 has a no-break space"],
  ['{\n  // ours\n  "nodes": [{ "name": "n", "cpus": 4 }]\n}', "Line 2 has a comment in //"],
])("the faulty cluster %j", async (text, message) => {
  await expect(read(text)).rejects.toThrow(message);
});
