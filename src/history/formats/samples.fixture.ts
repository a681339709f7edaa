// One small history in each format.
import { lines } from "../history.fixture.ts";

export const SACCT = lines(
  "JobID|User|JobName|Partition|State|Submit|Start|End|Elapsed|ReqMem|MaxRSS|AllocCPUS",
  "7|ada|align|cpu|COMPLETED|2024-03-21T10:00:00|2024-03-21T10:05:00|2024-03-21T11:05:00|01:00:00|4G||4",
  "7.batch||batch||COMPLETED|2024-03-21T10:05:00|2024-03-21T10:05:00|2024-03-21T11:05:00|01:00:00||2G|4",
  "8|zoë|sort|cpu|TIMEOUT|2024-03-22T10:00:00|2024-03-22T10:00:00|2024-03-22T10:30:00|00:30:00|1G||1",
);

export const TABLE = lines(
  "job,user,name,submit,start,end,cpus,memory_bytes,outcome",
  "a1,ada,align,2024-03-21T10:00:00,2024-03-21T10:05:00,2024-03-21T11:05:00,4,1024,completed",
  "a2,zoë,sort,2024-03-22T10:00:00,2024-03-22T10:00:00,2024-03-22T10:30:00,1,2048,timeout",
);

export const NEXTFLOW = lines(
  "task_id\thash\tname\tstatus\texit\tsubmit\tduration\trealtime\t%cpu\tpeak_rss",
  "1\taa/1\talign (s1)\tFAILED\t137\t2024-03-21 10:00:00.000\t1m 18s\t1m 8s\t-\t-",
  "2\tbb/2\talign (s1)\tCOMPLETED\t0\t2024-03-21 10:02:00.000\t2h 1m\t2h\t150.0%\t206.9 MB",
  "3\tcc/3\tindex\tCACHED\t0\t2024-03-20 10:00:00.000\t5s\t500ms\t99.0%\t1 GB",
  "4\tdd/4\talign (s2)\tABORTED\t-\t2024-03-21 10:00:00.000\t-\t-\t-\t-",
);

export const SWF = lines(
  "; UnixStartTime: 1000000000",
  "; MaxProcs: 64",
  "1 0 10 100 4 90 2048 4 3600 4096 1 3 1 7 1 -1 -1 -1",
  "2 50 0 20 1 -1 -1 1 60 -1 0 4 1 8 1 -1 -1 -1",
);

const HASH = `${"a".repeat(43)}=`;
/** Each event is a time in microseconds, a job and an event code. */
export const jobEvents2011 = (...events: [number | string, number, number][]): string =>
  lines(...events.map(([time, job, code]) => `${time},,${job},${code},${HASH},1,${HASH},${HASH}`));

const GOOGLE_2011 = jobEvents2011([600e6, 1, 0], [601e6, 1, 1], [700e6, 1, 4]);

export const GOOGLE_2019 = lines(
  ...[0, 3, 6].map((type, at) =>
    JSON.stringify({
      ...{ time: String((600 + at) * 1e6), type: String(type), collection_id: "385611578190" },
      ...{ collection_type: "0", priority: "200", user: HASH },
    }),
  ),
);

const slurmNumber = (number: number) => ({ set: true, infinite: false, number });

/** A job as Slurm gives it from 23.02 on, or before. */
export function sacctJson(isNew: boolean, changes: object = {}): string {
  const number = isNew ? slurmNumber : (value: number) => value;
  const state = (word: string) => (isNew ? [word] : word);
  const job = {
    ...{ job_id: 7, user: "ada", name: "align", nodes: "n[1-2]" },
    state: { current: state("FAILED") },
    derived_exit_code: { status: state("SUCCESS"), return_code: number(0) },
    exit_code: { status: state("ERROR"), return_code: number(2) },
    time: { submission: 1.7e9, start: 1.7e9, end: 1.7e9 + 60, elapsed: 60, limit: number(90) },
    required: { CPUs: 2, memory: 1 },
    tres: { requested: [{ type: "mem", count: 4096 }], allocated: [{ type: "cpu", count: 2 }] },
    steps: [{ state: state("OUT_OF_MEMORY") }],
    ...changes,
  };
  return JSON.stringify({ meta: { Slurm: { release: "any" } }, jobs: [job] }, null, 2);
}

const terminated = (reason: string, exitCode: number, minute: number) => ({
  terminated: {
    ...{ reason, exitCode },
    startedAt: `2024-03-21T10:0${minute}:00Z`,
    finishedAt: `2024-03-21T10:0${minute}:30Z`,
  },
});

export const PODS = JSON.stringify(
  {
    apiVersion: "v1",
    items: [
      {
        kind: "Pod",
        metadata: { name: "align", namespace: "lab", creationTimestamp: "2024-03-21T10:00:00Z" },
        spec: {
          nodeName: "n1",
          containers: [{ name: "main", resources: { limits: { cpu: "500m", memory: "64Mi" } } }],
        },
        status: {
          phase: "Succeeded",
          containerStatuses: [
            {
              name: "main",
              lastState: terminated("OOMKilled", 137, 1),
              state: terminated("Completed", 0, 2),
            },
          ],
        },
      },
    ],
    kind: "List",
  },
  null,
  2,
);

export const SAMPLES: Readonly<Record<string, string>> = {
  sacct: SACCT,
  "sacct-json": sacctJson(true),
  swf: SWF,
  "google-2011": GOOGLE_2011,
  "google-2019": GOOGLE_2019,
  nextflow: NEXTFLOW,
  kubernetes: PODS,
  table: TABLE,
};
