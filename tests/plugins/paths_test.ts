import assert from "node:assert/strict";
import { readOptions } from "../../plugins/options.ts";
import { Paths } from "../../server/source/paths.ts";

Deno.test("Windows spellings", () => {
  const paths = new Paths("windows", [{ from: "/app/", to: "D:\\work\\shop" }]);
  for (
    const spelling of [
      "C:/My Shop/src/App.vue",
      "C:\\My Shop\\src\\App.vue",
      "/C:/My Shop/src/App.vue",
      "/@fs/C:/My Shop/src/App.vue",
      "\\\\?\\C:\\My Shop\\src\\App.vue",
      "src\\App.vue",
      "./src/App.vue",
    ]
  ) assert.equal(paths.local(spelling, "C:\\My Shop"), "C:\\My Shop\\src\\App.vue", spelling);
  assert.equal(paths.local("/app/src/App.vue"), "D:\\work\\shop\\src\\App.vue");
  for (
    const foreign of [
      "\\\\server\\share\\a.vue",
      "//app/a.vue",
      "\\\\?\\UNC\\server\\share",
      "\\\\.\\pipe\\a",
      "/application/a.vue",
      "C:a.vue",
      "file:///C:/a.vue",
    ]
  ) assert.equal(paths.local(foreign, "C:\\My Shop"), undefined, foreign);

  assert.equal(paths.below("C:\\My Shop", "c:/my shop/src/App.vue"), "src/App.vue");
  assert.equal(paths.below("C:\\", "C:\\a.vue"), "a.vue");
  assert.equal(paths.below("C:\\My Shop", "C:\\My Shop 2\\a.vue"), undefined);
  assert.equal(paths.below("C:\\My Shop", "D:\\My Shop\\a.vue"), undefined);
  assert.equal(paths.relative("C:\\repo\\apps\\shop", "C:\\repo\\ui\\A.vue"), "../../ui/A.vue");
});

Deno.test("macOS spellings", () => {
  const paths = new Paths("darwin");
  const [whole, parts] = ["NFC", "NFD"].map((form) => "/Users/me/내 가게".normalize(form));
  assert.equal(paths.relative(whole, `${parts}/src/App.vue`), "src/App.vue");
  assert.equal(paths.relative(parts, `${whole}/src/App.vue`), "src/App.vue");
  assert.equal(paths.below("/Users/me/Shop", "/users/me/shop/App.vue"), "App.vue");
  assert.equal(paths.below("/Users/me/Shop", "/Users/me/Shop/../Other/App.vue"), undefined);
});

Deno.test("Linux spellings, and a Windows dev server seen from WSL", () => {
  const paths = new Paths("linux", [{ from: "C:\\Shop", to: "/mnt/c/Shop" }]);
  assert.equal(paths.below("/home/shop", "/home/Shop/App.vue"), undefined);
  assert.equal(paths.below("/home/shop", "/home/shop"), "");
  assert.equal(paths.local("c:/shop/src/App.vue"), "/mnt/c/Shop/src/App.vue");
  assert.equal(paths.local("D:/other/App.vue", "/home/shop"), undefined);
  assert.equal(paths.local("src/App.vue"), undefined);
});

Deno.test("a plugin option that makes no sense is named", () => {
  assert.deepEqual(readOptions({ port: 9000 }), {
    port: 9000,
    hosts: [],
    network: true,
    replay: true,
  });
  assert.throws(() => readOptions({ port: "abc" }), /whole number from 1 to 65535, not "abc"/);
  assert.throws(() => readOptions({ prot: 1 }), /no option "prot"/);
  assert.throws(() => readOptions({ hosts: ["https://shop.test"] }), /list of names/);
});
