import { type ComponentChildren, type Context, createContext, type VNode } from "preact";
import { useContext } from "preact/hooks";
import type { JobLink, JobQuery } from "../../commands/serve/index.ts";

import { shortened } from "../shortened.ts";

export interface Controls {
  openJob(number: number): void;
  /** `label` says what a query by failure stands for. */
  showJobs(query: JobQuery, label?: string): void;
}

/** A page that stands still has none, and shows plain text where the live one has links. */
export const ControlsContext: Context<Controls | undefined> = createContext<Controls | undefined>(
  undefined,
);

export function Link(props: { act(controls: Controls): void; children: ComponentChildren }): VNode {
  const controls = useContext(ControlsContext);
  if (controls === undefined) return <span class="name">{props.children}</span>;
  return (
    <button type="button" class="link name" onClick={() => props.act(controls)}>
      {props.children}
    </button>
  );
}

export function JobName({ job }: { job: JobLink }): VNode {
  return <Link act={(controls) => controls.openJob(job.number)}>{shortened(job.name, 90)}</Link>;
}
