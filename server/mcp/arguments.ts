import { distance } from "fastest-levenshtein";
import { z } from "zod";

/** The JSON Schema of one argument: the subset that every editor accepts. */
export interface PropertySchema {
  type: string;
  description?: string;
  enum?: string[];
  items?: PropertySchema;
  properties?: Record<string, PropertySchema>;
  required?: string[];
}

/** The JSON Schema of a tool's input. */
export interface InputSchema extends PropertySchema {
  type: "object";
  properties: Record<string, PropertySchema>;
}

/** Bounds and defaults are left out, since the list of tools has a byte budget. */
const KEYWORDS = new Set(["type", "description", "enum", "items", "properties", "required"]);

/** What clients add to every call for their own use, spelled as `plain` spells them. */
const CLIENT_ARGUMENTS =
  /^(waitforprevious(tools)?|taskprogress|explanation|tool(action|summary))$/;

/** Describes an input to clients. */
export function inputSchema(input: z.ZodObject): InputSchema {
  const { properties, required } = z.toJSONSchema(input, {
    io: "input",
    override({ jsonSchema }) {
      for (const key in jsonSchema) if (!KEYWORDS.has(key)) delete jsonSchema[key];
    },
  }) as InputSchema;
  return { type: "object", properties, required };
}

/** The arguments of a call, and the names that were passed but mean nothing to the tool. */
export interface ReadArguments {
  args: Record<string, unknown>;
  ignored: string[];
}

/**
 * Coerces arguments by their declared type, then validates them. Throws what to send instead.
 *
 * @param strict Refuses every unknown name but a client's own. A tool that changes something is
 * strict: ignoring `dry_run`, or `name` for `filepath`, would do what the caller did not ask.
 */
export function readArguments(
  input: z.ZodObject,
  schema: InputSchema,
  given: Record<string, unknown>,
  strict: boolean,
): ReadArguments {
  const ignored: string[] = [];

  function coerceObject(
    object: object,
    properties: Record<string, PropertySchema>,
    prefix: string,
  ): Record<string, unknown> {
    const valid = Object.keys(properties);
    const coerced: Record<string, unknown> = {};
    for (const [name, value] of Object.entries(object)) {
      if (value == null) continue;
      if (valid.includes(name)) {
        const typed = coerce(value, properties[name], `${prefix}${name}.`);
        // An editor that sends everything as text sends "null" too.
        if (typed !== null) coerced[name] = typed;
      } else if (!CLIENT_ARGUMENTS.test(plain(name))) {
        if (strict || valid.some((each) => resemble(name, each))) {
          const names = valid.join(", ") || "none";
          throw new Error(`Unknown argument ${quote(prefix + name)}. Valid arguments: ${names}.`);
        }
        ignored.push(quote(prefix + name));
      }
    }
    return coerced;
  }

  function coerce(given: unknown, schema: PropertySchema, prefix: string): unknown {
    const { type, items, properties } = schema;
    const value = asType(given, type);
    if (items?.type === "object" && Array.isArray(value)) {
      return value.map((item, index) => coerce(item, items, `${prefix}${index}.`));
    }
    const isObject = typeof value === "object" && value !== null && !Array.isArray(value);
    return properties && isObject ? coerceObject(value, properties, prefix) : value;
  }

  const args = coerceObject(given, schema.properties, "");
  const parsed = input.safeParse(args, { reportInput: true });
  if (parsed.success) return { args: parsed.data, ignored };
  const problems = parsed.error.issues.slice(0, 5).map(({ path, message, input }) =>
    input === undefined
      ? `Missing argument "${path.join(".")}" (${typeAt(schema, path)}).`
      : `Argument "${path.join(".")}" is ${quote(input)}: ${message}.`
  );
  throw new Error(`${problems.join(" ")} Correct the arguments and call again.`);
}

/** Editors send typed values as text, and models send JSON where JSON text is declared. */
function asType(value: unknown, type: string): unknown {
  if (type === "string") return typeof value === "string" ? value : JSON.stringify(value);
  if (typeof value !== "string") return value;
  try {
    return JSON.parse(type === "boolean" ? value.toLowerCase() : value);
  } catch {
    return value;
  }
}

/** Whether one name is likely a slip for the other: `dpeth`, `filePath`, `path`, `max_depth`. */
function resemble(given: string, valid: string): boolean {
  const [a, b] = [plain(given), plain(valid)];
  const contained = Math.min(a.length, b.length) > 2 && (a.includes(b) || b.includes(a));
  return contained || distance(a, b) <= 2;
}

function plain(name: string): string {
  return name.slice(0, 60).toLowerCase().replace(/[-_ ]/g, "");
}

function typeAt(schema: PropertySchema | undefined, path: PropertyKey[]): string | undefined {
  for (const key of path) schema = schema?.items ?? schema?.properties?.[String(key)];
  return schema?.type;
}

function quote(value: unknown): string {
  const text = JSON.stringify(value);
  return text.length > 60 ? `${text.slice(0, 60)}…` : text;
}
