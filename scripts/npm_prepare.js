/** npm's `prepare`, which builds the package from a git URL on a machine that has only Node. */
import { execFileSync } from "node:child_process";
import { denoPath } from "../runtime.js";

execFileSync(denoPath(), ["run", "-A", "--quiet", "scripts/npm_package.ts"], { stdio: "inherit" });
