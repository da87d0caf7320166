import type { Happening, Place, Sighted, Sighting } from "../../protocol/mod.ts";
import type { Lines } from "./lines.ts";

/** One thing that looks wrong. */
export interface Finding {
  /** The sighting that it rests on. */
  from: Sighting;
  seen: string;
  /** By default, the sighting's own line, or its component's file. */
  at?: Place;
  evidence?: (string | Happening | false | undefined)[];
  /** What usually mends it. */
  fix: string;
}

/** A pure function of what the page saw. The source gives it lines and names, and never a finding. */
export type Rule = (sighted: Sighted, lines: Lines) => Finding[];

/** A sighting's component, as any tool takes it for `uid`. */
export function who({ component }: Pick<Sighting, "component">): string {
  return component ? `${component.name}#${component.uid}` : "the app";
}
