import { defineConfig } from "vitest/config";

/** A suite that needs more than a bare clone names its need in its files: `x.slurm.test.ts`. */
const NEEDS = ["traces", "browser", "slurm", "kubernetes", "install"];
const FOLDERS = "{src,test}/**";

export default defineConfig({
  test: {
    allowOnly: false,
    globalSetup: "test/set-up.ts",
    projects: [
      {
        test: {
          name: "unit",
          include: [`${FOLDERS}/*.test.ts`],
          exclude: NEEDS.map((need) => `**/*.${need}.test.ts`),
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
      ...NEEDS.map((need) => ({
        test: {
          name: need,
          include: [`${FOLDERS}/*.${need}.test.ts`],
          // Each of these files starts a cluster of its own, and then mostly waits on it.
          maxWorkers: { slurm: 4, kubernetes: 2 }[need] ?? 1,
          sequence: { groupOrder: 1 + NEEDS.indexOf(need) },
          testTimeout: 900_000,
          hookTimeout: 900_000,
        },
      })),
    ],
  },
});
