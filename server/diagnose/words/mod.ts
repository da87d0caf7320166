/** Each kind of fault in words. A component's file can rule a fault out, but never finds one. */
import { MARKUP } from "./markup.ts";
import { NAVIGATION } from "./navigation.ts";
import { REACTIVITY } from "./reactivity.ts";
import { VISUAL } from "./visual.ts";
import type { WordsByKind } from "./wording.ts";

export const WORDS: WordsByKind = { ...REACTIVITY, ...MARKUP, ...NAVIGATION, ...VISUAL };
