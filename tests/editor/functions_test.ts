import assert from "node:assert/strict";
import { dirname } from "node:path";
import { editorOn, project, python, serverOn } from "../support/editor.ts";

/** In these samples `«name` marks a function's first line, and `name»` its last. */
const SAMPLES = {
  "a.py": `\
s = "\u2028 😀 def fake(): \f"
@decorator(  # «fetch
    1,
)
@other
async def fetch(url=(1, 2)):
    with (a if b else
            c) as f:
        pass
    return """
def in_a_string(): pass
"""  # fetch»
    # a trailing comment

x = 1
class Cart:
    def total(self): return 1  # «Cart.total Cart.total»
    @property  # «größe
    def größe(self):
        def inner():  # «inner
            pass  # inner» größe»
`,
  "a.jsx": `\
const s = "\u2028";
export default async function* walk({ a, b } = f()) { // «walk
  // it's a comment
} // walk»
export const double = (n) => // «double
  n * 2; // double»
const onClick = useCallback(() => { // «onClick
  go();
}, []); // onClick»
const Row = React.memo(forwardRef((props) => <p />)); // «Row Row»
const a = 1,
  second = function second() {}; // «second second»
class Cart {
  @logged // «Cart.total
  static total() {} // Cart.total»
  #hide = () => {}; // «#hide #hide»
  get size() {} // «size size»
}
Cart.prototype.clear = function () {}; // «Cart.clear Cart.clear»
module.exports = { "quoted"() {} }; // «quoted quoted»
function last() {} // «last last»`,
  "a.mts": `\
export function pick(a: string): string;
export function pick(a: unknown) { // «pick
  return a;
} // pick»
namespace Shop { export const buy = (async <T>(a: T) => a) satisfies F; } // «Shop.buy Shop.buy»
abstract class A {
  abstract draw(): void; // «A.draw A.draw»
}
export default () => {}; // «default default»
`,
  "a.vue": `\
<template>
  <p @click="function fake() {}">😀</p>
</template>
<script>
export default {
  data() { return {}; }, // «data data»
  computed: {
    total: (vm) => vm.a, // «computed.total computed.total»
    name: { // «name
      get() {},
      set(value) {},
    }, // name»
  },
  methods: {
    async save() { // «save
    }, // save»
  },
};
</script>
<script setup lang="ts">
const label = computed(() => { // «label
  return "a" as string;
}); // label»
</script>
`,
};

Deno.test("find_function", async (t) => {
  using files = project(SAMPLES);
  await using server = await serverOn(files);
  const find = (filepath, function_name) => server.ok("find_function", { filepath, function_name });

  for (const [filepath, source] of Object.entries(SAMPLES)) {
    await t.step(`gives exact ranges in ${filepath}`, async () => {
      const lines = source.split("\n");
      const lineOf = (mark) => lines.findIndex((line) => line.split(" ").includes(mark)) + 1;
      for (const ending of ["\n", "\r\n"]) {
        files.write(filepath, lines.join(ending));
        for (const [, name] of source.matchAll(/«(\S+)/g)) {
          const [start, end] = [`«${name}`, `${name}»`].map(lineOf);
          const found = await find(filepath, name);
          assert.deepEqual([name, found.start_line, found.end_line], [name, start, end]);
          assert.deepEqual(found.lines.map(([, text]) => text), lines.slice(start - 1, end));
          assert.equal(found.other_matches, undefined, name);
        }
      }
    });
  }

  await t.step("names the parent of a nested function only", async () => {
    const { is_nested, parent_function } = await find("a.py", "inner");
    assert.deepEqual([is_nested, parent_function], [true, "größe"]);
    assert.equal((await find("a.py", "total")).is_nested, undefined);
    assert.equal((await find("a.jsx", "total")).is_nested, undefined);
  });

  await t.step("prefers the top level, and lists other matches", async () => {
    files.write("b.py", "class A:\n    def run(): pass\ndef run(): pass\n");
    const { start_line, other_matches } = await find("b.py", "run");
    assert.equal(start_line, 3);
    assert.deepEqual(other_matches, [{ name: "A.run", start_line: 2, end_line: 2 }]);
  });

  await t.step("says why it finds nothing", async () => {
    files.write("c.js", "const names = users.map((user) => user.name);");
    const cases = [
      ["a.py", "in_a_string", /'in_a_string' not found in the file/],
      ["a.py", "Cart", /not found in the file/],
      ["c.js", "names", /not found in the file/],
      [files.write("a.txt", ""), "f", /\.py.*\.js.*\.jsx.*\.vue/],
      [files.write("bad.py", "def f(:\n"), "f", /^Error finding function.*line 1/],
      [files.write("bad.vue", "\n<script>\nlet = = 1\n</script>"), "f", /^Error finding.*line 3/],
    ];
    for (const [filepath, function_name, reason] of cases) {
      await server.refuses("find_function", { filepath, function_name }, reason);
    }
  });
});

const RANGES = `
import ast, importlib.util, json, sys
def walk(node, path):
    for child in ast.iter_child_nodes(node):
        named = isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef))
        inner = path + [child.name] if named else path
        if named and not isinstance(child, ast.ClassDef):
            first = min(part.lineno for part in [child, *child.decorator_list])
            yield [".".join(inner), first, child.end_lineno]
        yield from walk(child, inner)
files = [importlib.util.find_spec(name).origin for name in sys.argv[1:]]
print(json.dumps({file: list(walk(ast.parse(open(file, "rb").read()), [])) for file in files}))
`;

Deno.test("agrees with CPython's ast on its standard library", async () => {
  const modules = ["compileall", "contextlib", "functools", "asyncio.locks", "shlex"];
  const { stdout } = new Deno.Command(python(), { args: ["-c", RANGES, ...modules] }).outputSync();
  let count = 0;
  for (const [path, functions] of Object.entries(JSON.parse(new TextDecoder().decode(stdout)))) {
    const editor = editorOn({ root: dirname(path) });
    for (const [name, start, end] of functions) {
      const found = await editor.findFunction(name, { path });
      const ranges = [found, ...found.others].map((place) => `${place.start}-${place.end}`);
      assert(ranges.includes(`${start}-${end}`), `${path}: ${name} is not at ${ranges}`);
      count++;
    }
  }
  assert(count > 150, `only ${count} functions were compared`);
});
