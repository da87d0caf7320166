/** Keeps the part of a test run's output that matters, in bounded memory. */
import { stripVTControlCharacters } from "node:util";
import { head, jsonSize } from "../search/rows.ts";

const LINE_LENGTH = 500;
/** What pytest and Vitest print for a failure: its title, its assertion and its place. */
const FAILURE =
  /^(E {2,}|> {2,}|FAILED |ERROR |_{3,} .* _{3,}$|\S+:\d+: \w|\s*(FAIL|❯|×) |\w*(Error|Exception)\b)/;

/** The start and the end of a stream of lines, and the failures between them. */
export class TestOutput {
  readonly #budget: number;
  readonly #kept: string[] = [];
  readonly #tail: string[] = [];
  #keptSize = 0;
  #tailSize = 0;
  #skipped = 0;
  #partial = "";
  /** How many lines are left out or cut short. */
  lost = 0;

  /** `budget` is in bytes of JSON. */
  constructor(budget: number) {
    this.#budget = budget;
  }

  /** The last whole line that had something on it. */
  get lastLine(): string {
    return this.#partial.trim() || (this.#tail.findLast((line) => line.trim()) ?? "").trim();
  }

  write(text: string): void {
    const lines = (this.#partial + text).split("\n");
    this.#partial = lines.pop()!.slice(0, 4 * LINE_LENGTH);
    for (const line of lines) this.#add(line, "\n");
  }

  /** All that was kept, with a mark wherever lines are missing. Ends the stream. */
  end(): string {
    if (this.#partial) this.#add(this.#partial, "");
    this.#partial = "";
    return [...this.#kept, this.#gap(), ...this.#tail].join("");
  }

  #add(raw: string, ending: string): void {
    let line = stripVTControlCharacters(raw.slice(0, 4 * LINE_LENGTH)).replace(/\r$/, "");
    if (line.length > LINE_LENGTH) {
      line = `${head(line, LINE_LENGTH)}…`;
      this.lost++;
    }
    this.#tail.push(line + ending);
    this.#tailSize += jsonSize(line);
    // The end holds the summary, so it gets half; the start gets little, as failures come later.
    while (this.#tailSize + this.#keptSize > this.#budget && this.#tail.length > 1) {
      const oldest = this.#tail.shift()!;
      const size = jsonSize(oldest.slice(0, -1));
      this.#tailSize -= size;
      const room = this.#budget / (FAILURE.test(oldest.trimEnd()) ? 2 : 10);
      if (this.#keptSize + size > room || (this.#skipped > 0 && room < this.#budget / 2)) {
        this.#skipped++;
        this.lost++;
        continue;
      }
      const gap = this.#gap();
      this.#kept.push(gap + oldest);
      this.#keptSize += gap.length + size + 2;
      this.#skipped = 0;
    }
  }

  #gap(): string {
    return this.#skipped > 0 ? `[${this.#skipped} lines cut]\n` : "";
  }
}
