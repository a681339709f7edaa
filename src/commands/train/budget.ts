import { InputError } from "../../core/errors.ts";
import { MINUTE } from "../../core/units.ts";

const DEFAULT_MINUTES = 5;

/** Training stops at the first of these to run out. With none, it takes five minutes. */
export interface BudgetOptions {
  readonly minutes?: number;
  /** Processor time, which a busy machine does not use up. */
  readonly cpuMinutes?: number;
  /** The one budget under which a seed always gives the same agent. */
  readonly steps?: number;
}

export class Budget {
  readonly #limits: Required<BudgetOptions>;
  readonly #began = performance.now();
  readonly #beganCpu = process.cpuUsage();

  constructor({ minutes, cpuMinutes, steps }: BudgetOptions) {
    const isOpen = (minutes ?? cpuMinutes ?? steps) === undefined;
    this.#limits = {
      minutes: minutes ?? (isOpen ? DEFAULT_MINUTES : Infinity),
      cpuMinutes: cpuMinutes ?? Infinity,
      steps: steps ?? Infinity,
    };
    if (!Object.values(this.#limits).every((limit) => limit > 0)) {
      throw new InputError("--minutes, --cpu-minutes and --steps must be above 0.");
    }
  }

  get steps(): number {
    return this.#limits.steps;
  }

  get seconds(): number {
    return (performance.now() - this.#began) / 1000;
  }

  get cpuSeconds(): number {
    const { user, system } = process.cpuUsage(this.#beganCpu);
    return (user + system) / 1e6;
  }

  shareSpent(steps: number): number {
    const limits = this.#limits;
    return Math.max(
      this.seconds / MINUTE / limits.minutes,
      this.cpuSeconds / MINUTE / limits.cpuMinutes,
      steps / limits.steps,
    );
  }
}
