// The import rules of docs/architecture.md. Tests may import anything.

/** The parts of a backend that only read its system's text. */
const PARSERS = [
  "backend/slurm/(sacct/|options|option-values|script-request|settings)",
  "backend/kubernetes/(pods|pod-endings|quantities)",
];
/** What every backend needs to run a job's command and to read its errors. */
const BACKEND_PARTS = "backend/[^/]+$";

const MAY_IMPORT = {
  core: [],
  learn: ["core/random"],
  forecast: ["core/", "learn/"],
  schedule: ["core/", "learn/"],
  remedy: ["core/"],
  engine: ["core/"],
  journal: ["core/"],
  "backend/simulated": ["core/"],
  "backend/local": ["core/", BACKEND_PARTS],
  "backend/slurm": ["core/", BACKEND_PARTS],
  "backend/kubernetes": ["core/", BACKEND_PARTS],
  history: ["core/", "journal/", ...PARSERS],
  batch: ["core/", ...PARSERS],
  commands: ["(?!view/|cli/)"],
  view: ["core/", "commands/"],
  cli: ["commands/", "view/"],
};

export default {
  forbidden: [
    ...Object.entries(MAY_IMPORT).map(([folder, allowed]) => ({
      name: `imports-of-${folder}`,
      severity: "error",
      from: { path: `^src/${folder}/` },
      to: { path: "^src/", pathNot: [`${folder}/`, ...allowed].map((path) => `^src/${path}`) },
    })),
    {
      name: "view-takes-only-types-from-commands",
      severity: "error",
      from: { path: "^src/view/" },
      to: { path: "^src/commands/", dependencyTypesNot: ["type-only"] },
    },
    {
      name: "decisions-have-no-input-or-output",
      severity: "error",
      from: { path: "^src/(core|engine|remedy|schedule)/" },
      to: { dependencyTypes: ["core"] },
    },
    {
      name: "no-cycles",
      severity: "error",
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only", "dynamic-import"] } },
    },
  ],
  options: {
    doNotFollow: "node_modules",
    exclude: "\\.(test|suite|fixture)\\.tsx?$|/assembly/|/fixtures/",
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
  },
};
