/** Which of a project's MCP configs start the server, and on which port. */
import { relative } from "node:path";
import { CLIENTS, placesOf } from "./clients.ts";
import { readConfigFile } from "./config_file.ts";
import { readEntry } from "./entry.ts";
import { upwards } from "./own_package.ts";

/** A file, and the port that it sets or leaves at the default. */
export interface PortUse {
  file: string;
  port: number;
}

/** Our entry in one client's config. */
export interface ServerEntry extends PortUse {
  client: string;
  words: string[];
  /** Its VUESONDE_BROWSER. */
  browser?: string;
}

/** The MCP configs that start a server for this project. */
export function serverPorts(project: string): ServerEntry[] {
  const places = placesOf(project);
  return Object.entries(CLIENTS).flatMap(([name, client]) => {
    if (client.personal && !places.home) return [];
    const path = client.file(places);
    const entry = readEntry(client, readConfigFile(path));
    if (!entry || (client.personal && !entry.words.includes(`--root=${project}`))) return [];
    return { ...entry, client: name, file: client.personal ? path : relative(project, path) };
  });
}

/** The nearest folder, from this one up to the home folder, that an MCP config starts a server for. */
export function configuredFolder(folder: string): string {
  const folders = upwards(folder);
  // With no home folder above, -1 leaves out the top of the disk.
  const belowHome = folders.slice(0, folders.indexOf(placesOf(folder).home ?? ""));
  return belowHome.find((folder) => serverPorts(folder).length) ?? folder;
}
