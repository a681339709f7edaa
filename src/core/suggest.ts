import { InputError } from "./errors.ts";

function editDistance(from: string, to: string): number {
  let previous = Array.from({ length: to.length + 1 }, (_, column) => column);
  for (let row = 1; row <= from.length; row++) {
    const current = [row];
    for (let column = 1; column <= to.length; column++) {
      const replace = previous[column - 1] + (from[row - 1] === to[column - 1] ? 0 : 1);
      current.push(Math.min(replace, previous[column] + 1, current[column - 1] + 1));
    }
    previous = current;
  }
  return previous[to.length];
}

/** The known name that a mistyped one most likely meant, if any is close. */
export function closestName(typed: string, known: Iterable<string>): string | undefined {
  let best: string | undefined;
  let bestDistance = Math.min(4, Math.max(2, Math.floor(typed.length / 3))) + 1;
  for (const name of known) {
    if (Math.abs(name.length - typed.length) >= bestDistance) continue;
    const distance = editDistance(typed.toLowerCase(), name.toLowerCase());
    if (distance < bestDistance) [best, bestDistance] = [name, distance];
  }
  return best;
}

/** Checks that `typed` is one of the `known` names of a kind, such as a schedule or a model. */
export function chooseName<Name extends string>(
  kind: string,
  typed: string,
  known: readonly Name[],
): Name {
  const name = known.find((candidate) => candidate === typed);
  if (name !== undefined) return name;
  const closest = closestName(typed, known);
  const hint = closest === undefined ? "" : ` Did you mean "${closest}"?`;
  throw new InputError(`There is no ${kind} "${typed}".${hint} Choose from ${known.join(", ")}.`);
}
