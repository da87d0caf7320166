import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { mergeInto } from "../../server/setup/config_file.ts";
import { project } from "../support/editor.ts";

const SETTINGS = [
  [["servers", "vuesonde", "command"], "C:\\한 글\\deno.exe"],
  [["servers", "vuesonde", "env", "A"], "1"],
];
const COMMAND = String.raw`"C:\\한 글\\deno.exe"`;
const JSON_ENTRY = `"vuesonde": {
      "command": ${COMMAND},
      "env": {
        "A": "1"
      }
    }`;
const TOML_ENTRY = `[servers.vuesonde]\ncommand = ${COMMAND}\nenv.A = "1"\n`;

const COMMENTED = `// mine
{
  "theme": "dark", /* why */
  "servers": {
    "other": { "command": "x" } // keep with other
  },
}
`;
const COMMENTED_AFTER = COMMENTED.replace('"other"', () => `${JSON_ENTRY},\n    "other"`);
const windows = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
const tabbed = (text) => text.replace(/^ +/gm, (spaces) => "\t".repeat(spaces.length / 2));
const FRESH = `{\n  "servers": {\n    ${JSON_ENTRY}\n  }\n}\n`;

const MERGES = {
  "comments, a trailing comma and another server": ["a.json", COMMENTED, COMMENTED_AFTER],
  "a byte order mark and CRLF": ["a.json", windows(COMMENTED), windows(COMMENTED_AFTER)],
  "tabs": ["a.json", tabbed(COMMENTED), tabbed(COMMENTED_AFTER)],
  "an empty file": ["a.json", "", FRESH],
  "nothing but a comment": ["a.json", "// soon", `// soon\n${FRESH}`],
  "TOML with another server": [
    "a.toml",
    '# mine\n[servers.other]\ncommand = "x" # why',
    `# mine\n[servers.other]\ncommand = "x" # why\n\n${TOML_ENTRY}`,
  ],
  "TOML from Windows": ["a.toml", windows("a = 1\n"), windows(`a = 1\n\n${TOML_ENTRY}`)],
  "a TOML entry with its own env table": [
    "a.toml",
    `[servers."vuesonde"]\ncommand = 'old' # why\n[servers.vuesonde.env]\nB = "2" # b\n[z]\n`,
    `[servers."vuesonde"]\ncommand = ${COMMAND} # why\n[servers.vuesonde.env]\nB = "2" # b\nA = "1"\n[z]\n`,
  ],
  "inline TOML tables": [
    "a.toml",
    'servers = { vuesonde = { env = { B = "2" } } }\n',
    `servers = { vuesonde = { command = ${COMMAND}, env = { A = "1", B = "2" } } }\n`,
  ],
  "a TOML string that looks like the entry": [
    "a.toml",
    'note = """\n[servers.vuesonde]\n"""\n',
    `note = """\n[servers.vuesonde]\n"""\n\n${TOML_ENTRY}`,
  ],
};

Deno.test("a merge changes nothing but its own entry", async (t) => {
  for (const [title, [name, before, after]] of Object.entries(MERGES)) {
    await t.step(title, async () => {
      using files = project({ [name]: before });
      await mergeInto(files.path(name), SETTINGS);
      assert.equal(files.text(name), after);
      assert.equal((await mergeInto(files.path(name), SETTINGS)).outcome, "unchanged");
    });
  }
});

Deno.test("a list keeps its comments, and a removed value takes only itself along", async () => {
  const settings = [[["s", "args"], ["new", "--read-only", "-x"]], [["s", "url"], undefined]];
  const json = (body) => `{\n  "s": {\n${body}\n  }\n}\n`;
  for (
    const [name, before, after] of [
      [
        "a.json",
        json(
          `    "args": [\n      "old", // gone\n      // careful\n      "--read-only",\n      "-x" /* x */\n    ], // list\n    "url": "u"`,
        ),
        json(
          `    "args": [\n      // gone\n      "new",\n      // careful\n      "--read-only",\n      "-x" /* x */\n    ] // list`,
        ),
      ],
      [
        "a.toml",
        '[s]\r\nurl = "u"\r\nargs = [\r\n  "--read-only", # careful\r\n]\r\n',
        '[s]\r\nargs = [\r\n  "new",\r\n  "--read-only", # careful\r\n  "-x"\r\n]\r\n',
      ],
      [
        "a.toml",
        's = { args = ["new", "--read-only", "-x"], url = "u" }\n',
        's = { args = ["new", "--read-only", "-x"]  }\n',
      ],
    ]
  ) {
    using files = project({ [name]: before });
    await mergeInto(files.path(name), settings);
    assert.equal(files.text(name), after);
  }
});

Deno.test("a file that is in doubt is left alone", async () => {
  for (
    const [name, content, reason] of [
      ["a.json", '{\r\n  "a": tru\r\n}', /a\.json:2: invalid symbol\n {2}2 \| {3}"a": tru\n/],
      ["a.json", "[]", /its content is not an object/],
      ["a.json", '{ "servers": null }', /servers is not an object/],
      ["a.json", '{ "servers": {}, "servers": {} }', /written twice/],
      ["a.json", Buffer.from("\ufeff{}", "utf16le"), /not UTF-8/],
      ["a.json", Buffer.from('{ "a": "é" }', "latin1"), /not UTF-8/],
      ["a.toml", "a = 1\nb = \nc = 2\n", /a\.toml:2: /],
      ["a.toml", "[[servers]]\n", /servers is not an object/],
    ]
  ) {
    using files = project({ [name]: content });
    await assert.rejects(mergeInto(files.path(name), SETTINGS), reason);
    assert.deepEqual(files.bytes(name), Buffer.from(content));
  }
});
