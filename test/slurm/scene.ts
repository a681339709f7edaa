import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { filesIn, PATIENCE_SECONDS, statusIn } from "../clusters/batches.ts";
import { type ShellOptions, type SlurmCluster, startCluster } from "../clusters/slurm.ts";

/** A user's folder on a cluster, and what they would type there. The first file is the batch. */
function sceneOn(cluster: SlurmCluster, files: Record<string, string>, given: ShellOptions = {}) {
  const folder = cluster.workFolder(files);
  const shims = join(folder, "shims");
  const env = { PATH: `${shims}:${cluster.env.PATH}`, ...given.env };
  const options = { cwd: folder, ...given, env };
  const call = (...args: string[]) => cluster.start(["forestall", ...args], options).ended;
  const start = (...flags: string[]) =>
    cluster.start(
      ["forestall", "run", "--on=slurm", "--json", Object.keys(files)[0], ...flags],
      options,
    );
  const shell = (text: string) => cluster.output(["bash", "-c", text], options);

  return {
    cluster,
    ...filesIn(folder),
    call,
    start,
    shell,
    run: async (...flags: string[]) => statusIn(await start(...flags).ended),
    status: async () => statusIn(await call("status", "--json")),
    /** Polls in the shell, at a pace that leaves the machine to the cluster. */
    untilShell: (test: string) =>
      shell(`until ${test}; do ((SECONDS < ${PATIENCE_SECONDS})) || exit 1; sleep 0.5; done`),
    /** Runs these lines before each call of one of Slurm's commands. */
    before(program: string, text: string) {
      mkdirSync(shims, { recursive: true });
      const script = `#!/bin/bash\ncd ${folder}\n${text}\ncd - >/dev/null\nexec /usr/bin/${program} "$@"\n`;
      writeFileSync(join(shims, program), script, { mode: 0o755 });
    },
  };
}

/** Gives the enclosing group of tests a cluster of its own. */
export function onCluster(...settings: string[]) {
  let cluster: SlurmCluster;
  beforeAll(async () => {
    cluster = await startCluster(...settings);
  });
  afterAll(() => cluster?.stop());
  return (files: Record<string, string>, options?: ShellOptions) =>
    sceneOn(cluster, files, options);
}

export const script = (directives: string, body: string) =>
  `#!/bin/bash\n#SBATCH ${directives}\n${body}\n`;
