const NOBODY = 65534;

export const IS_ROOT = process.getuid?.() === 0;

/** Options that start a process without privileges. Whoever is not root has none to shed. */
export const ORDINARY_USER: { uid?: number; gid?: number } = IS_ROOT
  ? { uid: NOBODY, gid: NOBODY }
  : {};
