export const TOTAL: string = "total";

/** A spreadsheet's row of sums: the word, and then only numbers and gaps. */
export function isTotalRow([word, ...rest]: readonly string[]): boolean {
  return (
    word.toLowerCase() === TOTAL && rest.includes("") && rest.every((cell) => !/\p{L}/u.test(cell))
  );
}
