/** What the words of every kind of fault have in common. */
import type { Workspace } from "../../../editor/mod.ts";
import type * as protocol from "../../../protocol/mod.ts";
import type { Page } from "../../mcp/page.ts";
import type { SourceFile } from "../../source/source_file.ts";

/** What a fault is worded with. */
export interface Context {
  /** The components' files, by the names that the page has for them. */
  files: Map<string, SourceFile>;
  page: Page;
  workspace: Workspace;
}

/** A fault in words. */
export interface Wording {
  seen: string;
  /** In place of the fault's own. */
  location?: string;
  evidence?: Evidence[];
  fix: string;
  /** It is an uncaught error, which a run tells by itself. */
  isError?: boolean;
}

type Evidence = string | false | undefined | protocol.PlacedEvent | {
  text: string;
  place?: protocol.Place;
};

/** Words one kind of fault. It gives nothing where the source rules the fault out. */
export type Words<K extends protocol.FaultKind> = (
  fault: protocol.Fault<K>,
  context: Context,
  all: protocol.Faults,
) => Wording | undefined | Promise<Wording | undefined>;

export type WordsByKind = { [K in protocol.FaultKind]: Words<K> };

/** A component, as any tool takes it for `uid`. */
export function who(component: protocol.Component | undefined): string {
  return component ? `${component.name}#${component.uid}` : "the app";
}

export function fileOf(component: protocol.Component | undefined, { files }: Context) {
  return files.get(component?.file ?? "");
}
