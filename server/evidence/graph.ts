/** The reactive graph around a value, as steps. */
import type { Branches, GraphNode, Params, Result } from "../../protocol/mod.ts";
import { calleeOf } from "../source/declarations.ts";
import { chainsIn } from "../source/expressions.ts";
import { childrenOf, nameOf, type Node } from "../source/source_file.ts";
import type { Sources } from "../source/sources.ts";
import { describeNode, placeOf } from "./nodes.ts";
import { excerpt, type Step } from "./steps.ts";
import type { Trail } from "./trail.ts";

type Entry = Result<"graph">["nodes"][number];

/** With a key, its trees up and down. Without, one line for each value with its neighbours. */
export async function graphSteps(trail: Trail, params: Params<"graph">): Promise<Step[]> {
  const { nodes, total, traced } = await trail.page.read("graph", params);
  const steps: Step[] = [];
  for (const entry of nodes) {
    steps.push(params.key ? await trees(trail, entry) : await summary(trail.sources, entry));
  }
  const notes = [
    !total && "It holds no reactive value that has a name.",
    total > nodes.length && `… ${total - nodes.length} more`,
    total && !params.key && "Pass key to follow one of them all the way.",
    !traced && "This is a production build of Vue, which reports only reads of computeds.",
  ];
  return [...steps, ...notes.flatMap((label) => label ? [{ label }] : [])];
}

/** Reading a value first reads the value itself, which is no news. */
function inputsOf({ node, up }: Entry): Branches | undefined {
  const id = ({ component, store, keys }: GraphNode) =>
    JSON.stringify([component?.uid, store, keys]);
  return up?.next.length === 1 && id(up.next[0]) === id(node) ? up.next[0] : up;
}

async function trees(trail: Trail, entry: Entry): Promise<Step> {
  const { node, down } = entry;
  const up = inputsOf(entry);
  // A prop reads nothing, but its parent's template does.
  const root = await trail.node(node, undefined, true);
  const reads = [
    ...root.children ?? [],
    ...up && node.kind !== "prop" ? await trail.nodes(up) : [],
  ];
  const children: Step[] = [];
  if (up && (reads.length || /computed|getter/.test(node.kind))) {
    children.push({ label: reads.length ? "reads" : "reads nothing reactive", children: reads });
  }
  if (down) {
    const label = down.next.length ? "read by" : "read by no render or watcher at present";
    children.push({ label, children: await readers(trail.sources, node, down) });
  }
  return { ...root, children };
}

async function readers(
  sources: Sources,
  read: GraphNode,
  { next, more }: Branches,
): Promise<Step[]> {
  const steps: Step[] = [];
  for (const node of next) {
    const step = await describeNode(sources, node, { reader: true });
    if (node.kind === "watcher") Object.assign(step, await watchCall(sources, node, read));
    if (node.end === "repeat") Object.assign(step, { note: `${node.kind}, see above`, at: "" });
    const children = node.end === "deep"
      ? [{ label: "… not followed: pass this one as key" }]
      : await readers(sources, node, node);
    steps.push({ ...step, children });
  }
  return more ? [...steps, { label: `… ${more} more` }] : steps;
}

/** Vue does not say where a watcher was made. The one call that names what it reads is taken. */
async function watchCall(
  sources: Sources,
  { component }: GraphNode,
  { keys }: GraphNode,
): Promise<Partial<Step>> {
  const file = component?.file ? await sources.open(component.file) : undefined;
  const nodes = file?.nodes() ?? [];
  const named = (node: Node) => "key" in node ? nameOf(node.key as Node) : undefined;
  const option = nodes.find((node) => named(node) === "watch");
  const calls = [
    ...nodes.filter((node) =>
      /^watch((Post|Sync)?Effect)?$/.test(calleeOf(node) ?? "") && node.type === "CallExpression" &&
      chainsIn(node.arguments[0]).some((chain) => chain.includes(keys[0]))
    ),
    ...(option?.type === "ObjectProperty" ? childrenOf(option.value) : [])
      .filter((node) => named(node)?.split(".")[0] === keys[0]),
  ];
  if (!file || calls.length !== 1) return {};
  const [node] = calls;
  return {
    note: `inferred: ${excerpt(file.textOf(node), 60)}`,
    at: placeOf(sources, { file, node }),
  };
}

async function summary(sources: Sources, entry: Entry): Promise<Step> {
  const { node, down } = entry;
  const list = async (title: string, branches: Branches | undefined, reader?: boolean) => {
    const labels = [];
    for (const each of branches?.next ?? []) {
      labels.push((await describeNode(sources, each, { reader })).label.replace(/, first\b.*/, ""));
    }
    if (branches?.more) labels.push(`${branches.more} more`);
    return labels.length ? [{ label: `${title} ${labels.join("; ")}` }] : [];
  };
  return {
    ...await describeNode(sources, node),
    note: node.kind,
    children: [...await list("reads", inputsOf(entry)), ...await list("read by", down, true)],
  };
}
