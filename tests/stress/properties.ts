/** Seeded properties: of values and their parsers in a page, and of every tool's arguments. */
import assert from "node:assert/strict";
import { launchBrowser } from "../../scripts/toolchain.ts";
import { FIXTURES, until } from "../support/app.ts";
import { project, seeded } from "../support/editor.ts";
import { REPO, startServer } from "../support/mcp.ts";
import { assertSound, fakeTab } from "./support.ts";

export async function values({ seed, graphs, paths }) {
  const args = [
    "bundle",
    "--quiet",
    "--platform=browser",
    "--format=iife",
    "tests/stress/graphs.ts",
  ];
  const bundle = await new Deno.Command(Deno.execPath(), { args, cwd: REPO }).output();
  const decoded = (bytes) => new TextDecoder().decode(bytes);
  assert(bundle.success, decoded(bundle.stderr));
  await using browser = await launchBrowser();
  const page = await browser.newPage();
  await page.setContent('<input type="password">');
  await page.addScriptTag({ path: `${FIXTURES}/node_modules/vue/dist/vue.global.prod.js` });
  await page.addScriptTag({ content: decoded(bundle.stdout) });
  // Closing the browser fails an evaluation that never ends.
  const timer = setTimeout(() => browser.close(), 300_000);
  try {
    return {
      ...await page.evaluate(`serializer((${seeded})(${seed}), ${graphs})`),
      ...await page.evaluate(`parsers((${seeded})(${seed}), ${paths})`),
    };
  } finally {
    clearTimeout(timer);
  }
}

const TEXTS = [
  "a.txt",
  "b.py",
  "new/c.txt",
  ".",
  "two",
  "f",
  "8",
  "true",
  "null",
  "[1]",
  "",
  "é\n",
];

function fitting(random, { type, enum: options, items, properties }) {
  const { int, pick, list } = random;
  if (options) return pick(options);
  if (properties) {
    return Object.fromEntries(
      Object.entries(properties).map(([name, schema]) => [name, fitting(random, schema)]),
    );
  }
  return {
    string: () => pick(TEXTS),
    integer: () => int(1, 3),
    number: () => int(2, 9) / 2,
    boolean: () => pick([true, false]),
    array: () => list(0, 2, () => fitting(random, items)),
    object: () => ({ [pick(TEXTS)]: pick([1, "1", null, { a: [] }]) }),
  }[type]();
}

const JUNK = [
  ...[-1, 0.5, 1e308, 2 ** 53, true, [], [[]], [null], {}, { lines: 1 }, { toString: 1 }],
  ...["", " ", "NaN", "1e999", "0x10", "{", "\0", "\ud83d", "__proto__", '{"__proto__":{"a":1}}'],
  ...["x".repeat(100_000), "😀".repeat(999), `${"[".repeat(50_000)}${"]".repeat(50_000)}`],
];

/** A server on a small project, with a tab that answers each question by quoting it. */
async function echoingServer(stack) {
  const { root } = stack.use(project({ "a.txt": "one\ntwo\n", "b.py": "def f():\n  pass\n" }));
  const server = stack.use(await startServer({ root }));
  await server.ok("vue_status");
  // It is another project's, so that no write waits for its verdict.
  const tab = await fakeTab(server.port, { root: "/another/project" });
  stack.defer(() => (tab.close(), tab.closed));
  tab.onmessage = ({ data }) => {
    const { id, method, params } = JSON.parse(data);
    const error = `${method} ${JSON.stringify(params).slice(0, 9000)}`;
    // A question about a save is repeated after an error, until time is up.
    const answer = method === "edit" ? { result: { plugin: false } } : { error };
    tab.send(JSON.stringify({ reply: { id, url: "", ...answer } }));
  };
  await until(() => server.ok("vue_status"), /tab tfake/);
  return {
    ...server,
    async ask(name, args) {
      const { text } = await server.call(name, args);
      assertSound(name, text);
      return text.replaceAll(root, "").replace(/E-\w{12}/g, "E-");
    },
  };
}

/** Two servers get the same calls, one typed and one as text, and must answer alike. */
export async function coercion({ seed, rounds }) {
  await using stack = new AsyncDisposableStack();
  const random = seeded(seed);
  const twins = await Promise.all([echoingServer(stack), echoingServer(stack)]);
  const [typed, textual] = twins;
  const { tools } = await typed.client.listTools();
  for (let round = 0; round < rounds; round++) {
    for (const { name, inputSchema: { properties, required = [] } } of tools) {
      const [args, asText] = [{}, {}];
      for (const [key, schema] of Object.entries(properties)) {
        if (key === "tab") args.tab = asText.tab = "tfake";
        else if (required.includes(key) || random.int(0, 1)) {
          const value = args[key] = fitting(random, schema);
          asText[key] = typeof value === "string" ? value : JSON.stringify(value);
        } else asText[key] = schema.type === "string" ? null : random.pick([null, "null"]);
      }
      const call = `${name} ${JSON.stringify(asText)}`;
      const reply = await typed.ask(name, args);
      // Bounds and patterns are not in the schema, so only a value's type is sure to fit.
      assert.doesNotMatch(reply, /expected \w+, received|Missing argument \S+ \(/, call);
      assert.equal(await textual.ask(name, asText), reply, call);

      const unknown = await typed.ask(name, { ...args, [`${Object.keys(properties)[0]}x`]: 1 });
      assert.match(unknown, RegExp(`Valid arguments: ${Object.keys(properties).join(", ")}`));

      const [key, junk] = [random.pick(Object.keys(properties)), random.pick(JUNK)];
      for (const server of twins) {
        assert.doesNotMatch(
          await server.ask(name, { ...args, [key]: junk }),
          /Cannot (read|convert)|is not (a function|iterable)|call stack|Invalid (array|string) length/,
          `${name} with ${key} = ${JSON.stringify(junk).slice(0, 50)}`,
        );
      }
    }
  }
  return { tools: tools.length, calls: rounds * tools.length * 5 };
}
