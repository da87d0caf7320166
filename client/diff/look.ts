/** Looks at a page, and then tells of those parts that the server has found to differ. */
import type { Described, Incident, Params, Result } from "../../protocol/mod.ts";
import { fingerprintOf } from "../../protocol/secrets/values.ts";
import { elementLabel } from "../dom/elements.ts";
import { elementOfHandle, handleOf } from "../dom/handles.ts";
import { labelsOf } from "../dom/labels.ts";
import { oneLine, visibleText } from "../dom/text.ts";
import { nearestVNode, staticTagOf } from "../facts/explain/subjects.ts";
import { tagOf } from "../facts/explain/tags.ts";
import { consoleCalls } from "../record/console.ts";
import { type Entry, readCursor } from "../record/log.ts";
import { problemsSince } from "../record/problems.ts";
import { requests } from "../record/requests.ts";
import { placeOf } from "../facts/timeline/places.ts";
import { learnCaptioned } from "../values/captions.ts";
import { isSecretField } from "../values/fields.ts";
import type { View } from "../facts/view.ts";
import { fileOf, isLibrary } from "../vue/component.ts";
import {
  kindOfVNode,
  lineageOf,
  type PlacedVNode,
  vnodeOfElement,
  vnodeOfInstance,
  writerOf,
} from "../vue/lineage.ts";
import { findRoots } from "../vue/roots.ts";
import { drawnIn, MAX_DRAWN, rectOf, type Source } from "./drawn.ts";
import { portable, PROPERTIES, StyleTable } from "./styles.ts";
import { currentPath, finishAnimations } from "./visit.ts";
import { describeEntry } from "../facts/timeline/describe.ts";

const MAX_USERS = 5;

const last = { sources: [] as Source[], entries: [] as Entry[] };

export function look({ since }: Params<"look">, view: View): Result<"look"> {
  const seq = readCursor(since, []);
  finishAnimations();
  const styles = new StyleTable(view);
  const [drawn, sources] = drawnIn(styles);
  const incidents = [...incidentsSince(seq, view)];
  Object.assign(last, { sources, entries: incidents.map(([entry]) => entry) });
  return {
    path: view.text(currentPath()),
    drawn,
    properties: PROPERTIES,
    styles: styles.rows,
    incidents: incidents.map(([, incident]) => incident),
    mounted: findRoots().length > 0,
    broken: problemsSince(seq).some(({ kind, whileRendering }) =>
      kind === "error" && whileRendering
    ),
    cut: drawn.length >= MAX_DRAWN,
  };
}

function* incidentsSince(seq: number, view: View): Generator<[Entry, Incident]> {
  // A message may hold a line, a time or the version of a module.
  const idOf = (text: string) => fingerprintOf(portable(text).replace(/\?v=\w+|\d+/g, ""));
  for (const problem of problemsSince(seq)) {
    // A browser reports this whenever layout takes a second pass.
    if (problem.key.includes("ResizeObserver loop")) continue;
    const message = problem.key.replace(` ${problem.component} `, " ");
    yield [problem, { kind: problem.kind, id: idOf(message), event: describeEntry(problem, view) }];
  }
  for (const call of consoleCalls.entries) {
    if (call.seq <= seq) continue;
    const kind = call.level === "error" ? "error" : "warning";
    yield [call, { kind, id: idOf(String(call.args[0])), event: describeEntry(call, view) }];
  }
  for (const request of requests.entries) {
    const { method, url, sent } = request;
    if (request.seq <= seq || /^(blob|data):/.test(url)) continue;
    const [path, query] = url.split("?");
    // A dev server's own scripts talk to it below paths such as `/__nuxt_dev__/`.
    if (path.replace(location.origin, "").startsWith("/__")) continue;
    yield [request, {
      kind: "request",
      id: fingerprintOf(`${method} ${path}`),
      detail: fingerprintOf(JSON.stringify([query, sent])),
      event: describeEntry(request, view),
    }];
  }
}

export async function describe(
  params: Params<"describe">,
  view: View,
): Promise<Result<"describe">> {
  const drawn = params.drawn.map((index) => described(last.sources[index], view));
  const places = await Promise.all(params.incidents.map((index) => placeOf(last.entries[index])));
  return { drawn, places: places.map((place) => place ?? null) };
}

function described({ element, pseudo = "", values }: Source, view: View): Described {
  learnCaptioned(element);
  const isSecret = isSecretField(element as HTMLInputElement);
  const shown = Object.entries(values).map(([name, value]) => {
    const keys = name !== "value" ? [] : [isSecret ? "password" : "field"];
    return [name, view.show(value, { budget: 2000, keys })];
  });
  const text = element.localName === "textarea" ? "" : oneLine(visibleText(element));
  const name = text || labelsOf(element)[0] || element.getAttribute("alt");
  return {
    selector: handleOf(element) + pseudo,
    label: view.text(elementLabel(element)) + pseudo,
    text: name ? view.show(name, { budget: 70 }) : undefined,
    values: Object.fromEntries(shown),
    tags: tagsOf(element, view),
  };
}

function tagsOf(element: Element, view: View): Described["tags"] {
  const isApps = (placed: PlacedVNode) =>
    /element|component/.test(kindOfVNode(placed.vnode)) && !isLibrary(writerOf(placed)) &&
    fileOf(writerOf(placed).type) !== undefined;
  const tags: Described["tags"] = [];
  let placed = lineageOf(nearestVNode(element)).find(isApps);
  for (
    ;
    placed && isApps(placed) && tags.length < MAX_USERS;
    placed = vnodeOfInstance(writerOf(placed))
  ) {
    // Static markup has no vnodes.
    const fixed = !tags.length && !vnodeOfElement(element) && staticTagOf(element, view);
    const { author, steps } = fixed || tagOf(placed, view);
    tags.push({ file: author.file!, steps });
  }
  return tags;
}

export function rectAt({ handle }: Params<"rectAt">): Result<"rectAt"> {
  return rectOf(elementOfHandle(handle));
}

export function matching({ selectors }: Params<"matching">): Result<"matching"> {
  return selectors.map((selector) => {
    try {
      return [...document.querySelectorAll(selector)].some((each) => each.checkVisibility());
    } catch {
      return null;
    }
  });
}
