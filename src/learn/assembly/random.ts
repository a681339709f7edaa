/** A well-mixed number for each input (MurmurHash3's finaliser), so draws need no shared state. */
export function scramble(input: u32): u32 {
  let bits = (input ^ (input >> 16)) * 0x85ebca6b;
  bits = (bits ^ (bits >> 13)) * 0xc2b2ae35;
  return bits ^ (bits >> 16);
}

/** The draw numbered `turn` of a seed's stream, from 0 up to `bound`. */
export function drawBelow(seed: u32, turn: u32, bound: u32): u32 {
  return u32((u64(scramble(seed + turn * 0x9e3779b9)) * u64(bound)) >> 32);
}
