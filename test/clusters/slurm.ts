// A real Slurm cluster for a test or a benchmark, and Forestall installed where its users can run it.
import { type ChildProcess, execFile, execFileSync, spawn, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { BUILT, type Ending } from "../cli.ts";
import { bringUp, freePorts, hireJanitor, scriptPath } from "./grounds.ts";

const PORT_COUNT = 6;
const execute = promisify(execFile);

/** The site sets no limits for `slurmtest`. `slurmlimited` may queue 12 jobs of 30 minutes. */
export type User = "root" | "slurmtest" | "slurmlimited";
export type Part = "n1" | "n2" | "n3" | "n4" | "slurmctld" | "slurmdbd";

export interface ShellOptions {
  /** `slurmtest` unless given. */
  user?: User;
  cwd?: string;
  input?: string;
  env?: Record<string, string>;
}

export interface Started {
  child: ChildProcess;
  /** Fills as the command runs. */
  soFar: Ending;
  ended: Promise<Ending>;
}

export function idsOf(user: User): { uid: number; gid: number } {
  const [uid, gid] = ["-u", "-g"].map((flag) => Number(execFileSync("id", [flag, user])));
  return { uid, gid };
}

/** Node itself may lie in a private folder, such as root's home. */
function share(source: string, target: string): void {
  const real = fs.realpathSync(source);
  if (spawnSync("test", ["-r", real], idsOf("slurmtest")).status === 0) {
    fs.symlinkSync(real, target);
  } else if (spawnSync("cp", ["-a", "--link", real, target]).status !== 0) {
    execFileSync("cp", ["-a", "--remove-destination", "-T", real, target]);
  }
}

/** Four nodes, n1 to n4, of 2 CPUs and 2000M each. Its partitions are in slurm-up.sh. */
export class SlurmCluster {
  /** Short, because it holds Unix sockets. */
  readonly folder: string = fs.mkdtempSync("/tmp/slurm-");
  /** What a user of the cluster has: Slurm's commands, `node` and `forestall`. */
  readonly env: Record<string, string> = {
    PATH: `${this.folder}/bin:/usr/bin:/bin`,
    SLURM_CONF: `${this.folder}/etc/slurm.conf`,
    NO_COLOR: "1",
  };
  readonly #clearUp = hireJanitor("slurm-down.sh", this.folder);
  readonly #setUp: Record<string, string>;
  readonly #children = new Set<ChildProcess>();

  constructor(portBase: number, settings: readonly string[]) {
    this.#setUp = { SLURM_PORT_BASE: String(portBase), SLURM_EXTRA_CONF: settings.join("\n") };
  }

  /** Starts whatever is down. */
  async revive(): Promise<void> {
    const env = { ...process.env, ...this.#setUp };
    await execute(scriptPath("slurm-up.sh"), [this.folder], { env });
  }

  /** Cuts the power of one part. */
  async crash(part: Part): Promise<void> {
    await execute(scriptPath("slurm-down.sh"), [this.folder, part]);
  }

  /** Signals one daemon alone: after SIGSTOP it answers nothing, and a node's jobs run on. */
  signal(part: "slurmctld" | `n${number}`, signal: NodeJS.Signals): void {
    const [box, daemon] = part === "slurmctld" ? ["ctl", part] : [part, "slurmd"];
    const linesOf = (path: string) => fs.readFileSync(path, "utf8").trim().split("\n");
    const cgroup = linesOf(join(this.folder, "run/cgroups")).find(
      (path) => path.includes("/pids/") && path.endsWith(`-${box}`),
    );
    for (const pid of linesOf(`${cgroup}/cgroup.procs`)) {
      const name = spawnSync("ps", ["-o", "comm=", "-p", pid], { encoding: "utf8" }).stdout.trim();
      if (name === daemon) process.kill(Number(pid), signal);
    }
  }

  install(): void {
    const [home, bin] = [join(this.folder, "forestall"), join(this.folder, "bin")];
    for (const path of ["dist", "package.json"]) {
      fs.cpSync(join(BUILT, path), join(home, path), { recursive: true });
    }
    fs.mkdirSync(bin);
    fs.symlinkSync(join(home, "dist/cli/main.js"), join(bin, "forestall"));
    execFileSync("chmod", ["-R", "a+rX", home, bin]);
    fs.chmodSync(join(bin, "forestall"), 0o755);
    share(join(BUILT, "node_modules"), join(home, "node_modules"));
    share(process.execPath, join(bin, "node"));
  }

  /** A new folder that every node sees and every user may write, holding these files. */
  workFolder(files: Record<string, string> = {}): string {
    const folder = fs.mkdtempSync(join(this.folder, "work/case-"));
    fs.chmodSync(folder, 0o777);
    for (const [name, text] of Object.entries(files)) {
      fs.writeFileSync(join(folder, name), text);
      fs.chmodSync(join(folder, name), 0o755);
    }
    return folder;
  }

  /** Starts a command as a user of the cluster, such as `["forestall", "run", "jobs.yaml"]`. */
  start([program, ...args]: string[], options: ShellOptions = {}): Started {
    const { user = "slurmtest", cwd = join(this.folder, "work") } = options;
    const env = { ...this.env, HOME: cwd, USER: user, ...options.env };
    const child = spawn(program, args, { cwd, env, ...idsOf(user) });
    const soFar: Ending = { status: null, stdout: "", stderr: "" };
    child.stdout.setEncoding("utf8").on("data", (text) => (soFar.stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (soFar.stderr += text));
    child.stdin.on("error", () => {}).end(options.input);
    this.#children.add(child);
    const ended = new Promise<Ending>((resolve, reject) => {
      child.on("error", reject).on("close", (status) => resolve({ ...soFar, status }));
    });
    return { child, soFar, ended };
  }

  /** The trimmed output of a command that has to succeed. */
  async output(command: string[], options: ShellOptions = {}): Promise<string> {
    const { status, stdout, stderr } = await this.start(command, options).ended;
    if (status !== 0) throw new Error(`${command.join(" ")} exited ${status}: ${stdout}${stderr}`);
    return stdout.trim();
  }

  async stop(): Promise<void> {
    for (const child of this.#children) child.kill("SIGKILL");
    await this.#clearUp();
  }
}

/**
 * Needs root. Clusters share nothing, so scenarios that break theirs can run side by side.
 * `settings` are more lines of slurm.conf, such as `SlurmdTimeout=10` to notice a crash quickly.
 */
export async function startCluster(...settings: string[]): Promise<SlurmCluster> {
  const cluster = await bringUp(
    async () => new SlurmCluster(await freePorts(PORT_COUNT), settings),
  );
  cluster.install();
  return cluster;
}
