import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { afterAll } from "vitest";
import { CHECKOUT } from "../docs/pages.ts";
import { IS_ROOT, ORDINARY_USER } from "../users.ts";

/** An ordinary user with an empty home folder, and a clone of what is committed. */
export function stranger() {
  const home = mkdtempSync(join(tmpdir(), "forestall-stranger-"));
  const clone = join(home, "forestall");
  afterAll(() => rmSync(home, { recursive: true, force: true }));
  chmodSync(home, 0o755);
  execFileSync("git", ["clone", "--quiet", "--no-local", CHECKOUT, clone]);
  const handOver = (path: string) =>
    IS_ROOT && execFileSync("chown", ["-hR", `${ORDINARY_USER.uid}:${ORDINARY_USER.gid}`, path]);
  handOver(home);

  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(npm_|VITEST|NODE_ENV)/i.test(name),
  );
  const envWith = (nodeBin = dirname(process.execPath)) => ({
    ...Object.fromEntries(inherited),
    HOME: home,
    PATH: [join(home, "prefix/bin"), nodeBin, "/usr/bin", "/bin"].join(":"),
    npm_config_prefix: join(home, "prefix"),
    npm_config_audit: "false",
    // Anything that tried to compile would fail.
    CC: "false",
    CXX: "false",
  });

  return {
    clone,
    envWith,
    handOver,
    folder(name: string) {
      mkdirSync(join(home, name));
      handOver(join(home, name));
      return join(home, name);
    },
    /** The bin folder of conda-forge's build of a Node version. */
    async installNode(version: number) {
      const prefix = join(home, `node${version}`);
      await execa`micromamba create --yes --quiet --prefix ${prefix} --override-channels -c conda-forge --always-copy nodejs=${version}`;
      return join(prefix, "bin");
    },
    shellIn: (cwd: string, nodeBin?: string) =>
      execa({ cwd, env: envWith(nodeBin), extendEnv: false, ...ORDINARY_USER }),
  };
}
