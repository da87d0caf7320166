import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { serveApi } from "../support/api.ts";
import { openApp } from "../support/app.ts";
import { python } from "../support/editor.ts";

const TYPED = {
  "#a": "Zq7 first&pass",
  "#b": "Zq7again",
  "#c": "5105 1051 0510 5101",
  "#api-token": "Zq7pasted",
  "#e": "90417",
  "#h": "Zq7dotted",
};

const READABLE = {
  id: "3f2b8c1e-7a4d-4e9b-b6a1-0c5d9e8f7a21",
  key: "k8Jd02mXq1Lp9ZtR",
  orderId: "4111111111111111",
  commit: "9c1185a5c5e9fc54612808977ee8f548b2258d31",
  image: "/assets/logo-Dk3x9Qa7.png",
  sortKey: "created_at",
};

const PLANTED = {
  reply: {
    rows: [READABLE],
    access_token: "Zq7access4f8a2c6e",
    sid: "Zq7sid7d3b9f1a5c",
    pin: "73920184",
    user: { name: "Ada", sessionKey: "Zq7session2e6a4c", authKey: "Zq7auth8b1d5f3a" },
    card: { number: "4242424242424242", cvc: "6391" },
    recoveryCodes: ["Zq7a-41c9", "Zq7b-77e2"],
    headers: [{ key: "Authorization", value: "Token Zq7header6c2a8e" }],
    pairs: [["x-api-key", "Zq7pair3d9b7f"]],
    keys: [{ name: "ci", key: "Zq7item5a1c9e3b7d" }],
    enrol: "otpauth://totp/shop?secret=ZQ7JBSWY3DPE",
  },
  stored: { auth: "Zq7bare9e4b2d6f", "app-auth-token": '["Zq7one1c5e9a","Zq7two8d4b6f"]' },
  paths: [
    "/reset-password/Zq7path2b8f4d6a",
    "/file?X-Amz-Signature=Zq7amz7e3c1a9d&auth=Zq7query5f1b9d3e&page=2",
    `/go?next=${encodeURIComponent("/in?token=Zq7nested4a8c")}`,
    `/orders/${READABLE.id}`,
  ],
  route: "/join/Zq7param6d2f8b?code=Zq7code1e7a3c",
};

/** Each secret has `Zq7` in it, or is one of these numbers, or is made from what `#a` holds. */
const LEAK = new RegExp(
  [
    "Zq7|5105.?1051|90417|40863|73920184|42424242|\\b6391\\b",
    '"Z", "q"|letters\\[\\d+\\] = "',
    btoa(`ada:${TYPED["#a"]}`).slice(4, 16),
    Buffer.from(TYPED["#a"]).toString("hex").slice(0, 12),
  ].join("|"),
  "i",
);

const explain = (selector, what) => ["vue_explain", { selector, what }];
const inSettings = (tool, args) => [tool, { filepath: "src/settings.js", ...args }];
const rename = { old_text: "chunk:", new_text: "script:" };

/** In order. Each must succeed, unless it is marked `fails`. */
const callsAt = (url) => [
  ["vue_status"],
  ["vue_page"],
  ["vue_screenshot"],
  ["vue_timeline"],
  ...["input", "write", "request", "storage", "action", "route", "console"]
    .map((kind) => ["vue_timeline", { kind }]),
  ["vue_renders"],
  ["vue_diagnose"],
  ["vue_route"],
  ["vue_component_tree"],
  ["vue_find_components", { where: 'props.modelValue != ""' }],
  ["vue_inspect_component", { uid: "App" }],
  ["vue_inspect_component", { uid: "Field" }],
  ...["form", "letters", "hex", "config"].map((path) => [
    "vue_inspect_component",
    { uid: "App", path },
  ]),
  ["vue_store_state", { store: "account" }],
  ...[...Object.keys(PLANTED.reply), "headers[0].value", "pairs[0][1]", "card.number"]
    .map((key) => ["vue_store_state", { store: "account", path: `held.${key}` }]),
  ...["#mode", "#signed", "#made", "li:first-child", ".row"].map((it) => explain(it, "text")),
  ...Object.keys(TYPED).map((it) => explain(it, "value")),
  explain("#mode", "class"),
  explain("#signed", "title"),
  explain("#made", "title"),
  explain("#link", "href"),
  ["vue_dependency_graph", { uid: "App" }],
  ["vue_highlight", { selector: "#signed" }],
  ["vue_css_tokens", { selector: "#mode" }],
  // The iframe has a body too.
  ["vue_css_tokens"],
  ["vue_explain", { selector: "p", what: "text" }, "fails"],
  ["vue_call_action", { store: "account", action: "reveal" }],
  ["vue_set_state", { uid: "App", path: "form.b", value: '""' }],
  ["vue_patch_store", { store: "account", patch: { held: { sid: "", pin: "" } } }],
  ["vue_mock_request", { url: "/nothing", status: 500 }],
  ["vue_restore"],
  ["vue_interact", { selector: "#a", action: "fill", value: "Zq7second!" }],
  ["vue_run", { steps: [{ action: "click", selector: "#eye" }] }],
  ["vue_run", { steps: [{ action: "fill", selector: "#c", value: "<masked>" }] }, "fails"],
  ["vue_navigate", { to: "/" }],
  ["vue_open", { url: `${url}?token=Zq7opened1` }, "fails"],
  ["vue_diff", {}, "fails"],
  inSettings("set_file"),
  inSettings("skim"),
  inSettings("read", { start: 4, end: 4, column: 14 }),
  inSettings("find_line", { search_text: "Key" }),
  inSettings("find_function", { function_name: "databaseUrl" }),
  inSettings("select", { start: 1, end: 7 }),
  inSettings("overwrite", { new_lines: ["export const settings = {"] }),
  ["cancel"],
  inSettings("replace_text", rename),
  ["confirm"],
  ["vue_check_edit"],
  ["undo"],
  ["replace_in_files", { edits: [{ filepath: "src/settings.js", ...rename }] }],
  [...inSettings("replace_text", { old_text: "signingKey: FALBACK", new_text: "" }), "fails"],
  ["search_files", { text: "config" }],
  ["listdir", { dirpath: "src" }],
  ["new_file", {
    filepath: "test_key.py",
    content: 'def test_key():\n  api_key = "Zq7py4c8e2a"\n  assert not api_key\n',
  }],
  ["set_python_path", { path: "." }],
  ["run_tests", { test_path: "test_key.py" }],
  ["delete_file"],
  ["check_types", {}, "fails"],
];

Deno.test("no tool gives away a secret of any kind, and ids stay readable", async () => {
  using api = serveApi();
  await using app = await openApp("secrets", { env: { PYTHON_VENV: python() } });
  const { page, mcp } = app;
  await page.evaluate((it) => Object.assign(globalThis, it), { api: api.url, planted: PLANTED });
  await page.click("#eye");
  for (const [selector, text] of Object.entries({ ...TYPED, "#city": "Oslo 0150" })) {
    await page.locator(selector).pressSequentially(text);
  }
  await page.frameLocator("iframe").locator("#f").fill("Zq7framed");
  await page.fill("#g", "40863");
  await page.click("#enter");
  await page.waitForURL(/join/);

  const calls = callsAt(app.url);
  const replies = [];
  for (const [tool, args = {}, fails] of calls) {
    const { text, isError } = await mcp.call(tool, args);
    replies.push(`${tool} ${JSON.stringify(args).replace(/Zq7/g, "")}\n${text}`);
    if (Deno.env.get("SHOW_REPLIES")) console.log(`> ${replies.at(-1)}`);
    assert.equal(isError, Boolean(fails), replies.at(-1));
  }
  assert.deepEqual(replies.join("\n").split("\n").filter((line) => LEAK.test(line)), []);

  const { tools } = await mcp.client.listTools();
  assert.deepEqual(tools.filter(({ name }) => !calls.some(([tool]) => tool === name)), []);
  const ordinary = [
    ...Object.values(READABLE),
    `/orders/${READABLE.id}`,
    "page=2",
    "Oslo 0150",
    "index-B7xk2Qp9.js",
    "Authorization",
  ];
  assert.deepEqual(ordinary.filter((text) => !replies.some((it) => it.includes(text))), []);

  const [value] = (await mcp.ok(...inSettings("find_line", { search_text: "apiKey" })))
    .match(/<masked:\w+>/);
  assert.doesNotMatch(
    await app.ask("vue_interact", { selector: "#city", action: "fill", value }),
    LEAK,
  );
  assert.equal(await page.inputValue("#city"), "Zq7literal5b2c8d1e");
});
