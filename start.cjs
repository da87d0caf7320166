/**
 * `node -e "require('vuesonde/start')" CONFIG [ARGS]` is bin.js for an MCP config whose agent may be
 * started in any folder of the project. Node looks for the package in the folders above. This looks
 * there for the config, and goes to the folder that its relative paths start from.
 */
const { readFileSync } = require("node:fs");
const { homedir } = require("node:os");
const { dirname, resolve } = require("node:path");
const process = require("node:process");

// A config in the home folder is for every project, so it leaves the agent's folder as it is.
for (let folder = process.cwd(); ![homedir(), dirname(folder)].includes(folder);) {
  if (startsUs(resolve(folder, process.argv[1]))) {
    process.chdir(folder);
    break;
  }
  folder = dirname(folder);
}
import("./bin.js");

function startsUs(config) {
  try {
    return readFileSync(config, "utf8").includes("vuesonde/start");
  } catch {
    return false;
  }
}
