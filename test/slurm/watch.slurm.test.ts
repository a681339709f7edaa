import { existsSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import type { WatchFinding, WatchResult } from "../../src/commands/watch/index.ts";
import { AWKWARD, hold, upTo, waitFor } from "../clusters/batches.ts";
import { onCluster, script } from "./scene.ts";

type Scene = ReturnType<ReturnType<typeof onCluster>>;

/** An operator's watch, in the folder of the user whose jobs it sees. */
function operate({ cluster, folder, until }: Scene, ...flags: string[]) {
  const words = ["forestall", "watch", "--on=slurm", "--json", "--interval=1s", ...flags];
  const { child, soFar, ended } = cluster.start(words, { user: "root", cwd: folder });
  const findings = (): WatchFinding[] =>
    soFar.stdout
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  return {
    soFar,
    findings,
    result: async (): Promise<WatchResult> => JSON.parse((await ended).stdout),
    says: (words: RegExp) =>
      until(`it says ${words}`, () => findings().some(({ text }) => words.test(text))).catch(
        (error) => Promise.reject(new Error(`${error.message}\n${soFar.stdout}${soFar.stderr}`)),
      ),
    async end() {
      child.kill("SIGTERM");
      expect((await ended).status).toBe(0);
    },
  };
}

const HUNGRY = script(
  "--mem=40M",
  `set -o pipefail; echo $SLURM_MEM_PER_NODE >>$SLURM_JOB_ID.sizes; ${hold(48)}`,
);
const submit = (here: Scene, words: string) => here.shell(`sbatch --parsable ${words}`);
const untilEnded = (here: Scene, id: string, state: string) =>
  here.untilShell(`[ "$(sacct -nXP -j ${id} -o state | cut -d' ' -f1 | sort -u)" = ${state} ]`);

describe.concurrent("watch", () => {
  describe.sequential("over jobs", () => {
    const scene = onCluster();

    test("changes nothing by default, and shows what it would have done", async () => {
      const here = scene({ "job.sbatch": HUNGRY, name: AWKWARD });
      const hungry = await submit(here, "-J first job.sbatch");
      const broken = await submit(here, `-J "$(cat name)" -a 1-3 --wrap 'exit 7'`);
      await untilEnded(here, hungry, "OUT_OF_MEMORY");
      await untilEnded(here, broken, "FAILED");

      const { findings, ended } = await operate(here, "--once", "--metrics=out.prom").result();
      expect(ended).toMatchObject({ failed: { attempts: 3 }, "out-of-memory": { attempts: 1 } });
      expect(findings).toContainEqual(
        expect.objectContaining({ job: hungry, action: "requeue", result: "would" }),
      );
      const repeated = findings.find(({ kind }) => kind === "repeated-failure");
      expect(repeated?.text).toMatch(/\$\(e\).*failed with exit code 7 3 times/s);
      expect(here.read("out.prom")).toContain('forestall_ended_total{outcome="failed"} 3');
      expect(await here.shell("squeue -h")).toBe("");
      expect(existsSync(here.path(".forestall"))).toBe(false);
    });

    test("requeues with more memory, within its cap, its exemptions and its off switch", async () => {
      const here = scene({ "job.sbatch": HUNGRY, off: "" });
      const terms = ["--act=requeue", "--cap=requeue=1", "--exempt=name=f*", "--off-switch=off"];
      const watch = operate(here, ...terms);
      const barred = await submit(here, "-J barred --no-requeue job.sbatch");
      const cured = await submit(here, "-J cured job.sbatch");
      await watch.says(/"first".*name=f\* is exempt/);
      await watch.says(/"barred".*off switch/);
      await watch.says(/"cured".*off switch/);
      rmSync(here.path("off"));
      await watch.says(/"cured".*Requeued it with/);
      await untilEnded(here, cured, "COMPLETED");
      const [before, after] = here.lines(`${cured}.sizes`).map(Number);
      expect(after).toBeGreaterThan(before);
      await watch.end();

      // The cap outlasts a restart.
      const next = operate(here, ...terms);
      await submit(here, "-J capped job.sbatch");
      await next.says(/"capped".*cap of 1 an hour/);
      await next.end();
      expect(here.lines(`${barred}.sizes`)).toEqual(["40"]);
      expect(here.lines(".forestall/watch.jsonl")).toHaveLength(1);
    });

    test("warns a doomed job and then stops it, unless its owner objects", async () => {
      const past = upTo(30).map(
        (job) => `${job},slurmtest,stuck,${job}000,${job}000,${job}600,timeout`,
      );
      const here = scene({
        "job.sbatch": script("-J stuck -o %j.out", waitFor("go")),
        "past.csv": ["job,user,name,submit,start,end,outcome", ...past].join("\n"),
      });
      const rule = ["--history=past.csv", "--model=last", "--set=spared=0"];
      const look = (...flags: string[]) => operate(here, ...rule, "--act=stop", ...flags);
      const [doomed, kept] = [await submit(here, "job.sbatch"), await submit(here, "job.sbatch")];
      const first = look("--warning=1h");
      for (const id of [doomed, kept]) await first.says(new RegExp(`Job ${id} .*Warned it`));
      await first.end();
      await here.until("its owner is told", () => /To keep it/.test(here.read(`${kept}.out`)));
      await here.shell(/scontrol update.*/.exec(here.read(`${kept}.out`))?.[0] ?? "false");

      const second = look("--warning=1s");
      await second.says(new RegExp(`Job ${doomed} .*Stopped it`));
      await second.says(new RegExp(`Job ${kept} .*Not stopped: its comment`));
      await second.end();
      here.write("go");
      await untilEnded(here, doomed, "CANCELLED");
      await untilEnded(here, kept, "COMPLETED");
    });
  });

  describe.sequential("over nodes", () => {
    const scene = onCluster("MessageTimeout=2");

    test("drains a node that fails every job, and not again once a person has resumed it", async () => {
      const here = scene({
        "job.sbatch": script("-J victim -o /dev/null", "[ $SLURMD_NODENAME != n1 ]"),
      });
      const asRoot = (text: string) => here.cluster.output(["bash", "-c", text], { user: "root" });
      const watch = operate(here, "--act=drain", "--cap=drain=5");
      await here.shell("sbatch -W -a 1-8 -w n1 job.sbatch; sbatch -a 1-12 -x n1 job.sbatch");
      await watch.says(/Node n1.*Drained it/);
      expect(await here.shell("sinfo -h -R -o '%N %E'")).toMatch(/^n1 forestall: /);
      await watch.end();

      await asRoot("scontrol update node=n1 state=resume");
      const next = operate(here, "--act=drain", "--cap=drain=5");
      await next.says(/Node n1.*a person has put it back/);
      await next.end();
      expect(await here.shell("sinfo -h -R")).toBe("");
    });

    test("serves metrics and a dashboard under their tokens, and outlasts Slurm's controller", async () => {
      const here = scene({});
      await submit(here, `-J shown -x n1 --wrap '${waitFor("go")}'`);
      const watch = operate(here, "--serve", "--metrics-port=0");
      await here.until("it serves", () => watch.soFar.stderr.includes("Dashboard"));
      const [metrics, dashboard] = watch.soFar.stderr.match(/http:[^\s,]+/g) as string[];
      const headers = { authorization: `Bearer ${here.lines(".forestall/metrics-token")[0]}` };
      const scrape = async () => (await fetch(metrics, { headers })).text();
      await here.until("it sees the job", async () =>
        /jobs\{state="running"\} 1/.test(await scrape()),
      );
      expect((await fetch(metrics)).status).toBe(401);
      expect((await fetch(new URL("/", dashboard))).status).toBe(401);
      for (const page of ["jobs", "jobs/1"]) {
        expect((await fetch(dashboard.replace("/?", `/api/${page}?`))).status).toBe(200);
      }
      const overview = await (await fetch(dashboard.replace("/?", "/api/overview?"))).text();
      expect(overview).toContain("Node n1");

      await here.cluster.crash("slurmctld");
      await here.until("it misses Slurm", () => watch.soFar.stderr.includes("until Slurm answers"));
      await here.cluster.revive();
      await here.until("it goes on", () => watch.soFar.stderr.includes("Slurm answers again"));
      expect(await scrape()).toMatch(/forestall_failed_polls_total [1-9]/);
      await watch.end();
    });
  });
});
