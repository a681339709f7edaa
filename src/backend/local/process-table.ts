export interface ProcessFacts {
  readonly parent: number;
  /** The leader of its session, or without `seesSessions`, of its process group. */
  readonly leader: number;
  /** When it started, on the table's own clock. With its id, this names it for good. */
  readonly since: number;
  /** Includes the children that it has waited for, where that can be seen. */
  readonly cpuSeconds: number;
}

/** The machine's processes. Questions about one that has ended get empty answers. */
export interface ProcessTable {
  readonly seesSessions: boolean;
  /** Takes a new look. The other methods may answer as of the last one. */
  list(): number[];
  /** Nothing for a process that has ended, even if nobody has waited for it yet. */
  describe(pid: number): ProcessFacts | undefined;
  /** The value of FORESTALL_TOKEN that it was started with. */
  tokenOf(pid: number): string | undefined;
  /** Memory that it holds, without the cached files that the kernel could take back. */
  heldBytes(pid: number): number;
  /** The same, with pages that it shares divided among the sharers. Slower. */
  shareBytes(pid: number): number;
  /** Whether it is known to have a handler for this signal. */
  catches(pid: number, signal: number): boolean;
}
