import assert from "node:assert/strict";
import { permissionsOfInit, project, seeded, serverOn } from "../support/editor.ts";
import { REPO } from "../support/mcp.ts";

const KEY = "Zq7k4d8b2f6a1c9e3x5w";
const CONFIG = `export const config = {\r\n  apiKey: "${KEY}",\r\n  retries: 1,\r\n};\r\n`;
const PLACEHOLDER = /<masked:[\da-f]+>/;

/** Every secret here has `Zq7` in it. */
const SECRETS = {
  "wrapped.ts": 'export const clientSecret =\n  "Zq7w2e6r1t5y9u3i";\n',
  "typed.ts": 'const apiKey: string = env.KEY ?? "Zq7t8y4u2i6o1p5a";\n',
  "header.js": 'headers.set("Authorization", "Token Zq7h3j7k1l5z9x2c");\n',
  "compose.yml": "environment:\n  POSTGRES_PASSWORD: Zq7plain\n",
  "url.py": 'URL = "https://ada:Zq7pw@host/a?x=1&next=%2Fin%3Ftoken%3DZq7n2m6b1v"\n',
  "signing.js": "const pem = `-----BEGIN PRIVATE KEY-----\nMIIEZq7vQIBADANBgkqhkiG9w0B\n" +
    "AQEFZq7AASCBKcwggSjAgEAAoIB\n-----END PRIVATE KEY-----`;\n",
  "twice.js": 'const token = "Zq7a1s5d9f3g7h2j";\n\nsend("Zq7a1s5d9f3g7h2j");\n',
  "long.js": `${"a();".repeat(70)}token="Zq7${"q1w5e9r3t7".repeat(40)}";${"b();".repeat(600)}\n`,
};

/** Each `S` becomes a secret of its own. */
const PLACES = {
  "a.ini": "[db]\r\nhost = a\r\npassword = S ; old\r\npasswd = correcthorse\r\nsecret=zqword\r\n",
  "a.toml": '[secrets]\nstripe = "S"\n[build]\nsha = "6fceb02d0ae5"\n',
  "c.ts": "const secrets: Record<string, string> = {\n  a: 'S' };\n" +
    "const apiKeys = Object.freeze({\n  a: 'S' }), b = { name: 'token', v: 'S' };\n",
  "a.conf": "port 1\napi_key = S\nrequire_pass S\n",
  "a.json": '{\n"apiKeys": {\n"maps": "S",\n\n  "mail": { "eu": "S" }\n},\n"tokens": [\n"S"]}\n',
  "a.yml": "secrets:\r\n  mail:\r\n\r\n    eu: S\r\npassword: >-\r\n  S\r\ntoken:\r\n  'S'\r\n",
  "compose.yaml": "db:\n  POSTGRES_PASSWORD: zqword\n  env:\n    - MYSQL_PASSWORD=correcthorse\n",
  "a.vue": `<template><Map :api-key="'S'" />\n<Map\n  :token="'S'"\n/></template>\n`,
  "Dockerfile": "FROM node\nENV NPM_TOKEN S\nARG SECRET=S\n",
  "Makefile": "API_TOKEN := S\nDB_PASSWORD ?= S\n",
  "a.sh": "curl -u admin:S a.test\ncurl --user 'ada:S' a.test\ndeploy --token S --force\n",
  "a.ts": "btoa('admin:S');\nconst privKey = 'S', passWd = 'S';\n" +
    "const c = { oauth: { access: 'S', refresh: 'S' }, secrets: {\n  stripe: 'S' } };\n" +
    "const SUPABASE_SERVICE_ROLE_KEY = 'S';\nconst MAILGUN_KEY = 'S';\n" +
    "const user = { password: 'correcthorse' };\nif ('S' === token) a = [{ value: 'S', name: 'token' }];\n",
  "a.csv": 'name,note,Password\r\nada,"a, b",S\r\n\r\nbob,,zqword\r\n',
  "a.tsv": "API key\tuser\nS\tada\n",
  "a.md": "# Logins\n| User | Password |\n| - | - |\n| ada | `S` |\n| bob | S |\n",
  "token.txt": "S\n",
};

const READABLE = {
  "b.ts": "a = { sha: '9fceb02d0ae598e95dc970b74767f19372d61af8', session: { id: 1 } };\n" +
    "b = { asset: 'BxK9f3aQ7Lm2', auth: true, c: { token: t, build: 'Cx3K9f3aQ7Lm' } };\n" +
    "c = [{ password: 'mdi-lock' }, { password: 'required|min:8' }, { token: 'USDT' }];\n" +
    "d = { forgotPassword: 'Forgot your password?', passwordStep: 'confirm' };\n" +
    "const REQUEST_ID_KEY = 'X-Request-Id', e = { password: { id: 'Dx3K9f3aQ7Lm' } };\n",
  "package.json": '{"@types/js-cookie": "catalog:", "cookie": "workspace:*", "jwt": ">=2.1"}\n',
  "b.yml": "secrets: inherit\npassword:\n  type: string\n  format: password\nsha: 9fceb02d0ae5\n",
  "locales/pt.yml": "password: palavra\n",
  "b.md":
    "| Option | Token |\n| - | - |\n| a | string |\n\npassword reset\n| v1.2.3 | 20240101 |\n",
  "b.csv": "id,commit\nEx3K9f3aQ7Lm,8fceb02d0ae598e95dc970b74767f19372d61af8\n",
  "b.sh": "docker run -u 1000:1000 a\nlogin --token $TOKEN --password-stdin -u $A:$B\n",
  "revision.txt": "7fceb02d0ae598e95dc970b74767f19372d61af8\n",
};

const ORDINARY = `import { token } from "./auth/token2.ts";
interface Login { password: string; token?: string }
const TOKEN_KEY = "access_token", passwordField = "user_password";
const body = { password: form.password1, token: await sign(v2), secret: process.env.S3 };
const headers = { Authorization: \`Bearer \${token}\`, url: \`/in?token=\${t1}\` };
const labels = { password: "Password", token: "Enter your token" };
const row = { id: "3f2b8c1e-7a4d-4e9b-b6a1-0c5d9e8f7a21", key: "k8Jd02mXq1Lp9ZtR" };
const logo = "/assets/logo-Dk3x9Qa7.png", commit = "9c1185a5c5e9fc54612808977ee8f548b2258d31";
if (key===a1b2c3d4 || pem.startsWith("-----BEGIN PRIVATE KEY-----")) fetch(u, { credentials: "include" });
`;

Deno.test("the editor's tools mask a file's secrets, and edit around them", async (t) => {
  using files = project({ ...SECRETS, "ordinary.ts": ORDINARY });
  await using server = await serverOn(files);
  const filepath = "config.js";
  const shownLine = async () => {
    files.write(filepath, CONFIG);
    return (await server.ok("read", { filepath, start: 2, end: 2 })).lines[0][1];
  };

  await t.step("each line is masked, though it is read alone or cut", async () => {
    const replies = [await server.ok("search_files", { text: "(?i)a\\(\\);token", regex: true })];
    for (const [filepath, text] of Object.entries(SECRETS)) {
      for (let line = text.split("\n").length - 1; line > 0; line--) {
        replies.push(await server.ok("read", { filepath, start: line, end: line }));
      }
    }
    replies.push(await server.ok("search_files", { text: "Zq7" }));
    replies.push(await server.ok("read", { filepath: "long.js", start: 1, end: 1, column: 300 }));
    assert.doesNotMatch(JSON.stringify(replies), /Zq7|q1w5e9/);
    assert.match(replies[0].masked, /Copy it exactly/);
  });

  await t.step("settings, scripts, tables and nested keys", async () => {
    let count = 10;
    for (const [filepath, template] of Object.entries(PLACES)) {
      const text = template.replace(/\bS\b/g, () => `Zq7x${count++}Kp9Wm2Rt5V`);
      files.write(filepath, text);
      const { lines } = await server.ok("select", { filepath, start: 1, end: 50 });
      assert.equal(
        lines.join("\n").replace(/<masked:\w+>/g, "S"),
        template.replace(/correcthorse|zqword/g, "S").replaceAll("\r", "").trimEnd(),
      );
      await server.ok("overwrite", { filepath, new_lines: [...lines, ""] });
      await server.ok("confirm", { filepath });
      assert.equal(files.text(filepath).trimEnd(), text.trimEnd());
    }
    assert.doesNotMatch(JSON.stringify(await server.ok("search_files", { text: "Zq7x" })), /Kp9/);
  });

  await t.step("what only stands near a secret's name is shown", async () => {
    for (const [name, text] of Object.entries(READABLE)) {
      const { lines } = await server.ok("skim", { filepath: files.write(name, text) });
      assert.equal(lines.map(([, text]) => `${text}\n`).join(""), text);
    }
  });

  await t.step("code, labels, ids and hashes are shown as they are", async () => {
    const { lines, masked } = await server.ok("skim", { filepath: "ordinary.ts" });
    assert.equal(lines.map(([, text]) => `${text}\n`).join(""), ORDINARY);
    assert.equal(masked, undefined);
  });

  await t.step("whatever lines are shown can be written back, and nothing changes", async () => {
    const random = seeded(18);
    const pieces = [...Object.values(SECRETS), ...ORDINARY.split(/(?<=\n)/)];
    for (let round = 0; round < 20; round++) {
      const text = random.list(1, 4, () => random.pick(pieces)).join("");
      const filepath = files.write("mixed.js", text);
      const { lines } = await server.ok("select", { filepath, start: 1, end: 50 });
      await server.ok("overwrite", { filepath, new_lines: [...lines, "end"] });
      await server.ok("confirm", { filepath });
      assert.equal(files.text(filepath), `${text}end\n`);
    }
  });

  await t.step("a placeholder is found, replaced, and moved to another file", async () => {
    const line = await shownLine();
    const [placeholder] = line.match(PLACEHOLDER);
    assert.equal((await server.ok("find_line", { filepath, search_text: line })).total_matches, 1);
    assert.equal((await server.ok("search_files", { text: placeholder })).total_matches, 1);
    await server.ok("new_file", {
      filepath: "moved.js",
      content: `export default "${placeholder}";`,
    });
    assert.equal(files.text("moved.js"), `export default "${KEY}";`);
    assert.doesNotMatch(JSON.stringify(await server.ok("skim")), /Zq7/);
    const edits = [{ filepath, old_text: `"${placeholder}"`, new_text: "moved" }];
    await server.ok("replace_in_files", { edits, apply: true });
    assert.equal(files.text(filepath), CONFIG.replace(`"${KEY}"`, "moved"));
  });

  await t.step("another process takes the placeholder that this one gave", async () => {
    const line = await shownLine();
    await using other = await serverOn(files);
    const edit = { filepath, old_text: line, new_text: line.replace("apiKey", "k"), apply: true };
    assert.doesNotMatch(JSON.stringify(await other.ok("replace_text", edit)), /Zq7/);
    assert.equal(files.text(filepath), CONFIG.replace("apiKey", "k"));
  });

  await t.step("a placeholder that stands for nothing never replaces a secret", async () => {
    const line = await shownLine();
    await server.ok("select", { filepath, start: 2, end: 3 });
    for (const stray of ["<masked>", "<masked string, 20 chars>", "<masked:0000>", "<masked:"]) {
      const new_text = line.replace(PLACEHOLDER, stray);
      const refusal = /stands for no secret/;
      await server.refuses("overwrite", { filepath, new_lines: [new_text] }, refusal);
      const edit = { filepath, old_text: line, new_text, apply: true };
      await server.refuses("replace_text", edit, refusal);
    }
    assert.equal(files.text(filepath), CONFIG);
  });

  await t.step("nor is it added to a file that does not have it", async () => {
    const edit = { filepath, old_text: "retries: 1", apply: true };
    for (
      const stray of ["<masked>", "<masked string, 8 chars>", "<masked number>", "<MASKED:8425>"]
    ) {
      const [new_text, refusal] = [`a: "${stray}"`, /nothing was written.*made-up value/];
      await server.refuses("new_file", { filepath: "new.js", content: new_text }, refusal);
      await server.refuses("replace_text", { ...edit, new_text }, refusal);
      await server.refuses("replace_in_files", {
        edits: [{ filepath, old_text: "retries: 1", new_text }],
      }, refusal);
    }
    assert.equal(files.text(filepath), CONFIG);
    await server.ok("replace_text", {
      ...edit,
      new_text: 'a: "<masked-input /><Masked></Masked>"',
    });
    files.write(filepath, `${CONFIG}// <masked>\r\n`);
    await server.ok("replace_text", { ...edit, new_text: 'censor: "<masked>"' });
    const over = { ...edit, old_text: await shownLine(), new_text: 'a: "<masked>",' };
    files.write(filepath, `${CONFIG}// <masked>\r\n`);
    await server.refuses("replace_text", over, /stands for no secret/);
  });

  await t.step("--show-secrets shows them", async () => {
    await using open = await serverOn(files, { args: ["--show-secrets"] });
    assert.match(JSON.stringify(await open.ok("skim", { filepath })), /Zq7/);
  });
});

Deno.test("tests and compilers print no secret of an env file or of unread source", async () => {
  using files = project({
    ".env": "VITE_API_SECRET=Zq7e3n5v1Kp9Wm2R\nVITE_APP_TITLE=Shop2024\n",
    "vitest.config.mjs": "export default { test: { globals: true } };",
    "tsconfig.json": '{ "compilerOptions": { "types": [] }, "files": ["keys.ts", "use.ts"] }',
    "keys.ts": "export const c = { apiKey: 'Zq7t1y3p5e7Kp9Wm' } as const;\n",
    "use.ts": "import { c } from './keys';\nexport const n: 1 = c.apiKey;\n",
    "user.js": `export const secret = "Zq7${"i2m4p6o8".repeat(8)}";\n`,
    "a.spec.js": `import { secret } from "./user.js";
      const password = "Zq7s2r4c6Kp9Wm2R";
      ${"\n".repeat(9)}
      const { VITE_API_SECRET, VITE_APP_TITLE } = import.meta.env;
      for (const it of [password, secret, VITE_API_SECRET, VITE_APP_TITLE]) {
        test("fails", () => expect(it).toBe("x"));
      }`,
  });
  Deno.mkdirSync(files.path("node_modules"));
  for (const [fixture, name] of [["vitest", "vitest"], ["types", "typescript"]]) {
    const installed = `${REPO}tests/fixtures/${fixture}/node_modules/${name}`;
    Deno.symlinkSync(installed, files.path(`node_modules/${name}`));
  }
  const args = ["--allow-tests"];
  const permissions = await permissionsOfInit(files, args);
  await using server = await serverOn(files, { env: {}, args, permissions });
  const { stdout, stderr } = await server.ok("run_tests");
  assert.doesNotMatch(stdout + stderr, /Zq7|i2m4/);
  assert.deepEqual(
    stderr.match(/(?<=Received: ).*/g).map((it) => it.replace(/:\w+/, ":…")),
    ['"<masked:…>"', '"<masked:…>"', '"<masked>"', '"Shop2024"'],
  );
  const { errors } = await server.ok("check_types");
  assert.match(errors[0].message, /^Type '"<masked:\w+>"' is not assignable/);
});
