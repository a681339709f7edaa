import type { VNode } from "preact";
import type { JobLine } from "../../commands/serve/index.ts";
import { formatDuration } from "../../core/units.ts";
import { Table } from "../page/table.tsx";
import { JobName } from "./controls.tsx";
import { State } from "./states.tsx";

export function JobTable({ lines }: { lines: readonly JobLine[] }): VNode {
  const rows = lines.map((line) => [
    <JobName job={line} />,
    <State state={line.state} />,
    line.reason,
    line.node,
    line.attempts,
    line.runSeconds === undefined ? "" : formatDuration(line.runSeconds),
    line.number,
  ]);
  const header = ["Job", "State", "Why", "Node", "Attempts", "Ran for", "#"];
  return <Table header={header} rows={rows} textColumns={4} />;
}
