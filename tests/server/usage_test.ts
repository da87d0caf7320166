import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { DUCKDB_VERSION } from "../../server/usage.ts";
import { project } from "../support/editor.ts";
import { MOD, serverEnv, startServer } from "../support/mcp.ts";

/** editor-mcp's own statement. */
const THEIR_TABLE = `
  CREATE TABLE IF NOT EXISTS tool_usage (
      tool_name VARCHAR,
      args JSON,
      response JSON,
      timestamp TIMESTAMP,
      current_file VARCHAR,
      request_id VARCHAR,
      client_id VARCHAR
  )`;

/** Runs statements in another process, which keeps the file locked until `finish` is called. */
async function open(path, ...statements) {
  const script = `
    const { DuckDBInstance } = await import("npm:@duckdb/node-api@${DUCKDB_VERSION}");
    const connection = await (await DuckDBInstance.create(Deno.args[0])).connect();
    let result;
    for (const sql of Deno.args.slice(1)) result = await connection.runAndReadAll(sql);
    console.error("open");
    await new Response(Deno.stdin.readable).text();
    console.log(JSON.stringify(result.getRowObjectsJson()));`;
  const child = new Deno.Command(Deno.execPath(), {
    args: ["eval", "--quiet", "--no-config", script, path, ...statements],
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  const { value } = await child.stderr.getReader().read();
  assert.equal(new TextDecoder().decode(value).trim(), "open");
  return {
    async finish() {
      await child.stdin.close();
      const rows = await new Response(child.stdout).json();
      await child.status;
      return rows;
    },
  };
}

const query = async (path, ...statements) => (await open(path, ...statements)).finish();

/** Otherwise Deno would add DuckDB to this repository's lock file, and log its downloads. */
function serve(files, env = {}, permissions = ["-A"]) {
  return startServer({
    root: files.root,
    cwd: files.root,
    permissions: [...permissions, "--no-lock", "--quiet"],
    env: { DUCKDB_USAGE_STATS: "yes", ...env },
  });
}

Deno.test("appends every tool's calls to editor-mcp's database, and flushes at exit", async () => {
  using files = project({ "a.txt": "one\n" });
  const database = files.path("text_editor_stats.duckdb");
  await query(
    database,
    THEIR_TABLE,
    `INSERT INTO tool_usage VALUES ('skim', '{}', '{}', '2025-08-21 10:00:00', NULL, '1', NULL)`,
  );
  const server = await serve(files, { TZ: "Asia/Seoul" });
  const started = Date.now();
  await server.client.callTool({
    name: "set_file",
    arguments: { filepath: "a.txt" },
    _meta: { client_id: "me" },
  });
  await server.ok("read", { start: "1", end: 1 });
  await server.fails("replace_text", { old_text: "one", new_text: "\ud800 \\ud800" });
  await server.fails("vue_status", { tabs: 1 });
  await server.close();

  const [old, ...rows] = await query(database, "SELECT * FROM tool_usage ORDER BY rowid");
  assert.equal(old.timestamp, "2025-08-21 10:00:00");
  assert.deepEqual(rows.map((row) => [row.tool_name, JSON.parse(row.args), row.client_id]), [
    ["set_file", { filepath: "a.txt" }, "me"],
    ["read", { start: 1, end: 1 }, null],
    [
      "replace_text",
      { old_text: "one", new_text: "\ufffd \\ud800", all: false, apply: false },
      null,
    ],
    ["vue_status", { tabs: 1 }, null],
  ]);
  assert.equal(JSON.parse(rows[0].response), "File set to: 'a.txt'");
  assert.deepEqual(JSON.parse(rows[1].response).lines, [[1, "one"]]);
  assert.match(JSON.parse(rows[2].response).error, /lone surrogate/);
  assert.deepEqual(rows.map((row) => row.request_id), ["1", "2", "3", "4"]);
  assert(rows.every((row) => row.current_file === "a.txt"));
  const taken = Date.parse(`${rows[0].timestamp.replace(" ", "T")}+09:00`);
  assert(taken >= started && taken <= Date.now(), `${rows[0].timestamp} is not local time`);
  assert.equal(server.stderr(), "");
});

Deno.test("stores no secret of a file or an argument, in a file of the user's alone", async () => {
  const [key, password] = ["sk_live_4eC39HqLyjWDarjtT1zdp7dc", "correct horse"];
  using files = project({ "a.js": `const key = "${key}";\n` });
  const server = await serve(files);
  await server.ok("skim", { filepath: "a.js" });
  await server.ok("new_file", { filepath: "b.js", content: `use("${key}");` });
  const fill = { action: "fill", selector: "#pw", value: password };
  // Refused, so that no call waits for a tab.
  await server.fails("vue_interact", { ...fill, wrong: 1 });
  await server.fails("vue_run", { steps: [fill], wrong: 1 });
  await server.fails("vue_run", { steps: JSON.stringify([fill]), wrong: 1 });
  await server.close();

  const database = files.path("text_editor_stats.duckdb");
  assert.equal(Deno.statSync(database).mode & 0o077, 0);
  const rows = await query(database, "SELECT args, response FROM tool_usage ORDER BY rowid");
  assert.doesNotMatch(JSON.stringify(rows), RegExp(`${key}|${password}`));
  assert.match(JSON.parse(rows[1].args).content, /^use\("<masked.*>"\);$/);
  assert.deepEqual(JSON.parse(rows[3].args).steps, [{ ...fill, value: "<masked>" }]);
});

Deno.test("two servers and a reader that holds the file lose no row", async () => {
  using files = project({ "a.txt": "one\n" });
  const database = files.path("shared.duckdb");
  const reader = await open(database, "SELECT 1");
  const servers = await Promise.all([0, 1].map(() => serve(files, { STATS_DB_PATH: database })));
  await Promise.all(servers.map(async (server) => {
    for (let i = 0; i < 40; i++) await server.ok("skim", { filepath: "a.txt" });
  }));
  // One is told to stop by a signal and one by the end of its input, both while locked out.
  const ended = new Promise((resolve) => servers[0].client.onclose = resolve);
  Deno.kill(servers[0].pid, "SIGTERM");
  await Promise.all([ended, servers[1].close(), reader.finish()]);
  assert.deepEqual(await query(database, "SELECT count(*)::INT AS n FROM tool_usage"), [{ n: 80 }]);
});

Deno.test("a failure is told once, fails no call and harms no file", async (t) => {
  using files = project({ "a.txt": "one\n" });
  const cases = [
    ["not a database", { STATS_DB_PATH: "a.txt" }, ["-A"], /not a valid DuckDB/],
    ["no permission", {}, ["-A", "--deny-ffi"], /needs --allow-ffi/],
  ];
  for (const [name, env, permissions, reason] of cases) {
    await t.step(name, async () => {
      const server = await serve(files, env, permissions);
      for (let i = 0; i < 3; i++) await server.ok("skim", { filepath: "a.txt" });
      await server.close();
      assert.match(server.stderr(), /^vuesonde: cannot record usage statistics in .*\n$/);
      assert.match(server.stderr(), reason);
      assert.equal(files.text("a.txt"), "one\n");
    });
  }
});

Deno.test("an empty file is taken as a new database", async () => {
  using files = project({ "a.txt": "one\n", "empty.duckdb": "" });
  const server = await serve(files, { STATS_DB_PATH: "empty.duckdb" });
  await server.ok("skim", { filepath: "a.txt" });
  await server.close();
  const rows = await query(files.path("empty.duckdb"), "SELECT tool_name FROM tool_usage");
  assert.deepEqual([rows, server.stderr()], [[{ tool_name: "skim" }], ""]);
});

Deno.test("a newer DuckDB's file is left alone, and vue_status and doctor say so", async () => {
  using files = project();
  const database = files.path("newer.duckdb");
  await query(database, THEIR_TABLE);
  // The header starts with its checksum, then "DUCK" and the storage version, which is 69 in 2.0.
  const bytes = files.bytes("newer.duckdb");
  const share = () => BigInt.asUintN(64, bytes.readBigUInt64LE(8) * 0xbf58476d1ce4e5b9n);
  const rest = bytes.readBigUInt64LE(0) ^ share();
  bytes[12] = 69;
  bytes.writeBigUInt64LE(rest ^ share(), 0);
  files.write("newer.duckdb", bytes);
  const env = { DUCKDB_USAGE_STATS: "yes", STATS_DB_PATH: database };
  const server = await serve(files, env);
  assert.match(await server.ok("vue_status"), /not recorded.*newer DuckDB.*STATS_DB_PATH/);
  await server.close();
  const doctor = await new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", "--no-lock", MOD, "doctor", "--tools=editor", "--root", files.root],
    env: serverEnv(env),
    clearEnv: true,
  }).output();
  assert.match(new TextDecoder().decode(doctor.stdout), /^FAIL statistics .*newer DuckDB/m);
  assert(files.bytes("newer.duckdb").equals(bytes));
});

Deno.test("nothing is recorded unless the variable is on", async () => {
  using files = project({ "a.txt": "one\n" });
  const server = await serve(files, { DUCKDB_USAGE_STATS: "on" });
  await server.ok("skim", { filepath: "a.txt" });
  await server.close();
  assert(!existsSync(files.path("text_editor_stats.duckdb")));
  assert.match(server.stderr(), /DUCKDB_USAGE_STATS="on" counts as off/);
});
