import { readFileSync } from "node:fs";
import type { ComponentChildren } from "preact";
import { renderToString } from "preact-render-to-string";
import { Masthead } from "./layout.tsx";

/** The page may fetch nothing and run nothing, whatever a job's name holds. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'";

export function styleSheet(): string {
  return ["theme", "layout", "charts"]
    .map((name) => readFileSync(new URL(`./${name}.css`, import.meta.url), "utf8"))
    .join("");
}

/** A whole page in one file. The parts are plain functions, so `body` can be built without JSX. */
export function renderPage(
  heading: { title: string; subtitle?: string },
  body: ComponentChildren,
): string {
  const page = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content={POLICY} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`${heading.title} · Forestall`}</title>
        <style dangerouslySetInnerHTML={{ __html: styleSheet() }} />
      </head>
      <body>
        <Masthead {...heading} />
        <main>{body}</main>
      </body>
    </html>
  );
  return `<!doctype html>\n${renderToString(page)}\n`;
}
