import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { project, python, serverOn } from "../support/editor.ts";
import { REPO } from "../support/mcp.ts";

/**
 * Starts a child in a session of its own, which holds a socket of ours until it dies. Left alive, it
 * says so on the socket before it ends by itself.
 */
const hanging = (port) => `
import subprocess, sys, time
def test_hang():
    code = "import socket, time; s = socket.create_connection(('127.0.0.1', ${port})); time.sleep(40); s.send(b'alive')"
    subprocess.Popen([sys.executable, "-c", code], start_new_session=True)
    time.sleep(45)
`;

/** Waits for the end of the connection, which its peer's death is. */
const killed = async (connection) =>
  assert.equal(await new Response(connection.readable).text(), "");

Deno.test("pytest", async (t) => {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  using files = project({
    "test_a.py": "def test_good(): pass\ndef test_bad(): assert 1 + 1 == 3\n",
    "-p.py": "def test_dash(): pass\n",
    "test_lib.py": "import helper\ndef test_it(): pass\n",
    "lib/helper.py": "",
    "test_hang.py": hanging(listener.addr.port),
    "test_loud.py": [1, 2, 3].map((n) =>
      `def test_${n}():\n    for i in range(20000): print('noise', i)\n    assert 'clue ${n}' == ''\n`
    ).join(""),
    "test_skip.py": "import pytest\n@pytest.mark.skip\ndef test_it(): pass\n",
    ".env": "",
  });
  Deno.mkdirSync(files.path("venv/bin"), { recursive: true });
  Deno.symlinkSync(python(), files.path("venv/bin/python"));
  const env = { PYTHON_VENV: files.path("venv"), PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1" };
  await using server = await serverOn(files, { env });
  const run = (args) => server.ok("run_tests", args);

  await t.step("reports failure and success as editor-mcp does", async () => {
    const failed = await run({ test_path: "test_a.py" });
    assert.deepEqual(Object.keys(failed), [
      "status",
      "returncode",
      "stdout",
      "stderr",
      "duration",
      "command",
    ]);
    assert.deepEqual([failed.status, failed.returncode], ["failure", 1]);
    assert.match(failed.stdout, /1 failed, 1 passed/);
    const passed = await run({ test_path: "test_a.py", test_name: "not bad", verbose: true });
    assert.equal(passed.status, "success");
    assert.equal(
      passed.command,
      `${files.path("venv/bin/python")} -m pytest ${files.path("test_a.py")} -k not bad -v`,
    );
    const listed = await run({ test_path: "test_a.py::test_bad", collect_only: true });
    assert.match(listed.stdout, /1 test collected/);
  });

  await t.step("a run that skips every test is no success", async () => {
    const { status, message } = await run({ test_path: "test_skip.py" });
    assert.deepEqual([status, message.split(":")[0]], ["failure", "No test ran"]);
  });

  await t.step("an exit code of 0 is not enough", async () => {
    const passes = "def test_a(): pass\n";
    const cases = [
      ["import os\ndef test_a(): os._exit(0)\n", "", /without its summary/],
      [`import pytest\n${passes}def test_b(): pytest.exit("no", 0)\n`, "", /stopped before/],
      [passes, "--collect-only", /./],
      ["import pytest\ndef test_a(): pytest.skip()\n", "-qq", /No test ran/],
      [passes, "-qq", undefined],
    ];
    for (const [index, [source, options, fault]] of cases.entries()) {
      files.write(`odd${index}/pytest.ini`, `[pytest]\naddopts = ${options}\n`);
      files.write(`odd${index}/test_odd.py`, source);
      const { status, returncode, message } = await run({ test_path: `odd${index}` });
      assert.deepEqual([status, returncode], [fault ? "failure" : "success", 0], source);
      if (fault) assert.match(message, fault);
    }
    files.write(
      "hidden/conftest.py",
      "def pytest_sessionfinish(session): session.exitstatus = 0\n",
    );
    files.write("hidden/test_broken.py", "import nothing_of_the_kind\n");
    assert.match((await run({ test_path: "hidden" })).message, /reported failures or errors/);
  });

  await t.step("a path is never an option, and passes the gate", async () => {
    assert.match((await run({ test_path: "-p.py" })).stdout, /1 passed/);
    await server.refuses("run_tests", { test_path: "../other" }, /outside/);
    await server.refuses("run_tests", { test_path: ".env" }, /denied/);
    await server.refuses("run_tests", { test_name: "@.env" }, /option/);
    await server.refuses("run_tests", { test_path: "a.spec.ts" }, /on: start .*--allow-tests/);
  });

  await t.step("set_python_path applies to later runs", async () => {
    assert.match((await run({ test_path: "test_lib.py" })).stdout, /No module named 'helper'/);
    assert.equal((await server.ok("set_python_path", { path: "lib" })).status, "success");
    assert.equal((await run({ test_path: "test_lib.py" })).status, "success");
  });

  await t.step("the failures and the summary survive a flood of output", async () => {
    const { stdout, hint } = await run({ test_path: "test_loud.py" });
    for (const n of [1, 2, 3]) assert.match(stdout, new RegExp(`^E .*clue ${n}`, "m"));
    assert.match(stdout, /test session starts[^]*\[\d+ lines cut\][^]*3 failed/);
    assert.match(hint, /^\d{5} lines/);
  });

  await t.step("reports progress, blocks nothing, and cancelling ends the tree", async () => {
    const cancel = new AbortController();
    const progress = Promise.withResolvers();
    const options = { signal: cancel.signal, onprogress: progress.resolve };
    const call = server.call("run_tests", { test_path: "test_hang.py" }, options);
    const grandchild = await listener.accept();
    assert((await progress.promise).progress >= 1);
    await server.ok("listdir", { dirpath: "." });
    cancel.abort();
    await assert.rejects(call);
    await killed(grandchild);
  });

  await t.step("a timeout says so", async () => {
    files.write("test_slow.py", "import time\ntime.sleep(60)\n");
    const args = { test_path: "test_slow.py", timeout: 0.3 };
    assert.equal((await server.refuses("run_tests", args, /timed out/)).status, "error");
  });

  await t.step("the tree ends with the server", async () => {
    const call = server.call("run_tests", { test_path: "test_hang.py" }).catch(() => {});
    const grandchild = await listener.accept();
    await Promise.all([server.close(), call, killed(grandchild)]);
  });
});

Deno.test("Vitest", async () => {
  const root = `${REPO}tests/fixtures/vitest`;
  assert(existsSync(`${root}/node_modules`), `Run npm ci in ${root}, or deno task test.`);
  await using server = await serverOn({ root }, { env: {}, args: ["--allow-tests"] });
  const failed = await server.ok("run_tests");
  assert.deepEqual([failed.status, failed.returncode], ["failure", 1]);
  assert.match(failed.stdout, /1 failed \| 1 passed/);
  assert.match(failed.stderr, /0\.30000000000000004/);
  const args = { test_path: "price.spec.js", test_name: "adds" };
  assert.equal((await server.ok("run_tests", args)).status, "success");
  const listed = await server.ok("run_tests", { ...args, collect_only: true });
  assert.equal(listed.stdout, "price.spec.js > adds\n");
});

Deno.test("Vitest runs just what is asked, in a package of a monorepo", async () => {
  const test = (name, passes) =>
    `test(${JSON.stringify(name)}, () => expect(${passes}).toBe(true));`;
  using files = project({
    "vitest.config.mjs":
      'export default { test: { globals: true, include: ["app/**/*.spec.js"] } };',
    "app/package.json": "{}",
    "app/cart/a.spec.js": test("counts", true),
    "app/cart-old/a.spec.js": test("adds 1 + 1 (rounded)", false) + test("waits", true),
    "app/old-app/cart/a.spec.js": test("is stale", false),
  });
  Deno.symlinkSync(`${REPO}tests/fixtures/vitest/node_modules`, files.path("node_modules"));
  const root = files.path("app");
  await using server = await serverOn({ root }, { env: {}, args: ["--allow-tests"] });
  const cases = [
    [{ test_path: "cart" }, "success", /Tests {2}1 passed \(1\)/],
    [{ test_name: "adds 1 + 1 (rounded)" }, "failure", /Tests {2}1 failed \| 3 skipped/],
    [{ test_name: "^(counts|waits)$" }, "success", /Tests {2}2 passed \| 2 skipped/],
    [{ test_path: "cart", test_name: "none (" }, "failure", /^No test ran/],
  ];
  for (const [args, expected, summary] of cases) {
    const { status, stdout, stderr, message } = await server.ok("run_tests", args);
    assert.equal(status, expected, stdout + stderr);
    assert.match(message ?? stdout, summary);
  }

  files.write("app/node_modules/vitest/vitest.mjs", "");
  files.write("app/node_modules/vitest/package.json", '{ "version": "1.6.1" }');
  await server.refuses("run_tests", { collect_only: true }, /needs Vitest 2 or later/);
});

Deno.test("Vitest 5", async () => {
  using files = project({
    "vitest.config.mjs": `console.log("Loaded.");
      export default { test: { globals: true, passWithNoTests: true,
        dangerouslyIgnoreUnhandledErrors: true } };`,
    "cart.spec.js": `describe("cart", () => {
      test("adds", () => {});
      test.each([1, 2])("n %i", () => {});
    });`,
    "broken.spec.js": 'import "./none.js";\ntest("loads", () => {});',
    "stray.spec.js": `test("throws later", () => new Promise((done) => {
      setTimeout(() => { setTimeout(done); throw new Error("late"); });
    }));`,
  });
  Deno.symlinkSync(`${REPO}tests/fixtures/newest/node_modules`, files.path("node_modules"));
  await using server = await serverOn(files, { env: {}, args: ["--allow-tests"] });
  const cart = { test_path: "cart.spec.js" };
  const cases = [
    [{ ...cart, collect_only: true }, "success", /cart > n 1\n.*cart > n 2\n/],
    [{ ...cart, test_name: "cart adds" }, "success", /Tests {2}1 passed \| 2 skipped/],
    [{ ...cart, test_name: "^cart (adds|n [ 2])$" }, "success", /Tests {2}2 passed \| 1 skipped/],
    [{ ...cart, test_name: "cart > n 1" }, "success", /Tests {2}1 passed \| 2 skipped/],
    [{ ...cart, test_name: "none", collect_only: true }, "failure", /^No test ran/],
    [{ test_path: "none.spec.js" }, "failure", /^No test ran/],
    [{ test_path: "broken.spec.js", collect_only: true }, "failure", /none\.js/],
    [{ test_path: "stray.spec.js" }, "failure", /reported failures or errors/],
  ];
  for (const [args, expected, text] of cases) {
    const { status, stdout, stderr, message } = await server.ok("run_tests", args);
    assert.equal(status, expected, stdout + stderr);
    assert.match(message ?? stdout + stderr, text);
  }
});

Deno.test("when it cannot run, it says what is missing", async () => {
  using files = project();
  await using off = await serverOn(files);
  await off.refuses("run_tests", {}, /arbitrary code.*PYTHON_VENV.*--allow-tests/);

  const env = { PYTHON_VENV: files.path("none/python") };
  await using broken = await serverOn(files, { env, args: ["--allow-tests"] });
  const reply = await broken.refuses("run_tests", {}, /Cannot start/);
  assert.deepEqual([reply.status, reply.command], ["error", `${env.PYTHON_VENV} -m pytest`]);
  await broken.refuses("run_tests", { runner: "vitest" }, /Vitest is not installed/);

  await using denied = await serverOn(files, { env, permissions: ["-R", "-W", "-E"] });
  await denied.refuses("run_tests", {}, /--allow-run/);
});
