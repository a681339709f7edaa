import { keyOf } from "../table/header.ts";

/** What a field of sacct's may hold, which tells where a row with stray delimiters is to be cut. */
export type FieldKind = keyof typeof FIELDS_BY_KIND;

const FIELDS_BY_KIND = {
  /** The empty cell after the delimiter that ends each row of `sacct -p`. */
  end: "",
  id: "JobID JobIDRaw",
  state: "State",
  exit: "ExitCode DerivedExitCode",
  date: "Submit Eligible Start End",
  span:
    "Elapsed Suspended Timelimit TotalCPU UserCPU SystemCPU CPUTime AveCPU MinCPU Reserved " +
    "ResvCPU Planned PlannedCPU",
  amount:
    "AllocCPUS AllocNodes NCPUS NNodes NTasks ReqCPUS ReqNodes ReqMem ElapsedRaw TimelimitRaw " +
    "CPUTimeRAW ResvCPURAW PlannedCPURAW Priority UID GID AssocID DBIndex QOSRAW WCKeyID " +
    "ReservationId Restarts ConsumedEnergy ConsumedEnergyRaw MaxRSS AveRSS MaxVMSize AveVMSize " +
    "MaxPages AvePages MaxDiskRead AveDiskRead MaxDiskWrite AveDiskWrite AveCPUFreq MaxRSSTask " +
    "MaxVMSizeTask MaxPagesTask MaxDiskReadTask MaxDiskWriteTask MinCPUTask SegmentSize",
  resources:
    "ReqTRES AllocTRES TRESUsageInAve TRESUsageInMax TRESUsageInMaxNode TRESUsageInMaxTask " +
    "TRESUsageInMin TRESUsageInMinNode TRESUsageInMinTask TRESUsageInTot TRESUsageOutAve " +
    "TRESUsageOutMax TRESUsageOutMaxNode TRESUsageOutMaxTask TRESUsageOutMin " +
    "TRESUsageOutMinNode TRESUsageOutMinTask TRESUsageOutTot",
  list: "NodeList Partition Flags ReqGRES AllocGRES Licenses",
  word:
    "User Group Account Cluster QOS QOSREQ Reason Reservation WCKey McsLabel Layout BlockID SLUID " +
    "OriginalSLUID FailedNode MaxRSSNode MaxVMSizeNode MaxPagesNode MaxDiskReadNode " +
    "MaxDiskWriteNode MinCPUNode ReqCPUFreq ReqCPUFreqGov ReqCPUFreqMax ReqCPUFreqMin",
  constraint: "Constraints",
  prose: "SubmitLine Comment AdminComment SystemComment Extra",
  name: "JobName",
  path: "WorkDir StdOut StdErr StdIn Container",
} as const;

const FIELDS = new Map(
  Object.entries(FIELDS_BY_KIND).flatMap(([kind, names]) =>
    names
      .split(" ")
      .filter(Boolean)
      .map((name) => [keyOf(name), { name, kind: kind as FieldKind }] as const),
  ),
);

export const isSacctField = (key: string): boolean => FIELDS.has(key);

/** A user may paste sacct's own `--format`, widths and all: `JobName%30`. */
export const withoutWidth = (field: string): string => field.replace(/%-?\d+$/, "");

/** A field that we have never heard of may hold anything. */
export const kindOfField = (name: string): FieldKind => FIELDS.get(keyOf(name))?.kind ?? "path";

/** The field whose name a narrow column has cut down to `stem`, if only one fits. */
export function fieldStartingWith(stem: string): string {
  const key = keyOf(stem);
  const fitting = [...FIELDS].filter(([known]) => known.startsWith(key));
  return fitting.length === 1 ? fitting[0][1].name : stem;
}

/** The fields that a history is read from. The name is last, since it alone is free text. */
export const HISTORY_FIELDS: readonly string[] = [
  ...["JobID", "Cluster", "User", "Account", "Partition", "QOS", "State", "ExitCode", "Submit"],
  ...["Eligible", "Start", "End", "Elapsed", "Suspended", "Timelimit", "NTasks", "ReqTRES"],
  ...["AllocTRES", "TotalCPU", "MaxRSS", "TRESUsageInTot", "NodeList", "JobName"],
];
