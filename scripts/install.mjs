// Installs the dependencies when they are missing or older than the lock file, so that
// `npm start` and `npm test` work in a bare clone.
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  execFileSync("npm", ["ci", "--include=dev", "--ignore-scripts"], { stdio: ["ignore", 2, 2] });
}
