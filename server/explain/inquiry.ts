/** One question's talk with the page: a capture, and the walk of it. */
import type { Capture, Evidence } from "../../protocol/mod.ts";
import type { Page } from "../mcp/page.ts";
import type { ToolContext } from "../mcp/tool.ts";
import { Sources } from "../source/sources.ts";
import { Captured } from "./evidence.ts";
import type { Step } from "./steps.ts";
import { Trail } from "./trail.ts";

/** Each capture may get one loop, slot or template further. */
const MAX_CAPTURES = 8;

/** What a question can use. */
export class Inquiry {
  readonly sources: Sources;
  /** The things that could not be done, each said once at the end of the reply. */
  readonly notes: Set<string> = new Set();

  /** @param mayRender Whether a render may be run on the side to tell like tags apart. */
  constructor(readonly page: Page, readonly context: ToolContext, mayRender = true) {
    this.sources = new Sources(
      page.files,
      context.workspace,
      () => page.read("loadedFiles", {}),
      mayRender && !context.config.readOnly ? (at) => page.read("madeAt", at) : undefined,
    );
  }

  /**
   * Captures evidence and walks it. If the walk needs what the page has not followed, all is
   * captured again with those, so that the answer is still of one moment.
   */
  async walk<E extends Evidence>(
    capture: (request: Capture) => Promise<E>,
    walk: (trail: Trail, evidence: E) => Promise<Step[]>,
  ): Promise<Step[]> {
    const request: Capture = { replay: !this.context.config.readOnly };
    for (let count = 1;; count++) {
      const evidence = await capture(request);
      const trail = new Trail(new Captured(evidence), this.sources, request);
      const steps = await walk(trail, evidence);
      if (trail.wantsMore && count < MAX_CAPTURES) continue;
      for (const note of trail.notes) this.notes.add(note);
      return steps;
    }
  }
}
