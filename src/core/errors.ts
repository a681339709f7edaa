/** A mistake in what the user gave us. Its message says where, what, and what to do. */
export class InputError extends Error {
  override readonly name: string = "InputError";
}

/** The surroundings failed us: a full disk, a cluster that does not answer. */
export class SurroundingsError extends Error {
  override readonly name: string = "SurroundingsError";
}
