/** The last resort for a text that no read leads to: the places where the app's source spells it. */
import { descendantsOf, type SourceFile } from "../source/source_file.ts";
import type { Sources } from "../source/sources.ts";
import { subtree } from "../source/template.ts";
import type { Written } from "./bindings.ts";
import { spells } from "./literals.ts";
import { excerpt, type Step } from "./steps.ts";

const MAX_PLACES = 3;

/**
 * Where a text is written: in the slots of the tag around it, in that tag's file, or in any file
 * that the page has loaded. The first of these that has it is taken.
 * @param shown The text as the page gave it, in quotes.
 */
export async function spellingsOf(
  sources: Sources,
  shown = "",
  around?: Written,
): Promise<Step[]> {
  const [, text = ""] = /^"([^"\\]{2,})"$/.exec(shown) ?? [];
  if (!/\p{L}|\d\D\d/u.test(text)) return [];
  const inSlots = (around ? subtree(around.element) : []).flatMap(({ runs }) => runs)
    .filter((run) => !run.interpolations.length && excerpt(run.text, Infinity) === text)
    .map(({ line }) => sources.files.location(around!.file.path, line));
  const literalsIn = (file: SourceFile) =>
    file.statements.flatMap(descendantsOf)
      .filter((node) => /Literal$/.test(node.type) && spells(node, shown))
      .map(({ start }) => sources.files.location(file.path, file.lineAt(start!)));
  const near = inSlots.length || !around ? inSlots : literalsIn(around.file);
  const places = [
    ...new Set(
      near.length
        ? near
        : (await sources.containing((code) => code.includes(text))).flatMap(literalsIn),
    ),
  ];
  const others = places.length > 1 ? `: one of ${places.length} places` : "";
  return places.slice(0, MAX_PLACES).map((at) => ({
    label: `${shown} is written ${inSlots.length ? "in its slot" : "as a literal"}`,
    note: `inferred${others}`,
    at,
  }));
}
