/** Which port each part of a set-up uses. They must all agree, and nothing else checks that. */
import { relative } from "node:path";
import { pluginPort } from "./bundler_config.ts";
import { CLIENTS, placesOf } from "./clients.ts";
import { readConfigFile } from "./config_file.ts";
import { readEntry } from "./entry.ts";
import { type App, hasPlugin } from "./project.ts";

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

/**
 * The bundler configs whose plugin's port can be read off their source.
 * @param unset The port of a plugin without that option.
 */
export function pluginPorts(apps: readonly App[], unset: number): PortUse[] {
  return apps.filter(hasPlugin).flatMap(({ file, source }) => {
    const port = pluginPort(source);
    return port === "unknown" ? [] : { file, port: port === "unset" ? unset : port };
  });
}
