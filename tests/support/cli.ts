import { MOD, serverEnv } from "./mcp.ts";

/** Runs a program to its end, with nothing but the tests' own environment. */
export async function execute([command, ...args], { cwd = "/", env = {} } = {}) {
  const options = { args, cwd, env: serverEnv(env), clearEnv: true, stdin: "null" };
  const { code, stdout, stderr } = await new Deno.Command(command, options).output();
  const decoder = new TextDecoder();
  return { code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}

/** Runs one of vuesonde's commands from the checkout. */
export function vuesonde(args, { permissions = ["-A"], ...options } = {}) {
  return execute([Deno.execPath(), "run", ...permissions, MOD, ...args], options);
}
