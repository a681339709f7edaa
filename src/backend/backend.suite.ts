import { describe, expect, test } from "vitest";
import { Sign } from "../core/attempts.ts";
import type { Launch } from "../core/backend.ts";
import { MIB } from "../core/units.ts";
import { Trial, type TrialSetUp } from "./trial.fixture.ts";

/** What a job would do if it were left alone. */
export interface Behaviour {
  seconds: number;
  exitCode: number;
  needsBytes: number;
}

export interface Subject extends TrialSetUp {
  /** For a backend that runs no commands: learns what an attempt is to do, before its order. */
  script?(launch: Launch, behaviour: Behaviour): void;
  /** How often that backend has started an attempt. */
  runCount?(launch: Launch): number;
  /** Added to every launch, such as the least memory that the cluster accepts. */
  sizes?: Partial<Launch>;
  /** The shortest time limit that it can hold. */
  shortestLimitSeconds?: number;
}

export interface SuiteOptions {
  /** False for the simulated backend, which then skips the tests of shells, files and logs. */
  runsCommands?: boolean;
  /** Whether it has the `suspend` ability. The suite checks that this is so. */
  suspends: boolean;
}

const FOR_EVER = 100_000;
const AWKWARD = `a b 'c' "d" $HOME $(e) \${f} %j %% \\n \`g\` é,=;*\nsecond line `;

function shellOf({ seconds, exitCode, needsBytes }: Behaviour): string {
  const hold =
    needsBytes > 0 ? `head -c ${needsBytes} /dev/zero | { tail -n 1 | sleep 30; }; ` : "";
  return `echo ran >>"$FORESTALL_TOKEN.runs"; ${hold}sleep ${seconds}; exit ${exitCode}`;
}

/** The contract of `core/backend.ts`. `makeSubject` is called inside each test. */
export function backendSuite(
  name: string,
  makeSubject: () => Subject | Promise<Subject>,
  { runsCommands = true, suspends }: SuiteOptions,
): void {
  async function begin() {
    const subject = await makeSubject();
    const trial = await new Trial(subject).open();
    const prepare = (given: Partial<Behaviour>, sizes: Partial<Launch> = {}): Launch => {
      const behaviour = { seconds: 0, exitCode: 0, needsBytes: 0, ...given };
      const launch = trial.launch(shellOf(behaviour), { ...subject.sizes, ...sizes });
      subject.script?.(launch, behaviour);
      return launch;
    };
    const start = (given: Partial<Behaviour>, sizes: Partial<Launch> = {}): Launch => {
      const launch = prepare(given, sizes);
      trial.order({ kind: "start", launch });
      return launch;
    };
    const runCount = (launch: Launch): number =>
      subject.runCount?.(launch) ?? trial.read(`${launch.token}.runs`).split("\n").length - 1;
    const running = async (launch: Launch): Promise<void> => {
      await trial.heard("started", launch);
      await trial.until("it runs", () => runCount(launch) > 0);
    };
    return { subject, trial, prepare, start, runCount, running };
  }

  describe(`the contract of a backend: ${name}`, () => {
    test("reports a start, then the end with its exit code", async () => {
      const { trial, start, runCount } = await begin();
      const [good, bad] = [start({ seconds: 1 }), start({ exitCode: 3 })];
      const ended = await trial.ended(good);
      expect(ended).toMatchObject({ outcome: "completed", exitCode: 0 });
      expect(await trial.ended(bad)).toMatchObject({ outcome: "failed", exitCode: 3 });

      const started = await trial.heard("started", good);
      expect(ended.at).toBeGreaterThanOrEqual(started.at);
      if (!trial.backend.abilities.has("place")) expect(started.nodes).toHaveLength(1);
      expect([runCount(good), runCount(bad)]).toEqual([1, 1]);
      expect(trial.backend.abilities.has("suspend")).toBe(suspends);
    });

    test("tells a memory kill from an exit that looks like one", async () => {
      const { trial, start } = await begin();
      const memoryBytes = 64 * MIB;
      const hungry = start({ seconds: 5, needsBytes: 200 * MIB }, { memoryBytes });
      const pretender = start({ exitCode: 137 }, { memoryBytes });
      expect((await trial.ended(hungry)).outcome).toBe("out-of-memory");
      expect((await trial.ended(pretender)).outcome).toBe("failed");
    });

    test("ends an attempt at its time limit", async () => {
      const { subject, trial, start } = await begin();
      const limitSeconds = subject.shortestLimitSeconds ?? 1;
      const launch = start({ seconds: FOR_EVER }, { limitSeconds });
      expect((await trial.ended(launch)).outcome).toBe("timeout");
    });

    test("stops an attempt, running or just released, and leaves the others", async () => {
      const { trial, start, running } = await begin();
      const long = start({ seconds: FOR_EVER });
      await running(long);
      const [fresh, other] = [start({ seconds: FOR_EVER }), start({ seconds: 1 })];
      trial.order(
        { kind: "stop", attempt: long.attempt },
        { kind: "stop", attempt: fresh.attempt },
      );
      expect((await trial.ended(long)).outcome).toBe("stopped");
      expect((await trial.ended(fresh)).outcome).toBe("stopped");
      expect((await trial.ended(other)).outcome).toBe("completed");
    });

    test("after a restart, follows what was claimed and starts what was not", async () => {
      const { trial, prepare, start, runCount, running } = await begin();
      const done = start({ exitCode: 4 });
      await trial.ended(done);
      const [long, short] = [start({ seconds: FOR_EVER }), start({ seconds: 2 })];
      await running(long);
      const [justOrdered, neverOrdered] = [start({}), prepare({})];
      await trial.close();

      trial.events.length = 0;
      const all = [done, long, short, justOrdered, neverOrdered];
      await trial.open(all);
      expect(await trial.ended(done)).toMatchObject({ outcome: "failed", exitCode: 4 });
      await trial.heard("started", long);
      trial.order({ kind: "stop", attempt: long.attempt });
      expect((await trial.ended(long)).outcome).toBe("stopped");
      for (const launch of [short, justOrdered, neverOrdered]) {
        expect((await trial.ended(launch)).outcome).toBe("completed");
      }
      expect(all.map(runCount)).toEqual([1, 1, 1, 1, 1]);
    });

    test.runIf(suspends)("suspends and resumes", async () => {
      const { trial, start, running } = await begin();
      const launch = start({ seconds: FOR_EVER });
      await running(launch);
      trial.order({ kind: "suspend", attempt: launch.attempt });
      await trial.heard("suspended", launch);
      trial.order({ kind: "resume", attempt: launch.attempt });
      await trial.heard("resumed", launch);
      trial.order({ kind: "suspend", attempt: launch.attempt });
      trial.order({ kind: "stop", attempt: launch.attempt });
      expect((await trial.ended(launch)).outcome).toBe("stopped");
    });

    describe.runIf(runsCommands)("with real commands", () => {
      test("hands over text unchanged, and logs output and errors", async () => {
        const { subject, trial } = await begin();
        const run = `printf '[%s]' "$value" "$FORESTALL_JOB" '$(x) $$ %j' "$FORESTALL_ATTEMPT"
          printf '[%s]' "$FORESTALL_CPUS" "$FORESTALL_MEMORY_BYTES"; echo; echo oops >&2`;
        const given = { key: AWKWARD, name: AWKWARD, number: 2, memoryBytes: 64 * MIB };
        const launch = trial.start(
          run,
          { ...subject.sizes, ...given },
          { env: { value: AWKWARD } },
        );
        expect((await trial.ended(launch)).outcome).toBe("completed");
        const log = trial.read(launch.logPath);
        expect(log).toContain(`[${AWKWARD}][${AWKWARD}][$(x) $$ %j][2][1][${64 * MIB}]`);
        expect(log).toContain("oops");
      });

      test("stops at the first error, and reads the cause from the output", async () => {
        const { subject, trial } = await begin();
        const fail = (text: string) =>
          trial.run('echo "$text" >&2; false; true', subject.sizes, { env: { text } });
        const [heap, gpu] = await Promise.all([
          fail("MemoryError"),
          fail("torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB"),
        ]);
        expect(heap.outcome).toBe("out-of-memory");
        expect(gpu).toMatchObject({ outcome: "failed", signs: Sign.gpuMemory });
        expect(gpu.errorDigest).toBeTruthy();
      });

      test("fails an attempt for a memory kill that its command hid", async () => {
        const { subject, trial } = await begin();
        const sizes = { ...subject.sizes, memoryBytes: 64 * MIB };
        const ended = await trial.run("tail /dev/zero || true; sleep 1", sizes);
        expect(ended.outcome).toBe("out-of-memory");
      });

      test("moves outputs aside before a rerun, and only when told to", async () => {
        const { subject, trial } = await begin();
        const output = `${trial.batchToken} it's.txt`;
        const command = { outputs: [output], env: { output } };
        const append = (clearsOutputs: boolean) =>
          trial.run('echo part >>"$output"', { ...subject.sizes, clearsOutputs }, command);
        await append(true);
        await append(false);
        expect(trial.read(output)).toBe("part\npart\n");
        await append(true);
        expect(trial.read(output)).toBe("part\n");
        expect(trial.read(`.${output}.before-${trial.batchToken}-2`)).toBe("part\npart\n");
      });
    });
  });
}
