/** Which port a project's MCP configs give the server. */
import { relative } from "node:path";
import { CLIENTS, placesOf } from "./clients.ts";
import { readConfigFile } from "./config_file.ts";
import { readEntry } from "./entry.ts";

/** A file, and the port that it sets or leaves at the default. */
export interface PortUse {
  file: string;
  port: number;
}

/** The MCP configs that start a server for this project. */
export function serverPorts(project: string): PortUse[] {
  const places = placesOf(project);
  return Object.values(CLIENTS).flatMap((client) => {
    if (client.personal && !places.home) return [];
    const path = client.file(places);
    const entry = readEntry(client, readConfigFile(path));
    if (!entry || (client.personal && !entry.words.includes(`--root=${project}`))) return [];
    return { file: client.personal ? path : relative(project, path), port: entry.port };
  });
}
