/** Why something that a template has is not in the page. */
import type { Component } from "../../protocol/mod.ts";
import type { SourceFile } from "../source/source_file.ts";
import { ancestry, directiveOf, subtree, type TemplateElement } from "../source/template.ts";
import { droppedRows } from "./dropped_row.ts";
import type { Question } from "./explain.ts";
import type { Inquiry } from "./inquiry.ts";
import { obstacles } from "./obstacles.ts";
import { Rendering } from "./rendering.ts";
import type { Step } from "./steps.ts";
import { askingFor, isExactly, namesakesOf, search, usersOf } from "./template_search.ts";

const MAX_MATCHES = 3, MAX_DEPTH = 4;

/** The tags of a mounted component that are searched. */
interface Template {
  component: Component;
  instances: number;
  file: SourceFile;
  elements: TemplateElement[];
}

/** A tag in a file of which no component is mounted. */
interface Unmounted {
  file: SourceFile;
  element: TemplateElement;
}

/** Explains, for each tag that a description fits, whether it is rendered and what stands in the way. */
export async function explainMissing(
  inquiry: Inquiry,
  { uid, selector }: Question,
  missing: string,
): Promise<Step[]> {
  const { page, sources } = inquiry;
  const only = uid || selector ? await page.read("rendered", { uid, selector }) : undefined;
  const authors = only
    ? [{ component: only.component, instances: 1 }]
    : await page.read("authors", {});
  const templates: Template[] = [];
  for (const { component, instances } of authors) {
    const file = component.file ? await sources.open(component.file) : undefined;
    if (only && (!file || file.noTemplate)) {
      const why = file?.noTemplate ?? "it has no source that may be read";
      throw new Error(
        `Cannot look into ${component.name}: ${why}. Ask the component that uses it.`,
      );
    }
    if (!file) continue;
    const within = only && (await Rendering.of(sources, file, only)).within;
    templates.push({
      component,
      instances,
      file,
      elements: within ? subtree(within) : file.elements,
    });
  }
  if (!templates.length) {
    throw new Error(
      "No mounted component has a template that can be read, as in a production build, so " +
        "nothing can be said of what is missing. Search the source with search_files.",
    );
  }
  // One search over all, so that a tag in one template comes before mere text in another.
  const all = templates.flatMap(({ elements }) => elements);
  const asked = missing;
  const alike = search(all, asked);
  const spelt = alike.filter((element) => isExactly(element, asked));
  const keys = spelt.length ? [] : await page.read("messageKeys", { text: asked });
  const exact = [...spelt, ...askingFor(all, keys)];
  const found = new Set([...exact, ...alike]);
  // What is not mounted is looked for by the key too.
  if (!found.size && keys.length === 1) missing = keys[0];
  const matches = [...found].flatMap((element) =>
    templates.filter(({ elements }) => elements.includes(element))
      .map((template) => ({ ...template, element }))
  );
  const isDirect = matches.length > 0;
  const seen = new Set(templates.map(({ file }) => file));
  for (const template of isDirect ? [] : templates) {
    const users = await usersOf(sources, template.file, template.elements, missing, seen);
    matches.push(...users.map((element) => ({ ...template, element })));
  }
  const unmounted = matches.length ? [] : await unmountedWith(inquiry, missing);
  for (const template of templates) {
    const users = new Set(
      unmounted.flatMap(({ file }) => namesakesOf(file, template.file, template.elements)),
    );
    matches.push(...[...users].map((element) => ({ ...template, element })));
  }
  if (!matches.length) {
    const rows = await droppedRows(inquiry, asked, keys);
    return rows.length ? rows : elsewhere(inquiry, only ? [] : unmounted, missing, only?.component);
  }

  // A row that has the very text goes before a tag that only has something like it.
  const isLoose = !only && !exact.length;
  const steps = isLoose ? await droppedRows(inquiry, asked, keys) : [];
  for (const { component, instances, file, element } of matches.slice(0, MAX_MATCHES)) {
    const rendering = await Rendering.of(
      sources,
      file,
      only ?? await page.read("rendered", { uid: component.uid }),
    );
    const children = await obstacles(inquiry, rendering, element, MAX_DEPTH);
    const inRows = !selector && ancestry(element).some((each) => directiveOf(each, "for"));
    const isUnsure = children.length > 0 &&
      children.every(({ kind }) => kind === "unknown");
    const verdict = isUnsure
      ? "was not found in the page"
      : children.length
      ? "is not rendered"
      : "is rendered";
    const notes = [
      !isDirect && `it holds what is missing${children.length ? "" : ": ask again with its uid"}`,
      !children.length && rendering.isDoubtful(element) && "or an identical tag is",
      unmounted.length > 0 && "inferred from its name",
      instances > 1 && `first of ${instances} instances: pass uid for another`,
      !children.length && inRows && "in at least one row: pass a row as selector",
      !children.length && isDirect && !inRows && "if it cannot be seen, ask with what=visibility",
      rendering.facts.cut && children.length > 0 &&
      "inferred: the template renders too much to list",
    ];
    steps.push({
      label: `<${element.name}> in ${component.name}#${component.uid} ${verdict}`,
      note: notes.filter(Boolean).join("; "),
      at: sources.files.location(file.path, element.line),
      children,
    });
  }
  const more = matches.length - MAX_MATCHES;
  return more > 0 ? [...steps, { label: `… ${more} more match: pass uid, or more text` }] : steps;
}

/** What is missing may be in a file that the page has loaded, and of which no component is mounted. */
async function unmountedWith({ sources }: Inquiry, missing: string): Promise<Unmounted[]> {
  const word = /[\p{L}\d-]+/u.exec(missing)?.[0].toLowerCase() ?? "";
  const files = await sources.containing(
    (text) => text.includes("<template") && text.toLowerCase().includes(word),
    20,
  );
  return search(files.flatMap(({ elements }) => elements), missing).slice(0, MAX_MATCHES)
    .map((element) => ({
      element,
      file: files.find(({ elements }) => elements.includes(element))!,
    }));
}

function elsewhere(
  { sources }: Inquiry,
  found: Unmounted[],
  missing: string,
  only?: Component,
): Step[] {
  const steps = found.map(({ file, element }) => ({
    label: `<${element.name}> is not rendered`,
    at: sources.files.location(file.path, element.line),
    children: [{
      label: "the page has loaded that file, but no component of it is mounted: see vue_route",
    }],
  }));
  if (steps.length) return steps;
  throw new Error(
    `No tag, #id, .class or text like ${JSON.stringify(missing)} is in the templates of ` +
      `${
        only?.name ?? "the mounted components"
      }, or of those imported there, and no list in the state was seen to have it. ` +
      "Try search_files; for another route's, see vue_route.",
  );
}
