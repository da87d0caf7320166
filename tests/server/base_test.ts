import assert from "node:assert/strict";
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { readConfig } from "../../server/config.ts";
import { closeBase, startBase } from "../../server/diff/base.ts";
import { changesSince } from "../../server/diff/changes.ts";
import { devCommand, devScript, VITE_CONFIG } from "../../server/diff/dev_command.ts";
import { permissionFlags } from "../../server/setup/permissions.ts";
import { until } from "../support/app.ts";
import { REPO } from "../support/mcp.ts";
import { repository } from "../support/repository.ts";

const textOf = async (url) => await (await fetch(url)).text();

/** Every entry below a folder, with the time of its last change. */
function listing(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    return [`${path} ${lstatSync(path).mtimeMs}`, ...entry.isDirectory() ? listing(path) : []];
  });
}

Deno.test("the changes since a revision", async (t) => {
  using repo = repository();
  await assert.rejects(changesSince(repo.top), /no commit yet/);
  const manifest = (dependencies) => JSON.stringify({ dependencies }, null, 2);
  const commit = repo.commit({
    "web/a.js": "1\n2\n3\n4\n5\n",
    'web/say "hé" now.js': "1\n",
    "web/crlf.js": "1\n2\n",
    "web/gone.js": "1\n",
    "web/touched.js": "1\n",
    "web/package.json": manifest({ pinia: "3", vue: "3.4" }),
    "lib/b.js": "1\n",
  });
  repo.write({
    "web/a.js": "1\n++ two\ndiff --git x x\n3\n5\n",
    'web/say "hé" now.js': "2\n",
    "web/crlf.js": "1\r\n2\r\n",
    "web/gone.js": null,
    "web/touched.js": "1\n",
    "web/[new].js": "1\n2",
    "web/.env.local": "A=1",
    "web/package.json": manifest({ pinia: "3", vue: "3.5", vuesonde: "1" }),
    "lib/b.js": "1\n2\n",
  });
  const root = `${repo.top}/web`;

  await t.step("are each file's lines, and leave git's files alone", async () => {
    const before = listing(repo.top);
    const changes = await changesSince(root);
    assert.equal(changes.commit, commit);
    assert.deepEqual(changes.files.map((it) => [it.path, it.status, it.lines, it.cuts]), [
      ["../lib/b.js", "modified", [2], []],
      ["a.js", "modified", [2, 3], [4]],
      ["gone.js", "deleted", [], [0]],
      ["package.json", "modified", [4, 5], []],
      ['say "hé" now.js', "modified", [1], []],
      ["[new].js", "added", [1, 2], []],
    ]);
    assert.match(changes.notes.join(), /^Dependencies changed: vue \(was 3\.4\)\. Both sides/);
    assert.deepEqual(listing(repo.top), before);
  });

  await t.step("take a base as text", async () => {
    for (const base of ["nope", "--all", `--output=${root}/x`, "HEAD~9", "HEAD:web", "^HEAD", ""]) {
      await assert.rejects(changesSince(root, base), /^Error: git knows no commit/, base);
    }
  });

  await t.step("leave out a file that a partial clone never had", async () => {
    const id = repo.commit({ "web/song.mp3": "la" }) && repo.git("rev-parse", "HEAD:web/song.mp3");
    const blob = `.git/objects/${id.slice(0, 2)}/${id.slice(2)}`;
    repo.write({ "web/song.mp3": null, [blob]: null, "web/a.js": null });
    assert.deepEqual((await changesSince(root)).files.map(({ path }) => path), ["a.js"]);
  });

  await t.step("need a repository", async () => {
    const folder = Deno.makeTempDirSync();
    await assert.rejects(changesSince(folder), /in no git repository/);
    Deno.removeSync(folder);
  });
});

Deno.test("a dev script is given our address", () => {
  const nuxt = "--host 127.0.0.1 --port 9";
  const vite = `--config ${VITE_CONFIG} ${nuxt} --strictPort`;
  const scripts = { "dev:api": "node api.js", "dev:web": "vite --mode web", "gen": "node gen.js" };
  for (
    const [dev, line] of [
      ["A=1 vite --open --port 3000 --host --mode test", `A=1 vite --mode test ${vite}`],
      [
        "cross-env A=1 nuxt dev -o -p 3000 --dotenv .e",
        `cross-env A=1 nuxt dev --dotenv .e ${nuxt}`,
      ],
      ["kill-port 5173 && vite build -c a.js && vite", `vite build -c a.js && vite ${vite}`],
      [
        "npm run gen && npm run dev:web -- --force",
        `npm run gen && vite --mode web --force ${vite}`,
      ],
      ["run-p dev:*", `vite --mode web ${vite}`],
      ['concurrently -n "api,web" "node api.js" "pnpm dev:web"', `vite --mode web ${vite}`],
      ["node api.js & vite", `vite ${vite}`],
      ["vue-cli-service serve --open", `vue-cli-service serve ${nuxt}`],
      ["node server.js", "node server.js"],
      ["npm run dev", "npm run dev"],
    ]
  ) {
    const all = { ...scripts, dev };
    assert.equal(devCommand(devScript(all), all, { port: 9, wrapsVite: true }).line, line);
  }
  const { vite: config } = devCommand("vite dev web -c a.ts", {}, { port: 9, wrapsVite: true });
  assert.deepEqual(config, { file: "a.ts", root: "web" });
});

Deno.test("the base", async (t) => {
  using repo = repository({
    ".gitignore": "node_modules\n.env\ngenerated\n",
    "package.json": '{ "workspaces": ["apps/*", "packages/*"] }',
    "packages/ui/package.json": '{ "name": "@shop/ui", "main": "index.js" }',
    "packages/ui/index.js": 'export const word = "old";',
    "apps/web/package.json": '{ "type": "module", "scripts": { "dev": "vite --open" } }',
    "apps/web/vite.config.js": `import { execSync } from "node:child_process";
      execSync("git describe --always");
      export default { server: { host: "0.0.0.0", port: 5173 } };`,
    "apps/web/index.html": '<script type="module" src="/main.js"></script>',
    "apps/web/main.js": 'import "@shop/ui"; console.log(import.meta.env);',
  });
  repo.write({
    "packages/ui/index.js": 'export const word = "new";',
    "apps/web/.env": "VITE_SHOP=corner",
    "apps/web/generated/api.js": "export const made = 1;",
    "node_modules/icons/font.woff2": "glyphs",
    "apps/web/node_modules/.vite/deps/_metadata.json": "{}",
  });
  mkdirSync(`${repo.top}/node_modules/@shop`);
  symlinkSync("../../packages/ui", `${repo.top}/node_modules/@shop/ui`);
  const options = { root: `${repo.top}/apps/web`, commit: repo.git("rev-parse", "HEAD") };
  const before = listing(repo.top);

  await t.step("serves the commit, with what git does not hold, and touches nothing", async () => {
    const base = await startBase(options);
    const main = await textOf(`${base.url}main.js`);
    assert.match(main, /"VITE_SHOP": "corner"/);
    assert.match(await textOf(new URL(/import "(.+?)"/.exec(main)[1], base.url)), /"old"/);
    assert.match(await textOf(`${base.url}generated/api.js`), /made = 1/);
    assert.equal(await textOf(`${base.url}@fs${repo.top}/node_modules/icons/font.woff2`), "glyphs");
    const [own] = /.*vuesonde-base-[^/]+/.exec(base.folder);
    assert.equal(statSync(own).mode & 0o777, 0o700);
    assert.equal(await startBase(options), base);
    await closeBase();
    assert(!existsSync(own));
    await assert.rejects(fetch(base.url));
    assert.deepEqual(listing(repo.top), before);
  });

  const server = `node -e "require('http').createServer(function (_, reply) {
    reply.end(this.address().address + ' ' + fs.readFileSync('.env'));
  }).listen(process.env.PORT)"`;

  await t.step(
    "keeps a server of the project's own on loopback, and follows env files",
    async () => {
      const ask = async () => await textOf((await startBase({ ...options, command: server })).url);
      assert.equal(await ask(), "127.0.0.1 VITE_SHOP=corner");
      repo.write({ "apps/web/.env": "VITE_SHOP=mall" });
      assert.equal(await ask(), "127.0.0.1 VITE_SHOP=mall");
      await closeBase();
    },
  );

  await t.step("takes in some edits, gives them back, and writes through no link", async () => {
    using repo = repository({ "a.txt": "1\r\n2\r\n3\r\n", "gone.txt": "old", ".env": "" });
    symlinkSync(repo.top, `${repo.top}/link`);
    const commit = repo.commit({});
    repo.write({ "a.txt": "é\r\n0\r\n2\r\nz\r\n", "gone.txt": null, "new/b.txt": "new" });
    const before = listing(repo.top);
    const base = await startBase({ root: repo.top, commit, command: server });
    const names = ["a.txt", "gone.txt", "new/b.txt"];
    const texts = () =>
      names.map((name) => `${base.folder}/${name}`)
        .map((path) => existsSync(path) && readFileSync(path, "utf8"));
    await base.mix([
      { path: "a.txt", upTo: [1, 2] },
      { path: "gone.txt" },
      { path: "new/b.txt" },
      { path: "link/a.txt", upTo: [0, 1] },
    ]);
    assert.deepEqual(texts(), ["é\r\n0\r\n2\r\n3\r\n", false, "new"]);
    await base.mix([]);
    assert.deepEqual(texts(), ["1\r\n2\r\n3\r\n", "old", false]);
    await closeBase();
    assert.deepEqual(listing(repo.top), before);
  });

  await t.step("starts under the permissions of init, and goes when we are killed", async () => {
    const flags = permissionFlags(readConfig(["--root", options.root, "--allow-browser"]));
    repo.write({
      "start.js": `import { startBase } from "${REPO}server/diff/base.ts";
        console.log(JSON.stringify(await startBase(${
        JSON.stringify({ ...options, command: server })
      })));`,
    });
    const args = ["run", `--config=${REPO}deno.json`, ...flags, `${repo.top}/start.js`];
    const child = new Deno.Command(Deno.execPath(), { args, stdout: "piped" }).spawn();
    const [line] = await child.stdout.pipeThrough(new TextDecoderStream()).values().next()
      .then(({ value }) => [value]);
    const { url, folder } = JSON.parse(line);
    assert.match(await textOf(url), /mall/);
    child.kill("SIGKILL");
    await child.status;
    await until(() => `${existsSync(/.*vuesonde-base-[^/]+/.exec(folder)[0])}`, /false/);
    await assert.rejects(fetch(url));
  });

  await t.step("that does not start gives its output, masked", async () => {
    const commit = repo.commit({
      "apps/web/vite.config.js": 'throw new Error("No answer from pg://shop:Xk29fjq0Lm@db/shop");',
    });
    await assert.rejects(startBase({ ...options, commit }), ({ message }) => {
      assert.match(message, /^The base \(\w{7}\) did not start: `vite .*` ended with code 1\./);
      assert.match(message, /\| .*No answer from pg:\/\/shop:<masked/);
      return !message.includes("Xk29fjq0Lm");
    });
  });
});
