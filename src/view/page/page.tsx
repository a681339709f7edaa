import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import type { ComponentChildren } from "preact";
import { renderToString } from "preact-render-to-string";
import { type Heading, Masthead } from "./layout.tsx";

const STYLE_SHEETS: readonly URL[] = ["theme", "layout", "charts"].map(
  (name) => new URL(`./${name}.css`, import.meta.url),
);

interface Extras {
  styleSheet?: URL;
  /** Our own code, never users' text. It may call the server that sent the page. */
  script?: string;
}

/** A page may fetch nothing and run nothing else, whatever a job's name holds. */
function policyFor(script: string | undefined): string {
  const policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'";
  if (script === undefined) return policy;
  const hash = createHash("sha256").update(script).digest("base64");
  return `${policy}; script-src 'sha256-${hash}'; connect-src 'self'`;
}

/** A whole page in one file, with nothing added to its body. */
export function renderDocument(title: string, body: ComponentChildren, extras: Extras): string {
  const { styleSheet, script } = extras;
  const styles = [...STYLE_SHEETS, ...(styleSheet ? [styleSheet] : [])].map((sheet) =>
    readFileSync(sheet, "utf8"),
  );
  const page = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content={policyFor(script)} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`${title} · Forestall`}</title>
        <link rel="icon" href="data:," />
        <style dangerouslySetInnerHTML={{ __html: styles.join("") }} />
        {script && <script type="module" dangerouslySetInnerHTML={{ __html: script }} />}
      </head>
      <body>{body}</body>
    </html>
  );
  return `<!doctype html>\n${renderToString(page)}\n`;
}

/** The same under a heading. The parts are plain functions, so `body` can be built without JSX. */
export function renderPage(heading: Heading, body: ComponentChildren, extras: Extras = {}): string {
  return renderDocument(heading.title, [<Masthead {...heading} />, <main>{body}</main>], extras);
}
