/** Emits that reach no listener, or reach one twice. */
import type { Sightings } from "../../../protocol/mod.ts";
import { camelize } from "../../../protocol/names.ts";
import { elementLabel } from "../../dom/elements.ts";
import { type EmitEntry, emits } from "../../record/emits.ts";
import type { InputEntry } from "../../record/inputs.ts";
import { causesOf } from "../timeline/causes.ts";
import { placeOf } from "../timeline/places.ts";
import { mattersAlone } from "../timeline/relevance.ts";
import { codeOf } from "../../vue/compiled.ts";
import { rootSpot } from "../../vue/lineage.ts";
import { authorOf, descendants } from "../../vue/tree.ts";
import type { Instance } from "../../vue/types.ts";
import type { Scope } from "./scope.ts";

/** `update:model-value` is heard by `onUpdate:modelValue`. */
function eventOf(listener: string): string {
  return camelize(
    listener.replace(/^on(.)/, (_, first) => first.toLowerCase()).replace(/Once$/, ""),
  );
}

function listenersOf({ vnode }: Instance): [event: string, handler: unknown][] {
  return Object.entries(vnode?.props ?? {})
    .filter(([name, handler]) => /^on(?!Vnode)[^a-z]/.test(name) && handler)
    .map(([name, handler]) => [eventOf(name), handler]);
}

function declares({ emitsOptions }: Instance, event: string): boolean {
  return Object.keys(emitsOptions ?? {}).some((name) => camelize(name) === event);
}

function isNative(event: string): boolean {
  return `on${event.replace(/(Capture|Passive)+$/, "")}` in HTMLElement.prototype ||
    /^(focus(in|out)|touch|composition)/.test(event);
}

/** The latest emit of each event by each of the app's components that is still there. */
function latestEmits(scope: Scope): [EmitEntry, Instance, event: string][] {
  const all = [...emits.entries].filter((emit) => !emit.owner.kind.library && scope.includes(emit));
  return [...new Map(all.map((emit) => [emit.label + emit.event, emit])).values()].flatMap(
    (emit) => {
      const instance = emit.owner.instance.deref();
      return instance && !instance.isUnmounted ? [[emit, instance, camelize(emit.event)]] : [];
    },
  );
}

function inputBehind(emit: EmitEntry): InputEntry | undefined {
  return causesOf(emit).find((cause): cause is InputEntry => cause.kind === "input");
}

/** Most events are optional. One counts only beside a listener that can never fire, or as all that a click did. */
export async function* unheard(scope: Scope): AsyncGenerator<Sightings["unheard"]> {
  for (const [emit, instance, event] of latestEmits(scope)) {
    const listening = listenersOf(instance);
    if (listening.some(([name]) => name === event)) continue;
    const { script, render } = codeOf(instance);
    const below = descendants([instance]).slice(1);
    const isPassedOn = (name: string, handler: unknown) =>
      below.some((child) =>
        declares(child, name) &&
        listenersOf(child).some(([, its]) => [its].flat().includes(handler))
      );
    const isEmitted = (name: string) =>
      [...emits.entries].some((each) =>
        each.owner.kind === emit.owner.kind && camelize(each.event) === name
      ) ||
      camelize(script + render).includes(`"${name}"`) ||
      camelize(script + render).includes(`'${name}'`);
    const orphans = listening.filter(([name, handler]) =>
      !isNative(name) && !isPassedOn(name, handler) && !isEmitted(name) &&
      !(`on${name[0].toUpperCase()}${name.slice(1)}` in instance.props) &&
      !(declares(instance, name) && declares(instance, event))
    );
    const input = inputBehind(emit);
    const isAll = input?.type === "click" && !/^(focus|blur|update:)/.test(event) &&
      !scope.entries.some((entry) =>
        entry.start > input.start && entry !== emit && !/^(warning|console)$/.test(entry.kind) &&
        causesOf(entry).includes(input) && mattersAlone(entry)
      ) && !input.element?.deref()?.closest("a[href], label, input, summary");
    if (!orphans.length && !isAll) continue;
    yield {
      ...scope.sighting(emit.event, instance),
      place: await placeOf(emit),
      parent: scope.describe(authorOf(instance)),
      listeners: (orphans.length ? orphans : listening).slice(0, 5).map(([name]) =>
        scope.view.text(name, 60)
      ),
    };
  }
}

/** A listener on a root is no fault by itself. It is one once the same event has also been emitted. */
export async function* heardTwice(scope: Scope): AsyncGenerator<Sightings["heardTwice"]> {
  for (const [emit, instance, event] of latestEmits(scope)) {
    const key = `on${event[0].toUpperCase()}${event.slice(1)}`;
    const [handler, root] = [instance.attrs[key], rootSpot(instance)?.vnode];
    const onRoot = [root?.props?.[key]].flat();
    const input = inputBehind(emit);
    if (!handler || !input || !onRoot.includes([handler].flat()[0])) continue;
    const element = root!.el as Element;
    const target = input.element?.deref();
    const arose = input.type.split(" ")[0] === event ||
      (event === "submit" && element.closest?.("form")) ||
      (/^(change|input)$/.test(event) && target?.matches("input, select, textarea"));
    // Stopping an event does not keep it from the other listeners of the same element.
    const { script, render } = codeOf(instance);
    const stopped = onRoot.length === 1 && /["']stop["']|stopPropagation/.test(render + script);
    if (
      !arose || stopped || typeof root!.type !== "string" || !(target && element.contains(target))
    ) continue;
    yield {
      ...scope.sighting(event, instance),
      place: await placeOf(emit),
      parent: scope.describe(authorOf(instance)),
      root: scope.view.text(elementLabel(element)),
    };
  }
}
