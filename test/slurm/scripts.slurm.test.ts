import { existsSync, readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { AWKWARD, hold, sortedNumbers, statusIn, waitFor } from "../clusters/batches.ts";
import { onCluster, script } from "./scene.ts";

describe.concurrent("a script that a user already has", () => {
  const scene = onCluster("MaxArraySize=6");

  test("keeps its indexes, shape, throttle and array id across chunks and retries", async () => {
    const here = scene({
      "job.sbatch": script(
        "--array=3-42:3%3 --mem=40M -J shape\n#SBATCH -o logs/%x-%A_%a.out",
        `set -o pipefail; echo start >>events; ${waitFor("go")}; sleep 0.3; echo "attempt $FORESTALL_ATTEMPT"
        [ $SLURM_ARRAY_TASK_ID != 36 ] || ${hold(55)} || { echo end >>events; exit 1; }
        echo $SLURM_ARRAY_TASK_ID >>indexes
        echo $SLURM_ARRAY_{TASK_{COUNT,MIN,MAX,STEP},JOB_ID} >>shapes; echo end >>events`,
      ),
    });
    const { ended } = here.start();
    await here.untilLines("events", 3);
    here.write("job.sbatch", script("-J edited", "exit 1"));
    here.write("go");
    expect(statusIn(await ended).attempts).toEqual({ completed: 14, "out-of-memory": 1 });

    expect(sortedNumbers(here.lines("indexes"))).toEqual(
      Array.from({ length: 14 }, (_, at) => 3 + 3 * at),
    );
    const shapes = [...new Set(here.lines("shapes"))];
    expect(shapes).toEqual([expect.stringMatching(/^14 3 42 3 \d+$/)]);
    let running = 0;
    expect(
      Math.max(...here.lines("events").map((event) => (running += event === "start" ? 1 : -1))),
    ).toBe(3);
    const log = `logs/shape-${shapes[0].split(" ")[4]}_36.out`;
    expect(here.read(`${log}.1`)).toContain("attempt 1");
    expect(here.lines(log)).toEqual(["attempt 2"]);
    expect((await here.call("logs", "shape[task=36]")).stdout).toContain("attempt 2");
  });

  test("gets its options, those of flags and variables, and its arguments unchanged", async () => {
    const here = scene(
      {
        "job.sh": script(
          `-p main --comment="it's mine" -c 2 --mem-per-cpu=30 -t 2`,
          `scontrol show job $SLURM_JOB_ID >shown; printf '[%s]' "$SLURM_JOB_NAME" "$@" >given`,
        ),
      },
      { env: { SBATCH_QOS: "brief", SBATCH_PARTITION: "requeue" } },
    );
    const flags = ["--partition=small", "--account=science", `--sbatch=--job-name=${AWKWARD}`];
    expect((await here.run(...flags, "--", AWKWARD, "", "--flag")).isComplete).toBe(true);
    expect(here.read("given")).toBe(`[${AWKWARD}][${AWKWARD}][][--flag]`);
    for (const field of [
      "Partition=small",
      "QOS=brief",
      "Account=science",
      "Comment=it's mine",
      "CPUs/Task=2",
      "MinMemoryCPU=30M",
      "TimeLimit=00:02:00",
      "Requeue=0",
    ]) {
      expect(here.read("shown")).toContain(field);
    }
    expect(readdirSync(here.folder)).toContainEqual(expect.stringMatching(/^slurm-\d+\.out$/));
  });

  test("hands a jobs file's values over unchanged, and keeps secrets out of state and reports", async () => {
    const run = `printf '[%s]' "$value" "$fixed" "\${#TOKEN}" "\${SLURM_ARRAY_TASK_ID-none}" >"out-\${#value}"`;
    const job = {
      name: "a %j 'b' $c",
      run,
      env: { fixed: AWKWARD },
      each: { value: [AWKWARD, "007"] },
    };
    const secret = "hunter2-3141592653";
    const here = scene(
      { "jobs.json": JSON.stringify({ jobs: [job] }) },
      { env: { TOKEN: secret } },
    );
    const state = "state 100%j $x";
    const status = await here.run("--state", state, "--attempts=attempts.csv");
    expect(status.attempts).toEqual({ completed: 2 });
    expect(here.read("out-3")).toBe(`[007][${AWKWARD}][${secret.length}][none]`);
    const [other] = readdirSync(here.folder).filter((name) => /^out-\d\d/.test(name));
    expect(here.read(other)).toBe(`[${AWKWARD}][${AWKWARD}][${secret.length}][none]`);

    const report = await here.call("report", state, "--html=report.html");
    expect(report.status).toBe(0);
    const written = [
      here.stateText(state),
      report.stdout,
      here.read("report.html"),
      here.read("attempts.csv"),
    ];
    expect(written.join(JSON.stringify(status))).not.toContain(secret);
  });

  test("fails for a memory kill in a step, though Slurm calls it completed", async () => {
    const here = scene({
      "job.sbatch": script("--mem=40M -J hidden", `srun bash -c '${hold(55)}' 2>/dev/null; true`),
    });
    expect((await here.run()).attempts).toEqual({ "out-of-memory": 1, completed: 1 });
  });

  test("runs once more, and not twice, when it requeues itself", async () => {
    const here = scene({
      "job.sbatch": script(
        "-J again",
        `echo "run \${SLURM_RESTART_COUNT:-0}" >>runs; echo $SLURM_JOB_ID >>ids
        [ -n "$SLURM_RESTART_COUNT" ] || { scontrol requeue $SLURM_JOB_ID; sleep 60; }`,
      ),
    });
    expect((await here.run()).attempts).toEqual({ preempted: 1, completed: 1 });
    expect(here.lines("runs")).toEqual(["run 0", "run 1"]);
    expect(await here.shell(`squeue -h -t all -o %T -j ${here.lines("ids")[0]}`)).toBe("CANCELLED");
  });

  test("hears TERM when it is cancelled, and is not taken for completed", async () => {
    const body = `trap 'echo heard >>said; exit 0' TERM; echo $SLURM_JOB_ID >id; sleep 600 & wait`;
    const here = scene({ "job.sbatch": script("-J trapper", body) });
    const { ended } = here.start();
    await here.untilLines("id", 1);
    await here.shell("scancel $(cat id)");
    expect(statusIn(await ended).attempts).toEqual({ cancelled: 1 });
    expect(here.lines("said")).toEqual(["heard"]);
  });

  test("is shown by --dry-run, which submits and writes nothing", async () => {
    const here = scene({
      "job.sbatch": script("-a 1-9%2 --mem=1G -t 3 -J rehearsal -q brief", "true"),
    });
    const { status, stdout } = await here.call("run", "job.sbatch", "--dry-run");
    expect(status).toBe(0);
    expect(stdout).toMatch(
      /sbatch --job-name=rehearsal --array=1-9%2 --time=3 --qos=brief --mem=1024M --no-requeue/,
    );
    expect(stdout).toContain("may grow to 2G and 5m");
    expect(await here.shell("squeue -h -t all -n rehearsal")).toBe("");
    expect(existsSync(here.path(".forestall"))).toBe(false);
  });

  test.each([
    ["-p smal", /job\.sbatch: .*"smal".*small/],
    ["-p small -t 20", /never start.*20m.*partition small allows 10m/],
    ["-q brief -t 20", /never start.*QOS brief allows 5m/],
    ["--mem=3G", /never start.*3G of memory.*largest node/],
    ["-A nobody", /Slurm would refuse.*Invalid account/],
    ["--memory=1G", /Slurm would refuse.*unrecognized option '--memory=1G'/],
  ])("is refused before anything starts for %s", async (directives, message) => {
    const ending = await scene({ "job.sbatch": script(directives, "true") }).start().ended;
    expect(ending).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  });
});
