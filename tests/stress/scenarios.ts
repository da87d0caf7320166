import { crowd } from "./crowd.ts";
import { lyingPage } from "./lies.ts";
import { coercion, values } from "./properties.ts";
import { soak } from "./soak.ts";
import { badSockets } from "./sockets.ts";
import { killsDuringWrites, twoWriters } from "./writes.ts";

/** Each scenario, with its size in `deno task stress` and in the test suite. */
export const SCENARIOS = {
  kills: { run: killsDuringWrites, full: { kills: 200 }, quick: { kills: 6 } },
  writers: { run: twoWriters, full: { edits: 2000 }, quick: { edits: 60 } },
  crowd: {
    run: crowd,
    full: { processes: 8, tabs: 10, projects: 3, kills: 50 },
    quick: { processes: 3, tabs: 3, projects: 2, kills: 2 },
  },
  sockets: { run: badSockets, full: { rounds: 50 }, quick: { rounds: 1 } },
  lies: { run: lyingPage, full: { places: 16, rounds: 60 }, quick: { places: 2, rounds: 1 } },
  values: {
    run: values,
    full: { graphs: 20_000, paths: 200_000 },
    quick: { graphs: 300, paths: 3000 },
  },
  coercion: { run: coercion, full: { rounds: 100 }, quick: { rounds: 2 } },
  soak: { run: soak, full: { calls: 10_000 }, quick: { calls: 100 } },
};
