import { type Key, readPath } from "../../protocol/paths.ts";
import { isDate } from "./shape.ts";

/** One comparison between the value at a path and a literal. */
export interface Comparison {
  keys: Key[];
  holds(value: unknown): boolean;
}

/** Parses `props.currency != "EUR"`. Nothing is evaluated as code. */
export function parseWhere(where: string): Comparison {
  const [keys, rest] = readPath(where.trim());
  const [, operator, text] = /^\s*([=!]==?|[<>]=?|=)\s*([^]+)$/.exec(rest) ?? [];
  const literal = operator ? parseLiteral(text) : undefined;
  if (!keys.length || !literal) {
    throw new Error(
      `${JSON.stringify(where.slice(0, 100))} is not one comparison. Write a path, one of ` +
        '== != < <= > >=, and a number, "quoted string", true, false, null or undefined: state.count > 3',
    );
  }
  return { keys, holds: (value) => compare(value, operator, literal[0]) };
}

function parseLiteral(text: string): [unknown] | undefined {
  if (text === "undefined") return [undefined];
  if (text === "NaN") return [NaN];
  if (/^'[^']*'$/.test(text)) return [text.slice(1, -1)];
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === "object" && value !== null ? undefined : [value];
  } catch {
    return undefined;
  }
}

/** Values of different types are unequal and have no order: `"3" > 2` does not hold. */
function compare(value: unknown, operator: string, literal: unknown): boolean {
  if (typeof value === "bigint") value = Number(value);
  if (isDate(value) && typeof literal === "string") {
    [value, literal] = [+value, Date.parse(literal)];
  }
  const equal = value === literal || Object.is(value, literal);
  if (operator[0] === "=") return equal;
  if (operator[0] === "!") return !equal;
  if (typeof value !== typeof literal || !/^(number|string)$/.test(typeof value)) return false;
  const [left, right] = [value, literal] as number[];
  return (operator[1] === "=" && equal) || (operator[0] === "<" ? left < right : left > right);
}
