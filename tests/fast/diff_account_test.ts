import assert from "node:assert/strict";
import { Account } from "../../server/diff/account.ts";
import { Causes } from "../../server/diff/causes.ts";
import { differenceText, headLines } from "../../server/diff/words.ts";

/** A changed file with a hunk at each of some lines. */
function file(path, ...lines) {
  const hunks = lines.map((line) => ({ before: [line - 1, line], after: [line - 1, line] }));
  return { path, status: lines.length ? "modified" : "added", hunks };
}

/**
 * The cause of each difference, in words. A difference is a function that says whether it shows,
 * given which edits are in, or gives nothing if those break its page.
 */
async function causesOf(files, differences) {
  const causes = new Causes(files, ({ path }) => path.startsWith("src/"), (path) => path);
  const mixes = [];
  const has = (edit) => {
    const [path, line = 0] = edit.split(":");
    return mixes.at(-1).some((it) => it.path === path && (it.upTo?.[1] ?? Infinity) >= line);
  };
  const items = differences.map((shows) => ({ shows }));
  await causes.seek(items, { mix: (files) => mixes.push(files) }, function* (sought) {
    for (const item of sought) if (item.shows(has) !== undefined) yield [item, item.shows(has)];
  }, new AbortController().signal);
  assert.deepEqual(mixes.at(-1), []);
  const blank = {
    subject: "",
    changes: [],
    at: [],
    usedAt: [],
    pages: new Map([["/", new Map()]]),
  };
  const words = items.map((item) =>
    /\n {2}(.*); on/.exec(differenceText({ ...blank, cause: causes.of(item) }))[1]
  );
  return { words, trials: mixes.length - 1 };
}

Deno.test("the cause of a difference", async (t) => {
  const [a, b, c] = [file("src/a.js", 1, 5), file("src/b.js", 2), file("src/c.js", 3)];
  for (
    const [name, files, shows, expected, trials] of [
      ["is the only edit", [b, file("README.md", 1)], null, "caused by src/b.js:2", 0],
      ["is the only file", [file("uno.config.ts", 4)], null, "caused by uno.config.ts:4", 0],
      ["is one hunk", [a, b, c], (has) => has("src/a.js:5"), "caused by src/a.js:5"],
      [
        "is a new file",
        [b, file("src/new.js")],
        (has) => has("src/new.js"),
        "caused by src/new.js",
      ],
      [
        "is among edits that only work together",
        [a, b, c],
        (has) => has("src/b.js") === has("src/c.js") ? has("src/c.js") : undefined,
        "caused by an edit among src/b.js:2, src/c.js:3",
      ],
      ["is unknown if it never shows", [a, b], () => false, "cannot tell which edit caused it"],
      ["is unknown if it always shows", [a, b], () => true, "cannot tell which edit caused it"],
      [
        "may be a config, which is never tried",
        [b, file("uno.config.ts", 4)],
        (has) => has("uno.config.ts"),
        "not caused by the edits that could be tried, which leaves uno.config.ts",
      ],
    ]
  ) {
    await t.step(name, async () => {
      const found = await causesOf(files, [shows]);
      assert.deepEqual(found.words, [expected]);
      if (trials !== undefined) assert.equal(found.trials, trials);
    });
  }

  await t.step("takes a few trials among many files, and they serve all differences", async () => {
    const files = Array.from({ length: 100 }, (_, n) => file(`src/${n}.js`, 1));
    for (const n of files.keys()) {
      const culprits = [n, n * 37 % 100].map((each) => `src/${each}.js:1`);
      const { words, trials } = await causesOf(files, culprits.map((edit) => (has) => has(edit)));
      assert.deepEqual(words, culprits.map((edit) => `caused by ${edit}`));
      assert(trials <= 14, `${trials}`);
    }
  });
});

Deno.test("the entries of a comparison", async (t) => {
  /** Each item is its page, and what it has other than a difference of content. */
  const entries = (...items) => {
    const account = new Account();
    for (const [index, [path, entry]] of items.entries()) {
      account.add(`${index}`, { kind: "content", ...entry }, { path });
    }
    return account.differences(({ cause }) => cause).map(differenceText).join("\n");
  };
  const cause = [file("icons.js", 2)];

  await t.step("tell one change in several places once, unless it has several causes", () => {
    const icon = (at, cause) => ["/", { subject: "svg is drawn otherwise", at: [at], cause }];
    assert.equal(
      entries(icon("A.vue:1", cause), icon("B.vue:2", cause), icon("C.vue:3", [file("new.js")])),
      "- svg is drawn otherwise\n  A.vue:1, B.vue:2; caused by icons.js:2; on /\n" +
        "- svg is drawn otherwise\n  C.vue:3; caused by new.js; on /",
    );
  });

  await t.step("do not give one page's values for another's", () => {
    const price = (subject) => ({ subject, group: "price", cause });
    assert.match(
      entries(["/a", price("1 → 10")], ["/b", price("2 → 20")]),
      /^- 1 → 10\n.*; on \/a, and its like on \/b$/,
    );
  });

  await t.step("do not give two properties one rule", () => {
    const style = (change, rule) => ["/", { subject: "h1", group: "h1", changes: [change], rule }];
    assert.match(
      entries(style("color a → b", "h1"), style("gap 1 → 2", ".row")),
      /^- h1 color a → b\n {2}rule h1; on \/\n- h1 gap 1 → 2\n {2}rule .row; on \/$/,
    );
  });

  await t.step("are not cut within a path", () => {
    const subject = `${"word ".repeat(78)}src/styles/table.scss:26`;
    assert.match(entries(["/", { subject }]), /word …\n/);
  });

  await t.step("count no page that was not reached", () => {
    const pages = [{ path: "/" }, { path: "/admin", landed: "/login" }];
    const changes = { commit: "abc", files: cause };
    const [, line] = headLines({ changes, pages, planned: 2, differences: [], stale: [] });
    assert.equal(line, "No difference on 1 of 2 pages: /.");
  });
});
