import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import type { History } from "../../core/history.ts";

export function packageVersion(): string {
  return JSON.parse(readFileSync(new URL("../../../package.json", import.meta.url), "utf8"))
    .version;
}

/** A digest of the table's contents, so it is the same however the history was stored or split. */
export function hashOf(history: History): string {
  const whole = createHash("sha256");
  // Absent columns share their storage, which is then read only once.
  const digests = new Map<ArrayBufferView, Buffer>();
  for (const name of Object.keys(history).sort()) {
    const column: unknown = Reflect.get(history, name);
    const values = ArrayBuffer.isView(column) ? column : (column as { codes?: Int32Array }).codes;
    if (values === undefined) continue;
    const digest =
      digests.get(values) ??
      createHash("sha256")
        .update(values as Uint8Array)
        .digest();
    digests.set(values, digest);
    whole.update(name).update(digest);
  }
  return whole.digest("hex");
}
