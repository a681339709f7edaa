import { workerData } from "node:worker_threads";
import { kernelsOver } from "./kernels.ts";
import { TaskBoard } from "./task-board.ts";

const { memory, board } = workerData as { memory: WebAssembly.Memory; board: SharedArrayBuffer };
new TaskBoard(kernelsOver(memory), board).serve();
