import { readFileSync } from "node:fs";
import type { Snapshot } from "../../commands/serve/index.ts";
import { Section } from "../page/layout.tsx";
import { renderDocument, renderPage } from "../page/page.tsx";
import { counted, formatCount } from "../terminal.ts";
import { JobTable } from "./job-table.tsx";
import { Panels } from "./panels.tsx";
import { localTime } from "./states.tsx";

const styleSheet = new URL("./dashboard.css", import.meta.url);

/** An empty page whose script fills it. */
export function livePage(): string {
  // The same file whether this one is run from src/ or from dist/.
  const built = new URL("../../../dist/view/dashboard/script.js", import.meta.url);
  const body = (
    <noscript>
      This page needs scripts. `forestall status --html` writes one that does not.
    </noscript>
  );
  return renderDocument("Dashboard", body, { styleSheet, script: readFileSync(built, "utf8") });
}

/** The same parts with no script, to keep or pass on. */
export function stillPage({ overview, jobs }: Snapshot): string {
  const { title, subtitle, total, now } = overview;
  const lead =
    jobs.length < total
      ? `${formatCount(jobs.length)} of ${counted(total, "job")}, those in trouble first.`
      : undefined;
  return renderPage(
    { title, subtitle: `${subtitle}, as of ${localTime(now)}` },
    <>
      <Panels overview={overview} />
      <Section title="Jobs" lead={lead}>
        <JobTable lines={jobs} />
      </Section>
    </>,
    { styleSheet },
  );
}
