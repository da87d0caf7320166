import { z } from "zod";

/** The flat JSON Schema of one argument: the subset that every editor accepts. */
export interface PropertySchema {
  type: string;
  description?: string;
  enum?: string[];
  items?: PropertySchema;
}

/** The flat JSON Schema of a tool's input. */
export interface InputSchema {
  type: "object";
  properties: Record<string, PropertySchema>;
  required?: string[];
}

/**
 * Describes an input to clients. Bounds and defaults are left out: the list has a byte budget.
 * `z.toJSONSchema` would work all of those out too, at every start.
 */
export function inputSchema(input: z.ZodRawShape): InputSchema {
  const entries = Object.entries(input as Record<string, z.ZodType>);
  const required = entries.filter(([, { type }]) => type !== "optional" && type !== "default");
  return {
    type: "object",
    properties: Object.fromEntries(entries.map(([name, each]) => [name, propertySchema(each)])),
    required: required.length ? required.map(([name]) => name) : undefined,
  };
}

function propertySchema(schema: z.ZodType): PropertySchema {
  const { type, description } = schema.meta() ?? {};
  const inner = schema instanceof z.ZodOptional || schema instanceof z.ZodDefault
    ? schema.unwrap()
    : schema instanceof z.ZodPipe && schema.out;
  const own = inner ? propertySchema(inner as z.ZodType) : bareSchema(schema);
  return { ...own, type: String(type ?? own.type), description: description ?? own.description };
}

function bareSchema(schema: z.ZodType): PropertySchema {
  if (schema instanceof z.ZodEnum) return { type: "string", enum: schema.options.map(String) };
  if (schema instanceof z.ZodNumber && schema.format === "safeint") return { type: "integer" };
  if (!(schema instanceof z.ZodArray)) return { type: schema.type };
  return { type: "array", items: propertySchema(schema.element as z.ZodType) };
}

/** Coerces arguments by their declared type, then validates them. Throws what to send instead. */
export function readArguments(
  input: z.ZodObject,
  { properties }: InputSchema,
  given: Record<string, unknown>,
): Record<string, unknown> {
  const present = Object.entries(given).filter(([, value]) => value != null);
  const unknown = present.find(([name]) => !Object.hasOwn(properties, name));
  if (unknown) {
    const valid = Object.keys(properties).join(", ") || "none";
    throw new Error(`Unknown argument ${quote(unknown[0])}. Valid arguments: ${valid}.`);
  }
  const args = Object.fromEntries(
    present.map(([name, value]) => [name, coerce(value, properties[name].type)])
      // An editor that sends everything as text sends "null" too.
      .filter(([, value]) => value !== null),
  );
  const parsed = input.safeParse(args);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.slice(0, 5).map(({ path, message }) => {
    const name = String(path[0]);
    return name in args
      ? `Argument "${path.join(".")}" is ${quote(args[name])}: ${message}.`
      : `Missing argument "${name}" (${properties[name].type}).`;
  });
  throw new Error(`${problems.join(" ")} Correct the arguments and call again.`);
}

/** Editors send typed values as text, and models send JSON where JSON text is declared. */
function coerce(value: unknown, type: string): unknown {
  if (type === "string") return typeof value === "string" ? value : JSON.stringify(value);
  if (typeof value !== "string") return value;
  try {
    return JSON.parse(type === "boolean" ? value.toLowerCase() : value);
  } catch {
    return value;
  }
}

function quote(value: unknown): string {
  const text = JSON.stringify(value);
  return text.length > 60 ? `${text.slice(0, 60)}…` : text;
}
