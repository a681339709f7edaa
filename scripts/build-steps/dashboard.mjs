// Bundles the dashboard's script, which the server puts into its page.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { isStale, ROOT, writeBuilt } from "../built-files.mjs";

/** The views share files with the terminal, but the browser uses no part of them that needs Node. */
const withoutNode = {
  name: "without-node",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^node:/ }, () => ({ external: true, sideEffects: false })),
};

export default async function buildDashboard() {
  const built = join(ROOT, "dist/view/dashboard/script.js");
  const sources = ["src/view", "src/core"].flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true }).map((name) => join(ROOT, folder, name)),
  );
  if (!isStale(built, sources)) return;
  const { outputFiles } = await build({
    entryPoints: [join(ROOT, "src/view/dashboard/browser/main.tsx")],
    bundle: true,
    minify: true,
    write: false,
    format: "esm",
    target: "es2022",
    plugins: [withoutNode],
  });
  writeBuilt(built, outputFiles[0].text);
}
