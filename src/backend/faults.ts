import { SurroundingsError } from "../core/errors.ts";

/** Words a fault of a backend's own files or processes, after which the run cannot go on. */
export function stoppingFault({ message }: Error, folder: string): SurroundingsError {
  const cause = /ENOSPC|EDQUOT/.test(message)
    ? `the disk that holds ${folder} is full. Free some space`
    : `${message}. Put that right`;
  return new SurroundingsError(`Jobs cannot be run: ${cause}, and run again.`);
}
