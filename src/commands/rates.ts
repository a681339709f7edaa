/** What one CPU or one GPU costs for an hour, in any currency, and draws while it is held. */
export interface Rates {
  cpuPrice?: number;
  gpuPrice?: number;
  cpuWatts?: number;
  gpuWatts?: number;
}

/** Each is there only if a rate for it was given. */
export interface Expense {
  cost?: number;
  energyKwh?: number;
}

export function expenseOf(
  { cpuHours, gpuHours }: { cpuHours: number; gpuHours: number },
  { cpuPrice, gpuPrice, cpuWatts, gpuWatts }: Rates,
): Expense {
  const at = (perCpu: number = 0, perGpu: number = 0): number =>
    cpuHours * perCpu + gpuHours * perGpu;
  return {
    ...((cpuPrice ?? gpuPrice) !== undefined && { cost: at(cpuPrice, gpuPrice) }),
    ...((cpuWatts ?? gpuWatts) !== undefined && { energyKwh: at(cpuWatts, gpuWatts) / 1000 }),
  };
}
