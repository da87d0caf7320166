/**
 * Explains a value that a Vapor component put into the page. There is no render to run again, so the
 * effect that writes the value is run, and stopped just before it would write.
 */
import type { Fact, TagStep } from "../../../protocol/mod.ts";
import { type Patches, withPatches } from "../../patches/temporary.ts";
import { outlastingOf, replay } from "../../replay/replay.ts";
import { storedMember } from "../../values/shape.ts";
import { nodesOfBlock } from "../../vue/tree.ts";
import type { Instance } from "../../vue/types.ts";
import { boundKeys, nameOfKey, templateScopeOf, updatersOf } from "../../vue/vapor.ts";
import { TEXT } from "./bindings.ts";
import { describe } from "../../source/components.ts";
import { idOf } from "./fact_graph.ts";
import { type Input, inputsAmong, isByApp } from "./read_inputs.ts";
import type { Names } from "./names.ts";
import type { Read } from "../../replay/reads.ts";
import { looksOfElement } from "./tags.ts";
import type { Trace } from "./trace.ts";

const MAX_BINDINGS = 6;

/** Ends an effect at the binding that is asked about, or at one that would change the page. */
const REACHED = new Error("reached"), WOULD_WRITE = new Error("it would change the page");

/** Links the root of a question to the bindings of an element in a Vapor component. */
export function explainVapor(
  tracer: Trace,
  root: Fact,
  owner: Instance,
  element: Element,
  what?: string,
): void {
  const { graph, refusal } = tracer.question;
  if (what === "visibility" || refusal) return graph.unknown(root, "Vapor");
  const nodes = what === "text"
    ? nodesWithin([element])
    : [element, ...what ? [] : element.childNodes];
  const bound = nodes.flatMap((node) =>
    [...new Set(boundKeys(node).map(nameOfKey))].map((name) => ({ node, name }))
  )
    .filter(({ name }) => !what || name.toLowerCase() === what.toLowerCase());
  const facts = bound.slice(0, MAX_BINDINGS).map(({ node, name }) =>
    binding(tracer, owner, node, name)
  );
  if (!bound.length) facts.push(graph.add(factOf(tracer, owner, element, what ?? "text")));
  for (const fact of facts) graph.link(root, fact, { kind: "suppliedBy", basis: "observed" });
}

function nodesWithin(roots: Node[]): Node[] {
  return roots.flatMap((node) => [node, ...nodesWithin([...node.childNodes])]);
}

function factOf({ question: { graph } }: Trace, author: Instance, node: Node, name: string): Fact {
  const element = node.nodeType === 1 ? node as Element : node.parentElement!;
  // Attributes fall through to a root.
  const open = nodesOfBlock(author.block).includes(element);
  const step: TagStep = { ...looksOfElement(element, graph.view), position: undefined, open };
  for (const key of boundKeys(element)) step.given![nameOfKey(key)] = null;
  if ([element, ...element.childNodes].some((each) => boundKeys(each).includes("$txt"))) {
    step.text = undefined;
  }
  return {
    id: idOf(element, name),
    kind: "binding",
    owner: describe(author),
    path: [name === "text" ? TEXT : name],
    tag: { author: describe(author), steps: [step] },
  };
}

/** The Vapor components at and above one, innermost first. */
function vaporsAbove(owner: Instance): Instance[] {
  const above: Instance[] = [];
  for (let at: Instance | null = owner; at; at = at.parent) if (at.vapor) above.push(at);
  return above;
}

/**
 * Guards every value that Vapor keeps on some nodes, so that an effect ends before it writes one.
 * @param onOther Told each time that an effect gets to another binding than the one asked about.
 */
function guard(patches: Patches, nodes: Node[], asked: Node, name: string, onOther: () => void) {
  for (const node of nodes) {
    for (const key of boundKeys(node)) {
      const value = storedMember(node, key);
      const isAsked = node === asked && nameOfKey(key) === name;
      const get = () => {
        if (isAsked) throw REACHED;
        onOther();
        return value;
      };
      const set = (next: unknown) => {
        if (isAsked) throw REACHED;
        if (String(next) !== String(value)) throw WOULD_WRITE;
      };
      patches.define(node, key, { get, set });
    }
  }
}

function binding(tracer: Trace, owner: Instance, node: Node, name: string): Fact {
  const { question, links } = tracer;
  const { graph } = question;
  const above = vaporsAbove(owner);
  const value = name === "text" ? node.textContent : undefined;
  // A read of this object marks where each earlier binding of the effect ends.
  const marker = { end: true };
  const nodes = nodesWithin(nodesOfBlock((above[1] ?? owner).block));
  const run = withPatches((patches) => {
    guard(patches, nodes, node, name, () => Reflect.get(marker, "end"));
    const how = { deadline: question.deadline, authors: above };
    const reaches = (updater: () => void) => replay(owner, updater, how).threw?.error === REACHED;
    // A root's attributes fall through from an effect of the component above it.
    const updater = above.slice(0, 2).flatMap(updatersOf).find((each) =>
      question.hasTime() && !outlastingOf(owner) && reaches(each)
    );
    const plain = [marker, ...above.map(templateScopeOf)];
    if (!updater || outlastingOf(owner)) return undefined;
    return { updater, all: question.run(updater, plain, how).seen.reads };
  });

  // The content of a slot reads the bindings of the component that wrote it.
  const author =
    above.find((each) => run?.all.some(({ target }) => target === templateScopeOf(each))) ?? owner;
  return graph.add(factOf(tracer, author, node, name), (fact) => {
    if (!run) return graph.unknown(fact, "Vapor");
    const ends = run.all.flatMap(({ target }, index) => target === marker ? index : []);
    const first = run.all.slice(0, ends[0]);
    const last = run.all.slice((ends.at(-1) ?? -1) + 1);
    const context = { instance: author, reads: [last, first] };
    // The compiler reads what several bindings share before all of them. The server sorts those by name.
    const shares = /\bconst _/.test(String(run.updater));
    for (const input of shares ? inputsIn(first) : []) {
      links.link(fact, input, context, { code: codeOf(input, question.names) });
    }
    const own = shares && !ends.length ? [] : inputsIn(last);
    links.linkAll(fact, own, context, last, value, true);
  });
}

/** Vapor's proxy around the bindings puts a ref's read further from the template than `isByApp` looks. */
function inputsIn(reads: Read[]): Input[] {
  return inputsAmong(
    reads.filter((read, index) => isByApp(read) || reads[index - 1]?.value === read.target),
  );
}

/** How a template would spell a read: `user.name`, as far as it has no index. */
function codeOf({ target, key }: Read, names: Names): string {
  const keys = [...names.of(target)?.keys ?? [], ...key === undefined ? [] : [key]].map(String);
  const index = keys.findIndex((each) => /^\d/.test(each));
  return keys.slice(0, index < 0 ? undefined : index).join(".");
}
