import { distance } from "fastest-levenshtein";

/** Ends an error about a wrong name: the nearest valid one, and some of the others. */
export function suggest(wrong: string, valid: Iterable<string>, plural: string): string {
  const names = [...new Set(valid)];
  if (!names.length) return `There are no ${plural}.`;
  const near = nearest(wrong, names.slice(0, 2000));
  const listed = names.slice(0, 12).map((name) => name.slice(0, 40)).join(", ");
  const rest = names.length > 12 ? `, and ${names.length - 12} more` : "";
  return `${
    near ? `Did you mean ${JSON.stringify(near)}? ` : ""
  }Valid ${plural}: ${listed}${rest}.`;
}

/** The name that a wrong one was most likely meant to be, if any is near. */
export function nearest(wrong: string, names: string[]): string | undefined {
  const typed = wrong.slice(0, 60).toLowerCase();
  let best: string | undefined;
  let least = Math.max(2, typed.length / 3) + 0.1;
  for (const name of names) {
    const candidate = name.slice(0, 60).toLowerCase();
    const overlaps = Math.min(typed.length, candidate.length) > 2 &&
      (candidate.includes(typed) || typed.includes(candidate));
    const cost = Math.min(distance(typed, candidate), overlaps ? 2 : Infinity);
    if (cost < least && cost < typed.length) [best, least] = [name.slice(0, 60), cost];
  }
  return best;
}
