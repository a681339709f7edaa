import { GIB } from "../../core/units.ts";
import { backendSuite } from "../backend.suite.ts";
import { openLocal } from "./local.ts";

const node = { name: "here", cpus: 8, memoryBytes: GIB, gpus: 0 };

backendSuite("local", () => ({ open: (settings) => openLocal(settings, [node]) }), {
  suspends: true,
});
