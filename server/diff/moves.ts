/** What every side is made to do: go to a page, or take a step of the last run. */
import { Runner } from "../run/runner.ts";
import type { KeptRun } from "../run/steps.ts";
import type { Side } from "./side.ts";

/** One thing to do, after which the sides are compared. */
export interface Move {
  /** A route, or `step 2`. */
  path: string;
  /** Gives the reason if it could not be done. */
  make(side: Side): Promise<string | void>;
}

const STEP_WAIT_MS = 5000;

/** Loads an address in a new side. */
export function loadMove(url: string): Move {
  return { path: "the first page", make: (side) => side.load(url) };
}

/**
 * Goes to a path: by a load if the side is new, and otherwise through the router.
 * @param routerBase What comes before a path in an address, such as `#` or `/shop`.
 */
export function pageMove(path: string, entry: string, routerBase: string): Move {
  return {
    path,
    async make(side) {
      if (side.loads) await side.page.change("visit", { path });
      else await side.load(new URL(routerBase + path, entry).href);
    },
  };
}

/** The load with which a run begins, and then each step that can change the page. */
export function runMoves({ address, steps, restore }: KeptRun, origin: string): Move[] {
  const start: Move = {
    path: "the run's start",
    async make(side) {
      await restore?.(side.own);
      await side.load(origin + address);
    },
  };
  const moves = steps.flatMap((step, index): Move[] =>
    // It would write a file.
    step.action === "save_session" ? [] : [{
      path: `step ${index + 1}`,
      async make({ page, context, own }) {
        const runner = await Runner.on(page, context, STEP_WAIT_MS, own);
        const { failed, summary } = await runner.do({ ...step });
        // Another text or state is a difference like any other, and the run can go on.
        if (failed && step.action !== "expect") return summary;
      },
    }]
  );
  return [start, ...moves];
}
