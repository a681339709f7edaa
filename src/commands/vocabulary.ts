// The few words of core that the command line needs before it loads a command.
export { InputError, SurroundingsError } from "../core/errors.ts";
export { parseDuration, parseSize } from "../core/units.ts";
