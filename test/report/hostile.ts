import { writeFileSync } from "node:fs";
import { join } from "node:path";

export const HOSTILE_NAMES = [
  "<script>alert(1)</script>",
  '"><img src=x onerror=alert(2)>',
  "</style></title><b>",
  "=1+1",
  "@SUM(A1)",
  "\x1b]0;owned\x07\x1b[2J\x9b31m",
  "safe\u202egpj.exe",
];

/** A history with those names in every text column, each failing enough to be in every table. */
export function writeHostileHistory(folder: string): string {
  const quoted = (text: string) => `"${text.replaceAll('"', '""')}"`;
  const rows = HOSTILE_NAMES.flatMap((name) =>
    ["failed", "failed", "completed"].map((outcome, run) => {
      const [start, end] = [run, run + 1].map((hour) => 1_700_000_000 + hour * 3600);
      const texts = [`${name}${run}`, name, name, name, name, name].map(quoted);
      return [...texts, start, start, end, 2, 7200, 1, outcome].join(",");
    }),
  );
  const header =
    "job,user,account,name,queue,nodes,submit,start,end,cpus,limit_seconds,hidden_failure,outcome";
  const path = join(folder, "<i>\x1b[1m.csv");
  writeFileSync(path, [header, ...rows, ""].join("\n"));
  return path;
}
