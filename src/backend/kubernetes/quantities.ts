const QUANTITY = /^([+-]?[\d.]+(?:[eE][+-]?\d+)?)(?:([KMGTPE])i|([numkMGTPE]))?$/;
const DECIMAL_PREFIXES = "num kMGTPE";

/** Reads `64Mi`, `1G`, `500m` or `1e9`. NaN if it is absent or not a quantity. */
export function parseQuantity(quantity: string | number | undefined): number {
  const [, amount, binary, decimal = " "] = QUANTITY.exec(String(quantity)) ?? [];
  if (binary) return Number(amount) * 1024 ** ("KMGTPE".indexOf(binary) + 1);
  const power = DECIMAL_PREFIXES.indexOf(decimal) - 3;
  return power < 0 ? Number(amount) / 1000 ** -power : Number(amount) * 1000 ** power;
}

/** The API writes times as text, and the client's typed calls turn them into dates. */
export function secondsOf(time: Date | string | null | undefined): number {
  return time ? new Date(time).getTime() / 1000 : NaN;
}
