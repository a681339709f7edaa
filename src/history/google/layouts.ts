import type { Input } from "../input/input.ts";
import { cellsOf, Header, keyOf, type Layout } from "../table/header.ts";

/** The tables of the 2011 trace, whose parts have no header, by Google's schema. */
const TABLES_2011 = {
  jobs: "time missing_info job_id event_type user scheduling_class job_name logical_job_name",
  tasks:
    "time missing_info job_id task_index machine_id event_type user scheduling_class priority " +
    "cpus memory disk different_machine",
  machines: "time machine_id event_type platform_id cpus memory",
} as const;
export type Table2011 = keyof typeof TABLES_2011;

/** The forms of a row, its cells joined by blanks. Names are hashes in base 64. */
const ROW_FORMS: readonly (readonly [Table2011, RegExp])[] = [
  ["jobs", /^\d+ [012]? \d+ [0-8] \S* [0-3]? \S* \S*$/],
  ["tasks", /^\d+ [012]? \d+ \d+ \d* [0-8] \S* [0-3]? \d* \S* \S* \S* \S*$/],
  ["machines", /^\d+ \d+ [012] \S*[^\d\s.]\S* [\d.,]* [\d.,]*$/],
];
const TOP_LINES = 8;

/** Which table of the 2011 trace a text holds, if any, and how it is cut. */
export function layoutOf2011({ head }: Input): (Layout & { table: Table2011 }) | undefined {
  const lines = head.split("\n", 200);
  for (const [index, line] of lines.slice(0, TOP_LINES).entries()) {
    for (const delimiter of [",", ";", "\t", "|"]) {
      const text = cellsOf(line.slice(0, 1000), delimiter).join(" ");
      const table = ROW_FORMS.find(([, form]) => form.test(text))?.[0];
      // Other tables have rows of these forms too, but under a header and with no hashes.
      if (!table || (index > 0 && !/\S{43}=/.test(text))) continue;
      const header = new Header(TABLES_2011[table].split(" "));
      return { table, header, delimiter, skippedLines: index, sample: lines.slice(index) };
    }
  }
  return undefined;
}

const NAMES_2019 = new Set(
  `time type collection_id collection_type instance_index machine_id resource_request priority
  instance_events_type scheduling_class average_usage maximum_usage`
    .split(/\s+/)
    .map(keyOf),
);

export const isGoogle2019Name = (key: string): boolean => NAMES_2019.has(key);
