/** Runs a program with our own stderr, and fails when it does. */
export async function run(command: string, args: string[], cwd?: string): Promise<void> {
  const windows = Deno.build.os === "windows";
  const { success } = await new Deno.Command(windows && command === "npm" ? "npm.cmd" : command, {
    args,
    cwd,
    env: { DEBIAN_FRONTEND: "noninteractive" },
    stdin: "null",
    stdout: "null",
    stderr: "inherit",
  }).output();
  if (!success) {
    throw new Error(`\`${command} ${args.join(" ")}\` failed${cwd ? ` in ${cwd}` : ""}.`);
  }
}
