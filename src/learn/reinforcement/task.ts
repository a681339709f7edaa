/** What an agent sees of a task, and how many things it may do about it. */
export interface Shape {
  /** The features in a row; a multiple of 8. */
  readonly width: number;
  readonly mostActions: number;
  /**
   * Whether each action has a row of its own, scored with shared weights. If not, one row describes
   * the whole state, and every action is always on offer.
   */
  readonly hasRowPerAction: boolean;
}

/** A choice to be made. Its arrays are reused for the next one. */
export interface Observation {
  actions: number;
  /** Row after row. */
  readonly features: Float32Array;
  /** A log weight for each action, which the policy starts from. `FORBIDDEN` masks one. */
  readonly prior: Float32Array;
}

/** So low that the action's probability is exactly zero, yet finite, so that sums stay numbers. */
export const FORBIDDEN = -1e4;

export function isAllowed({ prior }: Observation, action: number): boolean {
  return prior[action] > FORBIDDEN / 2;
}

export interface Step {
  readonly reward: number;
  /** What later rewards are worth from before this step; 0 if it ended the episode. */
  readonly discount: number;
  /** The next choice, or nothing once the episode is over. */
  readonly observation: Observation | undefined;
}

export interface Task {
  readonly shape: Shape;
  /** Starts an episode, and gives its first choice. */
  reset(): Observation;
  step(action: number): Step;
}

export function rowsOf({ hasRowPerAction }: Shape, actions: number): number {
  return hasRowPerAction ? actions : 1;
}

export function blankObservation(shape: Shape): Observation {
  const { width, mostActions } = shape;
  const features = new Float32Array(rowsOf(shape, mostActions) * width);
  return { actions: mostActions, features, prior: new Float32Array(mostActions) };
}
