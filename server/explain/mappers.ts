/** Finds the code that made a field of the state from a record of a reply. */
import type { Fact } from "../../protocol/mod.ts";
import { descendantsOf, nameOf, type Node, type SourceFile } from "../source/source_file.ts";
import type { Sources } from "../source/sources.ts";
import { excerpt, type Step } from "./steps.ts";

type Made = NonNullable<Fact["made"]>;

interface Mapper {
  file: SourceFile;
  /** The property, or the assignment. */
  node: Node;
  /** The raw fields that it reads. */
  reads: Made["fields"];
  score: number;
}

const MAX_FIELDS = 4;

/** The step of a raw record, under the step of the code that reads it if only one can be meant. */
export async function mapperStep(sources: Sources, made: Made, record: Step): Promise<Step> {
  const files = await sources.containing(
    (text) => text.includes(made.key) && made.fields.some(({ name }) => text.includes(name)),
    40,
  );
  const [best, next] = files.flatMap((file) => mappersIn(file, made)).sort((a, b) =>
    b.score - a.score
  );
  const mapper = best?.score === next?.score ? undefined : best;
  const fields = mapper?.reads.length ? mapper.reads : made.fields.filter(({ copied }) => !copied);
  const listed = fields.slice(0, MAX_FIELDS).map(({ name, value }) => `${name} = ${value}`);
  const rest = fields.length > MAX_FIELDS ? ", …" : "";
  const label = record.label + (listed.length ? `, with ${listed.join(", ")}${rest}` : "");
  if (!mapper) return { ...record, label: `made by the app ${label}` };
  const { file, node } = mapper;
  return {
    label: `made by ${excerpt(file.textOf(node), 90)}`,
    note: "inferred",
    at: sources.files.location(file.path, file.lineAt(node.start!)),
    children: mapper.reads.length ? [{ ...record, label }] : [],
  };
}

/** The object literals that have the state's keys, and the assignments to its key, that read raw fields. */
function mappersIn(file: SourceFile, { key, keys, fields }: Made): Mapper[] {
  const readIn = (node: Node) => {
    const names = new Set(descendantsOf(node).flatMap((each) => namesRead(each)));
    return fields.filter(({ name }) => names.has(name));
  };
  return file.nodes().flatMap((node): Mapper[] => {
    if (node.type === "AssignmentExpression" && node.left.type === "MemberExpression") {
      const reads = nameOf(node.left.property) === key ? readIn(node.right) : [];
      const isMade = reads.length > 0 && !/^(Identifier|MemberExpression)$/.test(node.right.type);
      return isMade ? [{ file, node, reads, score: 1 }] : [];
    }
    if (node.type !== "ObjectExpression") return [];
    const properties = node.properties.filter((each) => each.type === "ObjectProperty");
    const property = properties.find((each) => nameOf(each.key) === key);
    const spreads = properties.length < node.properties.length;
    const fits = properties.every((each) => keys.includes(nameOf(each.key) ?? "")) &&
      (spreads || properties.length * 2 > keys.length);
    if (!property || !fits || !properties.some(({ value }) => readIn(value).length)) return [];
    const reads = readIn(property.value);
    return [{
      file,
      node: property,
      reads,
      score: properties.length + 2 * Math.sign(reads.length),
    }];
  });
}

/** A field is read as a member, or as a variable that it was destructured into. */
function namesRead(node: Node): string[] {
  const isMember = node.type === "MemberExpression" || node.type === "OptionalMemberExpression";
  const name = isMember ? nameOf(node.property) : node.type === "Identifier" && node.name;
  return name ? [name] : [];
}
