export const Purpose = {
  memoryNeed: 1,
  work: 2,
  memoryKill: 3,
  undersized: 4,
  undersizedBy: 5,
  shortLimit: 6,
  shortLimitBy: 7,
  idempotent: 8,
  checkpoint: 9,
  urgent: 10,
} as const;

function scramble(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x21f0aaad);
  const twice = Math.imul(once ^ (once >>> 15), 0x735a2d97);
  return twice ^ (twice >>> 15);
}

/**
 * Uniform in (0, 1), and fixed by its arguments alone. So every policy under one seed meets the
 * same jobs, in whatever order it runs them.
 */
export function draw(seed: number, purpose: number, key: number): number {
  return ((scramble(scramble(scramble(seed) + purpose) + key) >>> 0) + 0.5) / 2 ** 32;
}

export function logUniform(low: number, high: number, uniform: number): number {
  return low * (high / low) ** uniform;
}
