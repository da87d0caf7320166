import { bytes, countFitting } from "../mcp/budget.ts";

/** The bytes that are left in a reply. Its parts take theirs in the order of their worth. */
export class Room {
  constructor(public left: number) {}

  /** Counts lines that must be there. */
  spend(lines: string[]): string[] {
    this.left -= lines.reduce((sum, line) => sum + bytes(line) + 1, 0);
    return lines;
  }

  /**
   * As many lines as fit in a share of it.
   * @param cutNote Stands for those that do not.
   */
  take(lines: string[], share = this.left, cutNote?: string): string[] {
    const most = Math.min(share, this.left);
    if (countFitting(lines, most) === lines.length) return this.spend(lines);
    const count = countFitting(lines, most - (cutNote ? bytes(cutNote) + 1 : 0));
    return this.spend([...lines.slice(0, count), ...cutNote ? [cutNote] : []]);
  }
}
