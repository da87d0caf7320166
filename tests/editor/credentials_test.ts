/** Files of credentials are protected by default, and the source around them is not. */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import { project, refusesEverywhere, serverOn } from "../support/editor.ts";

const list = (text) => text.trim().split(/\s+/);

const BY_NAME = [
  ...list(`
    .env .env.production.local .envrc .envrc.local .env-local .env_prod .env2 .envlocal prod.env
    .dev.vars .dev.vars.staging .flaskenv cypress.env.json env.local env.production.json
    docker/db.env .envs/.production/django http-client.private.env.json local.settings.json
    .env~ .env.bak .env.swp .env.~1~ #.env# .#.env prod.env.orig .prod.env.swp .dev.vars~
    .history/.env_20260101 .npmrc.old .netrc _netrc .git-credentials .npmrc .yarnrc.yml .pypirc
    pip.conf .pgpass .htpasswd .bash_history .docker/config.json .kube/config kubeconfig
    ops/staging.kubeconfig .aws/credentials .aws/config .azure/msal_token_cache.json
    .config/gcloud/credentials.db .config/gh/hosts.yml .gem/credentials credentials.json
    config/secrets.yml secrets.prod.yaml .streamlit/secrets.toml secrets/db_password .secrets
    client_secret_12.apps.json serviceAccountKey.json gcp-service-account.json
    shop-firebase-adminsdk-a1.json id_rsa id_ed25519_deploy id_rsa.bak tls.key tls.key.1 AuthKey.p8
    android/release.keystore upload.jks android/key.properties terraform.tfstate
    terraform.tfstate.backup prod.tfvars a.auto.tfvars.json .terraform/terraform.tfstate .terraformrc
    playwright/.auth/user.json storageState.json e2e/storage-state.admin.json cookies.txt login.har
    opencode.json opencode.jsonc .mcp.json .roo/mcp.json .kiro/settings/mcp.json
    cline_mcp_settings.json .claude/settings.json .claude/settings.local.json
    .claude/.credentials.json .codex/auth.json .codex/config.toml .cursor/hooks.json
    .gemini/settings.json .continue/config.yaml .aider.conf.yml .agents/mcp_config.json
    .vscode/sftp.json .direnv/dump mise.local.toml`),
  ".env copy",
  "credentials (1).json",
  "prod - Copy.env",
];

const PEM = `-----BEGIN PRIVATE KEY-----\n${"DUMMY".repeat(12)}\n-----END PRIVATE KEY-----\n`;
const json = (value) => JSON.stringify(value, null, 2);
const COOKIE = { name: "sid", value: "DUMMY", domain: "localhost", httpOnly: true };
const ACCOUNT = json({ type: "service_account", private_key: "DUMMY" });
const SERVERS = json({ mcp: { servers: { db: { command: "db", env: { KEY: "DUMMY" } } } } });

const BY_CONTENT = {
  "shop-4f3a2b1c9d8e.json": ACCOUNT,
  "saved/bom.json": `\ufeff${ACCOUNT.replaceAll("\n", "\r\n")}`,
  "saved/powershell.json": Buffer.from(`\ufeff${ACCOUNT}`, "utf16le"),
  "deploy": PEM,
  "copies/vars.txt": "# staging\r\nPORT=80\r\n\r\nexport STRIPE_SECRET_KEY=DUMMY\r\n",
  "copies/hosts": "machine a.test\n  login ada\n  password DUMMY\n",
  "copies/remotes": "https://ada:DUMMY@a.test\n",
  "copies/registry.ini": "//registry.test/:_authToken=DUMMY\n",
  "ops/tls.json": json({ key: PEM }),
  "ops/cluster.yaml": "clusters:\n- name: a\nusers:\n- user:\n    token: DUMMY\n",
  "ops/db.yaml": "apiVersion: v1\r\nkind: Secret\r\nstringData:\r\n  password: DUMMY\r\n",
  "ops/config.json": json({ auths: { "registry.test": { auth: "DUMMY" } } }),
  "e2e/admin.json": json({ cookies: [COOKIE], origins: [] }),
  "e2e/guest.json": json({ cookies: [], origins: [{ localStorage: [{ value: "DUMMY" }] }] }),
  "e2e/exported.json": json([COOKIE]),
  "e2e/traffic.json": json({ log: { creator: {}, entries: ["DUMMY"] } }),
  "app/.vscode/settings.json": SERVERS,
};

const OPEN = {
  ...Object.fromEntries(
    list(`
      src/env.ts env.d.ts src/vite-env.d.ts .env.d.ts .env.example .env.sample .env.local.template
      .envrc.example example.env config/prod.env.js src/environments/environment.prod.ts
      environment.yml src/env/index.ts src/auth/session.ts src/auth/config.json Credentials.vue
      src/credentials.ts src/views/credentials/List.vue src/secrets/index.ts src/cookies.ts
      src/locales/en/credentials.json src/locales/en/auth.json src/tokens.json src/keys.ts
      src/mcp.ts src/mcp/tools.json src/storageState.ts id_rsa.pub tls.crt main.tf
      terraform.tfvars.example secrets.example.json .docker/Dockerfile .claude/skills/a/SKILL.md
      .vscode/settings.json .github/workflows/ci.yml .nvmrc docs/env.md char.json`)
      .map((name) => [name, "DUMMY"]),
  ),
  "src/pem.ts": `export const fixture = \`${PEM}\`;`,
  "deploy.sh": "#!/bin/sh\nTOKEN=DUMMY\nnpm publish\n",
  "ports.conf": "PORT=DUMMY\nAPI_KEY=\n",
  "docs/mcp.md": SERVERS,
  "src/consent.json": json({ cookies: [{ name: "DUMMY", domain: "a.test", expires: "1 year" }] }),
  "src/form.json": json({ placeholder: "-----BEGIN PRIVATE KEY-----", label: "DUMMY" }),
};

Deno.test("files of credentials", async (t) => {
  const closed = { ...Object.fromEntries(BY_NAME.map((name) => [name, "DUMMY"])), ...BY_CONTENT };
  using files = project({ ...closed, ...OPEN });
  await using server = await serverOn(files);
  const isListed = async (path) => {
    const { text, isError } = await server.call("listdir", { dirpath: dirname(path) });
    return !isError && JSON.parse(text).filenames.includes(basename(path));
  };
  const found = async () =>
    (await server.ok("search_files", { text: "DUMMY" })).matches.map(({ filepath }) => filepath);

  await t.step("are neither read, listed nor searched", async () => {
    for (const filepath of Object.keys(closed)) {
      await server.refuses("skim", { filepath }, /denied by the built-in protection/);
      assert(!await isListed(filepath), filepath);
    }
    assert.deepEqual((await found()).sort(), Object.keys(OPEN).sort());
  });

  await t.step("source, templates and translations stay open", async () => {
    for (const filepath of Object.keys(OPEN)) {
      await server.ok("skim", { filepath });
      assert(await isListed(filepath), filepath);
    }
    assert(await isListed("src/views/credentials"));
  });

  await t.step("every tool refuses them, through a symbolic or a hard link too", async () => {
    for (const [i, target] of [".dev.vars", "e2e/admin.json"].entries()) {
      Deno.symlinkSync(files.path(target), files.path(`src/link${i}.ts`));
    }
    Deno.linkSync(files.path("prod.env"), files.path("src/twin.ts"));
    for (
      const path of [".envrc", "e2e/admin.json", "src/link0.ts", "src/link1.ts", "src/twin.ts"]
    ) {
      await refusesEverywhere(server, path, /built-in protection/);
      assert(!await isListed(path), path);
    }
    assert.equal((await found()).length, Object.keys(OPEN).length);
  });

  await t.step("a file that has become one is not shown by undo", async () => {
    const filepath = files.write("late.json", "{}");
    await server.ok("replace_text", { filepath, old_text: "{}", new_text: "[]", apply: true });
    files.write(filepath, ACCOUNT);
    await server.refuses("undo", {}, /built-in protection/);
  });

  await t.step("none is made, since it could not be read again", async () => {
    await server.refuses("new_file", { filepath: "new.json", content: SERVERS }, /that content/);
    assert(!existsSync(files.path("new.json")));
    const filepath = files.write("settings.json", "{}");
    const edit = { filepath, old_text: "{}", new_text: SERVERS, apply: true };
    await server.refuses("replace_text", edit, /that content/);
    assert.equal(files.text(filepath), "{}");
  });

  await t.step("--no-default-protection opens them", async () => {
    await using open = await serverOn(files, { args: ["--no-default-protection"] });
    for (const filepath of [".envrc", "deploy", "src/twin.ts"]) await open.ok("skim", { filepath });
  });
});

Deno.test("the names of the folders above a project protect nothing in it", async () => {
  for (const root of ["secrets", ".claude/worktrees/a", ".env-tools/app", "prod.env"]) {
    using files = project({ [`${root}/tsconfig.json`]: "{}" });
    await using server = await serverOn({ root: files.path(root) });
    await server.ok("skim", { filepath: "tsconfig.json" });
  }
});
