/** Words one expression of a template: what it read, under the calls and rows that made the reads. */
import type { Component, Fact, Site } from "../../protocol/mod.ts";
import { type Chain, chainsIn, findParameter, splitLoop } from "../source/expressions.ts";
import { parseExpression } from "../source/source_file.ts";
import type { Sources } from "../source/sources.ts";
import { ancestry, type Attribute, directiveOf, type TemplateElement } from "../source/template.ts";
import type { Written } from "./bindings.ts";
import type { Edge } from "./evidence.ts";
import { frameIn, idleInputs, sourceNames } from "./operands.ts";
import { loopOf, slotOf } from "./scopes.ts";
import { excerpt, type Step } from "./steps.ts";
import { pathsOf } from "./template_paths.ts";
import type { Trail } from "./trail.ts";
import { declaredIn, placeOf } from "./values.ts";

/** An attribute as written, and below it what it read. */
export async function expressionStep(
  trail: Trail,
  written: Written,
  attribute: Attribute,
  edges: Edge[],
  value = written.fact.value,
  within = written.fact,
): Promise<Step> {
  const { fact, element, author } = written;
  const { directive, source, line, column = 0 } = attribute;
  const step = { label: excerpt(source), at: trail.bindings.at(written, line) };
  if (!directive) return { ...step, note: "static" };
  if (/^(v-(if|for|slot)|#tag)$/.test(String(fact.path?.[0]))) trail.wanted[fact.id] ??= [];
  const code = directive === "for" ? splitLoop(attribute.value)[1] : attribute.value;
  const scope = directive === "for" ? element.parent : element;
  const isRead = trail.captured.refusal !== undefined || fact.path?.[0] === "v-slot" ||
    trail.captured.gaps(fact).some(({ reason }) => reason === "no replay");
  const chains = chainsIn(parseExpression(code));
  const isUnseen = (chain: Chain) =>
    chain.every((key) => typeof key === "string") && !code.includes(`${chain.at(-1)}(`) &&
    (chain.length > 1 ? !slotOf(scope, chain[0]) : slotOf(scope, chain[0])) &&
    !edges.some((edge) =>
      edge.basis === "observed" &&
      (edge.carries ||
        edge.frames?.some((frame) => sourceNames(frame).startsWith(chain.join("."))))
    );
  const wanted = isRead ? chains : chains.filter(isUnseen);
  if (isRead || wanted.length) {
    await pathsOf(trail, { ...written, element: scope! }, wanted, within);
  }

  const idle = isRead || attribute.directive === "text"
    ? new Set<Edge>()
    : idleInputs(code, value, edges);
  const namesOf = (edge: Edge) =>
    frameIn(attribute, edge) === 0 ? sourceNames(edge.frames![0]) : "";
  // An object that only leads to one of its fields is no input.
  const ends = edges.filter((edge) =>
    !namesOf(edge) || !/^\w*[[{]/.test(edge.to.value ?? "") ||
    !edges.some((other) => namesOf(other).startsWith(`${namesOf(edge)}.`))
  );
  // Two calls of one function, as of `$t`, have the same name in their frames.
  const last = line + source.split("\n").length - 1;
  const isOnLine = ({ line: at }: Site) => at! >= line && at! <= last;
  const isHere = (at: Site) =>
    isOnLine(at) && (last > line || (at.column! >= column && at.column! < column + source.length));
  const messages = edges.filter(({ to }) => to.holder === "message");
  const [own = messages] = [isHere, isOnLine]
    .map((test) => messages.filter(({ frames }) => frames?.some(test)))
    .filter(({ length }) => length);
  const strays = messages.filter((edge) => !own.includes(edge));
  const groups = Map.groupBy(ends.filter((edge) => !strays.includes(edge)), (edge) => {
    const index = frameIn(attribute, edge);
    const names = index < 0 ? "" : sourceNames(edge.frames![index]);
    if (index > 0) return `call ${names}`;
    return loopOf(scope, names.split(".")[0]) ? `alias ${names}` : "";
  });
  const children: Step[] = [];
  const named = new Set<string>();
  for (const [group, own] of groups) {
    const [kind, names] = group.split(" ");
    const below = await trail.follow(own, author, idle);
    if (kind === "alias") named.add(names.split(".")[0]);
    if (!kind || !below.length) children.push(...below);
    else if (kind === "call") {
      children.push(
        ...await callSteps(
          trail.sources,
          author,
          names,
          own[0].frames!.slice(frameIn(attribute, own[0]) - 1),
          below,
        ),
      );
    } else children.push(await rowStep(trail, written, within, scope, names, below));
  }
  const isUnread = !children.length;
  // A row's item matters by itself, or where nothing else is known.
  const bare = chains.filter((chain) => chain.length === 1 || !children.length);
  for (const name of new Set(bare.map(([first]) => first))) {
    const isCarried = groups.get("")?.some((edge) => frameIn(attribute, edge) < 0);
    if (loopOf(scope, name) && !named.has(name) && !isCarried) {
      children.push(await rowStep(trail, written, within, scope, name));
    } else if (!children.length && slotOf(scope, name)) {
      const slot = slotOf(scope, name)!;
      const host = slot.kind === "template" ? slot.parent! : slot;
      const why = isRead
        ? "not read without running the render"
        : edges.length
        ? "from its own state"
        : "could not tell what fills it";
      const read = edges.find((edge) => namesOf(edge).startsWith(`${name}.`)) ??
        edges.find(({ to }) => to.kind === "prop" && to.path?.join() === name);
      children.push({
        label: read && namesOf(read) || name,
        value: read?.to.value,
        note: `a slot prop of <${host.name}>: ${why}`,
        at: trail.bindings.at(written, slot.line),
      });
    }
  }
  // Of a choice, it is not known which calls were made.
  if (!isRead && isUnread && !(children.length && /\?[^.]|&&|\|\|/.test(code))) {
    children.push(...await unreadCalls(trail.sources, author, code));
  }
  const frozen = ancestry(element).map((each) => directiveOf(each, "once", "memo")).find((each) =>
    each
  );
  return { ...step, note: frozen && `under v-${frozen.directive}`, children };
}

/** The functions that an expression calls, where it was seen to read nothing. */
async function unreadCalls(sources: Sources, author: Component, code: string): Promise<Step[]> {
  const steps: Step[] = [];
  for (
    const [name] of chainsIn(parseExpression(code)).filter(([name]) => code.includes(`${name}(`))
  ) {
    const declaration = await declaredIn(sources, author, [name]);
    if (declaration) {
      steps.push({
        label: `${name}()`,
        note: "it reads no reactive state",
        at: placeOf(sources, declaration),
      });
    }
  }
  return steps;
}

/** Reads that a function or a getter made, under its name. The frames are its own, and its caller's. */
async function callSteps(
  sources: Sources,
  author: Component,
  names: string,
  [inner, frame]: Site[],
  children: Step[],
): Promise<Step[]> {
  const declaration = await declaredIn(sources, author, names.split("."));
  if (children.length === 1 && children[0].label.endsWith(names)) return children;
  const label = frame.code?.endsWith("()") ? `${names}()` : names;
  return [{
    label,
    note: frame.code?.endsWith("()") ? undefined : "derived",
    // A function that is injected or passed in is written elsewhere than its name.
    at: declaration && declaration.file === await sources.open(inner.file)
      ? placeOf(sources, declaration)
      : sources.files.location(inner.file, inner.line),
    children,
  }];
}

/** A name that a `v-for` declares. Without reads of its own, it leads to the list. */
async function rowStep(
  trail: Trail,
  written: Written,
  within: Fact,
  scope: TemplateElement | undefined,
  names: string,
  reads?: Step[],
): Promise<Step> {
  const [name] = names.split(".");
  const element = loopOf(scope, name)!;
  const attribute = directiveOf(element, "for")!;
  const loop = await trail.bindings.loopFact(within, element);
  const [parameters, list] = splitLoop(attribute.value);
  const step = {
    label: names,
    note: loop?.row === undefined ? undefined : `row ${loop.row}`,
    from: excerpt(attribute.source, 70),
    at: trail.bindings.at(written, attribute.line),
  };
  if (reads) return { ...step, children: reads };
  if (!loop) return { ...step, note: "could not tell which v-for row this is" };
  trail.wanted[loop.id] ??= [];
  const edges = trail.captured.inputs(loop).filter((edge) => frameIn(attribute, edge) >= 0);
  const isItem = findParameter(parameters, name)!.position === 0 && /^[\w$.?!]+$/.test(list);
  const item = isItem ? edges.filter(({ carries }) => carries) : [];
  // What the other fields of a destructured row were made from says nothing of this one.
  const idle = new Set(/^\(?\s*[{[]/.test(parameters) ? item : []);
  if (item.length) return { ...step, children: await trail.follow(item, written.author, idle) };
  const whole = await expressionStep(
    trail,
    { ...written, fact: loop, element },
    attribute,
    edges.filter(({ carries }) => !carries),
    undefined,
    within,
  );
  return { ...step, children: whole.children };
}
