import assert from "node:assert/strict";
import { project, seeded, serverOn } from "../support/editor.ts";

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
    const own = { filepath, old_text: "retries: 1", new_text: 'censor: "<masked>"', apply: true };
    await server.ok("replace_text", own);
  });

  await t.step("--show-secrets shows them", async () => {
    await using open = await serverOn(files, { args: ["--show-secrets"] });
    assert.match(JSON.stringify(await open.ok("skim", { filepath })), /Zq7/);
  });
});
