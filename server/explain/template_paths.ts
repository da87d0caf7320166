/**
 * Where no render may be run, an expression's reads are taken from its source. Each name is resolved
 * through the loops and slots around it, to a path that the page can read without calling anything.
 */
import type { Fact, ValuePath } from "../../protocol/mod.ts";
import { bodyOf, Declarations } from "../source/declarations.ts";
import { asChain, type Chain, chainsIn, findParameter, splitLoop } from "../source/expressions.ts";

import { directiveOf } from "../source/template.ts";
import type { Written } from "./bindings.ts";
import { loopOf, slotOf } from "./scopes.ts";
import type { Trail } from "./trail.ts";

type Steps = ValuePath["steps"];

/** Adds the paths that some code reads to those that the next capture is to read for its binding. */
export async function pathsOf(
  trail: Trail,
  written: Written,
  chains: Chain[],
  within: Fact,
): Promise<void> {
  const wanted = trail.wanted[written.fact.id] ??= [];
  for (const chain of chains) {
    const end = chain.findIndex((key) => typeof key !== "string");
    const names = chain.slice(0, end < 0 ? undefined : end).join(".");
    const called = await readsOfFunction(trail, written, chain);
    if (called) {
      trail.notes.add(`${names}() was not called: its reads are inferred from its source.`);
    }
    for (const each of called ?? [chain]) {
      const scope = called ? { ...written, element: written.file.elements[0] } : written;
      const path = await resolve(trail, scope, within, each);
      if (path) wanted.push({ code: names, path });
    }
  }
}

/** What a function of the component's own file reads of the component. */
async function readsOfFunction(
  { sources }: Trail,
  { file }: Written,
  [name, ...keys]: Chain,
): Promise<Chain[] | undefined> {
  const find = (name: string) => new Declarations(sources).inComponent(file, [name]);
  const declaration = keys.length ? undefined : await find(name);
  const isMethod = declaration?.node.type !== "ObjectMethod" ||
    /\bmethods\b/.test(file.text.slice(0, declaration.node.start!).split(/\bcomputed\b/).at(-1)!);
  if (declaration?.file !== file || !bodyOf(declaration.value) || !isMethod) return undefined;
  const chains: Chain[] = [];
  for (const [first, ...rest] of chainsIn(declaration.value!)) {
    if (await find(first)) chains.push([first, ...rest.slice(rest[0] === "value" ? 1 : 0)]);
  }
  return chains;
}

async function resolve(
  trail: Trail,
  written: Written,
  within: Fact,
  [name, ...keys]: Chain,
  rest: Steps = [],
): Promise<ValuePath | undefined> {
  const steps: Steps = [];
  for (const key of keys) {
    const step = Array.isArray(key) ? await resolve(trail, written, within, key) : key;
    if (step === undefined) break;
    steps.push(step);
  }
  if (steps.length === keys.length) steps.push(...rest);

  const { bindings, captured } = trail;
  const loop = loopOf(written.element, name);
  if (loop) {
    const [parameters, list] = splitLoop(directiveOf(loop, "for")!.value);
    const { position, keys } = findParameter(parameters, name)!;
    const [row, chain] = [(await bindings.loopFact(within, loop))?.row, asChain(list)];
    if (row === undefined || !chain || position > 1) return undefined;
    return resolve(trail, { ...written, element: loop.parent! }, within, chain, [
      { row, key: position === 1 },
      ...keys,
      ...steps,
    ]);
  }
  const slot = slotOf(written.element, name);
  if (!slot) return { uid: written.author.uid, steps: [name, ...steps] };

  const passed = captured.edges(within, "guardedBy").find(({ to }) => to.path?.[0] === "v-slot")
    ?.to;
  const [outlet] = passed ? await bindings.locate(passed) : [];
  const [prop, ...below] = [
    ...findParameter(directiveOf(slot, "slot")!.value, name)!.keys,
    ...steps,
  ];
  const bound = outlet?.element.attributes.find((each) =>
    each.directive === "bind" && each.name === prop
  );
  const chain = bound && asChain(bound.value);
  return chain && resolve(trail, outlet, outlet.fact, chain, below);
}
