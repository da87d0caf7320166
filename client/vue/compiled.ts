/** The running code of a component as text, for what Vue keeps no record of. */
import type { ComponentType, Instance } from "./types.ts";

/** A component's code, without comments, and with webpack's `(0, vue.ref)` written `ref`. */
export interface Code {
  setup: string;
  render: string;
  /** The Options API's `data`. */
  data: string;
  /** `setup`, and every function among its options. */
  script: string;
  /** Each variable that `setup` itself declares, or its pattern, with what it is given. */
  declarations: [target: string, value: string][];
}

const STRING_OR_COMMENT =
  /("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`)|\/\/.*|\/\*[^]*?\*\//g;

/** A hot update of a template gives the same definition a new render. */
const codes = new WeakMap<ComponentType, [setup: unknown, render: unknown, Code]>();

export function codeOf({ type }: Instance): Code {
  const known = codes.get(type);
  if (known && known[0] === type.setup && known[1] === type.render) return known[2];
  const setup = textOf(type.setup);
  const options = Object.entries(type).filter(([name]) => !/^(render|components|_)/.test(name))
    .flatMap(([, option]) => typeof option === "object" ? Object.values(option ?? {}) : option);
  const code = {
    setup,
    render: textOf(type.render),
    data: textOf((type as { data?: unknown }).data),
    script: options.map(textOf).join("\n"),
    declarations: declarationsIn(setup),
  };
  codes.set(type, [type.setup, type.render, code]);
  return code;
}

/** The attribute that a component's `<style scoped>` asks for. */
export function scopeIdOf({ type }: Instance): string | undefined {
  return type.__scopeId;
}

/** Whether a name of `<script setup>` is a `let` or an import, which can be assigned unheard. */
export function isVariable({ setupState }: Instance, name: string): boolean {
  return Boolean(Object.getOwnPropertyDescriptor(setupState ?? {}, name)?.set);
}

/** The names that a component's `setup` has, its imports too. */
export function setupNames({ setupState }: Instance): string[] {
  return Object.keys(setupState ?? {});
}

/** What a name of `setup` is bound to, even if that is a function. */
export function setupValue({ setupState }: Instance, name: string): unknown {
  const own = Object.getOwnPropertyDescriptor(setupState ?? {}, name);
  return own?.get ? own.get() : own?.value;
}

/** What a KeepAlive holds, if the instance is one. Only a development build tells. */
export function cacheOf({ __v_cache }: Instance): Instance[] | undefined {
  return __v_cache && [...__v_cache.values()].flatMap(({ component }) => component ?? []);
}

/** The name that KeepAlive's `include` compares. */
export function keptName({ type }: Instance): string {
  const { name, __name } = type.__asyncResolved ?? type;
  return name ?? __name ?? "";
}

/** A pattern for a name as a whole word. */
export function wordFor(name: string): string {
  return `(?<![\\w$])${name.replace(/\W/g, "\\$&")}(?![\\w$])`;
}

/** Each call of a function whose name matches, with the text between its parentheses. */
export function callsIn(code: string, callee: RegExp): [name: string, given: string][] {
  const tokens = new RegExp(`${STRING_OR_COMMENT.source}|[()]`, "g");
  return [...code.matchAll(new RegExp(String.raw`\b(${callee.source})\(`, "g"))].map((call) => {
    const start = tokens.lastIndex = call.index + call[0].length;
    let [depth, token]: [number, RegExpExecArray | null] = [1, null];
    while (depth && (token = tokens.exec(code))) depth += +(token[0] === "(") - +(token[0] === ")");
    return [call[1], code.slice(start, token?.index)];
  });
}

function textOf(code: unknown): string {
  if (typeof code !== "function") return "";
  return Function.prototype.toString.call(code).replace(STRING_OR_COMMENT, "$1")
    .replace(/\(0,\s*[\w$]+\.([\w$]+)\)/g, "$1");
}

function declarationsIn(setup: string): Code["declarations"] {
  const found: Code["declarations"] = [];
  const tokens = new RegExp(
    `${STRING_OR_COMMENT.source}|[{}]|\\b(?:const|let|var)\\s+(?=([\\w$]+|\\{[^{}]*\\})\\s*=\\s*([^;\\n]*))`,
    "g",
  );
  let depth = 0;
  for (const [token, , target, value] of setup.matchAll(tokens)) {
    if (token === "{") depth++;
    else if (token === "}") depth--;
    else if (target && depth === 1) found.push([target, value.trim()]);
  }
  return found;
}
