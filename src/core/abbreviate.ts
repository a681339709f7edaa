/** A long name with its middle left out, since similar names often differ only at the end. */
export function abbreviate(name: string, length: number): string {
  const letters = name.length > length ? [...name] : [];
  if (letters.length <= length) return name;
  const headLength = Math.floor(length / 3);
  return `${letters.slice(0, headLength).join("")}…${letters.slice(headLength + 1 - length).join("")}`;
}
