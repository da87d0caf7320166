/** Properties of the serializer and the parsers. It is bundled, and runs in a page beside Vue. */
import { formatPath, parsePath } from "../../protocol/paths.ts";
import { ABSENT, tryFollow } from "../../client/guard/path.ts";
import { sketch } from "../../client/values/sketch.ts";
import { View } from "../../client/facts/view.ts";
import { parseWhere } from "../../client/values/where.ts";

/** Every secret holds this twice over, so that a half of one is found too. */
const MARK = "ZQZ";
const SECRET = `${MARK}a1b2c3d4e5f6${MARK}`;
const TYPED = `${MARK}typed${MARK}`;
const NAMES = ["password", "apiKey", "ACCESS_TOKEN", "client-secret", "authorization", "token"];
const IN_TEXT = [
  `eyJhbGciOiJIUzI1NiJ9.${SECRET}.${SECRET}`,
  `eyJ${"h".repeat(300)}.${"p".repeat(5000)}.${SECRET}`,
  `Bearer ${SECRET}`,
  `ghp_${SECRET}`,
  `postgres://admin:${SECRET}@db.test/shop`,
  `https://shop.test/?access_token=${SECRET}&page=2`,
  `https://shop.test/in?next=/back?token=${SECRET}`,
  `{"url":"https://shop.test/#token=${SECRET}"}`,
  `{"password":"a \\" ${SECRET}"}`,
  `PORT=1\nDB_PASSWORD="a ${SECRET}"`,
  TYPED,
];
const LETTERS = [..."ab_$-.[]\"'\\ =<>!09é語😀\n\0\u0085\u2028", "\ud83d"];

function check(holds, message) {
  if (!holds) throw new Error(message.slice(0, 2000));
}

const fail = (thrown) => () => {
  throw thrown;
};

function revoked() {
  const { proxy, revoke } = Proxy.revocable({}, {});
  revoke();
  return proxy;
}

function graph({ int, pick, list }) {
  const made = [];
  const filler = () => pick(LETTERS).repeat(pick([0, 1, 7, 35, 70, 300, 5000]));
  const text = () => list(1, 3, () => `${filler()} ${int(0, 1) ? pick(IN_TEXT) : ""} `).join("");
  const key = () => pick([text, filler, () => `k${int(0, 9)}`, () => "__proto__"])();
  const secret = () => pick([SECRET, Vue.ref(SECRET), [SECRET], new Set([SECRET]), Object(SECRET)]);
  const endless = () => new Proxy({ a: 1, b: 1 }, { get: endless });
  const leaves = [
    text,
    filler,
    () => pick([undefined, null, NaN, -0, 10n ** 400n, true, new Date(NaN), new Date(0)]),
    () => pick([window, document, document.body, document.querySelector("input"), location]),
    () => pick([Promise.resolve(SECRET), new WeakMap(), new Uint8Array(1e5), Vue.h("p", SECRET)]),
    () => pick([Symbol, Error, Object, (name) => ({ [name]() {} })[name]])(text()),
    () => new URL(`https://me:${SECRET}@shop.test/${filler().replace(/\W/g, "")}?sig=${SECRET}`),
    () => ({ [pick(NAMES)]: secret() }),
    () => ({ credentials: pick([Error, Symbol, RegExp, (a) => ({ a })])(SECRET) }),
    () => new Map([[{}, 1], [pick(NAMES), secret()]]),
    () => Object.assign([], { [2 ** 32 - 2]: text() }),
    () => Object.create({ constructor: { name: text() } }),
    () => ({ [Symbol.toStringTag]: pick(["Map", "Set", "Date", "Error", "URL"]) }),
    () => new Proxy({}, { ownKeys: fail(text()), has: fail(1), getPrototypeOf: fail(null) }),
    () => Vue.computed(fail(pick([Error(text()), text(), revoked(), { message: Symbol() }]))),
    () => Object.defineProperty(Error(), "message", { get: fail(revoked()) }),
    () => Array(5000).fill().reduce((next) => pick([{ next }, [next]]), text()),
    () => pick(made),
    revoked,
    endless,
  ];
  const branches = [
    (inner) => list(0, 6, inner),
    (inner) => Array(10_000).fill(inner()),
    (inner) => Object.fromEntries(list(0, 6, () => [key(), inner()])),
    (inner) => new Map(list(0, 4, () => [pick([key, inner])(), inner()])),
    (inner) => new Set(list(0, 4, inner)),
    (inner) => Vue.reactive({ held: inner() }),
    (inner) => Vue.readonly([inner()]),
    (inner, held = inner()) => Vue.computed(() => held),
    (inner, held = inner()) =>
      Object.defineProperty({}, "a", { get: () => held, enumerable: true }),
    (inner, loop = {}) => (made.push(loop), Object.assign(loop, { a: inner(), b: loop })),
  ];
  const node = (depth) => {
    const value = depth && int(0, 3) ? pick(branches)(() => node(depth - 1)) : pick(leaves)();
    return made[made.length] = value;
  };
  return node(int(0, 4));
}

/** The size of a line once the bridge has escaped its control characters. */
function sentBytes(line) {
  return new TextEncoder().encode(line.replace(/[\p{Cc}\u2028]/gu, "\\u0000")).length;
}

function serializer(random, count) {
  const { int, pick } = random;
  document.querySelector("input").value = TYPED;
  const figures = { graphs: count, heldSecrets: 0, mostOverBudget: 0 };
  for (let n = 0; n < count; n++) {
    const root = graph(random);
    let [value, keys] = [root, []];
    // A path is a way in too, so a few steps are taken at random.
    for (let steps = pick([0, 0, 3, 9]); steps--;) {
      const key = pick([0, 0, 1, 1, "held", "a", "k1", "message", "href", "search", ...NAMES]);
      try {
        const child = tryFollow(value, [key]);
        if (child !== ABSENT) [value, keys] = [child, [...keys, key]];
      } catch {
        // A getter that throws ends the path.
      }
    }
    const options = {
      budget: pick([60, 120, 500, 2900]),
      depth: pick([0, 3, 6, 1e9]),
      offset: pick([0, 0, 0, 1, int(0, 6000), 1e15]),
      keys,
    };
    for (const subject of [value, sketch(value)]) {
      const line = new View(false).show(subject, options);
      const over = sentBytes(line) - options.budget;
      check(!line.includes(MARK), `graph ${n} shows a secret: ${line}`);
      check(over <= 300, `graph ${n} is ${over} bytes over ${options.budget}: ${line}`);
      figures.mostOverBudget = Math.max(figures.mostOverBudget, over);
    }
    if (new View(true).show(value, options).includes(MARK)) figures.heldSecrets++;
  }
  check(figures.heldSecrets > count / 20, "too few graphs hold a secret to prove anything");

  // What is masked shrinks, which brings the end of what was looked at into view.
  for (const secret of IN_TEXT) {
    const text = `Bearer ${"x".repeat(4120)} ${secret} `;
    for (let offset = 0; offset < 60; offset++) {
      const line = new View(false).show(text, { budget: 40, offset }) +
        new View(false).text(text, 20 + offset);
      check(!line.includes(MARK), `offset ${offset} steps into a secret: ${line}`);
    }
  }
  // In quadratic time, these would never end.
  for (const run of ["eyJ-", "?a=", '"a":"\\', "://a:", "Bearer ", "-----BEGIN ", "a"]) {
    const text = run.repeat(1e6 / run.length);
    const line = new View(false).show(text, { offset: text.length - 10 });
    check(line.startsWith('"'), `a run of ${run} gives ${line}`);
  }
  return figures;
}

function parsers({ int, pick, list }, count) {
  const word = () => list(0, 6, () => pick(LETTERS)).join("");
  const outcome = (parse, text, refusal) => {
    try {
      return parse(text);
    } catch (error) {
      check(refusal.test(error.message), `${JSON.stringify(text)} throws ${error}`);
    }
  };
  const same = (a, b) => JSON.stringify(a.map(String)) === JSON.stringify(b.map(String));
  const literal = () => pick([int(-2, 2), int(0, 9) / 4, word(), true, false, null]);
  const OPERATORS = {
    "==": (a, b) => a === b,
    "!=": (a, b) => a !== b,
    "<": (a, b) => a < b,
    "<=": (a, b) => a <= b,
    ">": (a, b) => a > b,
    ">=": (a, b) => a >= b,
  };
  for (let n = 0; n < count; n++) {
    const keys = list(1, 4, () => pick([word(), word(), int(0, 99), pick([-1, 0.5, 1e21])]));
    const path = formatPath(keys);
    check(same(parsePath(path), keys), `${path} is not read back`);

    const [operator, value, wanted] = [pick(Object.keys(OPERATORS)), literal(), literal()];
    const where = [path, operator, JSON.stringify(wanted)].join(pick(["", " "]));
    const comparison = parseWhere(where);
    const ordered = typeof value === typeof wanted && /number|string/.test(typeof value);
    const expected = (ordered || /^[=!]/.test(operator)) && OPERATORS[operator](value, wanted);
    check(same(comparison.keys, keys), `${where} has other keys`);
    check(comparison.holds(value) === expected, `${where} is wrong of ${JSON.stringify(value)}`);

    const at = int(0, where.length);
    const noise = pick([word(), where.slice(0, at) + word() + where.slice(at + int(0, 2))]);
    const read = outcome(parsePath, noise, /is not a path/);
    check(!read || same(parsePath(formatPath(read)), read), `${noise} changes its meaning`);
    outcome(parseWhere, noise, /is not one comparison/)?.holds(value);
  }
  return { pathsAndComparisons: count };
}

Object.assign(globalThis, { serializer, parsers });
