/** A value as one line of text: bounded and masked by the page. */
export type Shown = string;

/** A component instance, as a reply names it. */
export interface Component {
  name: string;
  uid: string;
  /** The source file, as the bundler spelled it. */
  file?: string;
  /** What is unusual about it: `library`, `remote shop`, `inactive`, `pending`, `functional`… */
  marks: string[];
}

/** One line of the folded tree. */
export type TreeRow =
  & { depth: number }
  & (
    | {
      component: Component;
      /** How many siblings of its type this first one stands for. */
      count: number;
      /** How many components lie below the depth limit. */
      below: number;
    }
    | {
      /** Library components that are folded away, by name. */
      library: [name: string, count: number][];
      total: number;
    }
  );

/** A component that a search found. */
export interface Match {
  component: Component;
  /** The nearest of the app's own components that uses it. */
  owner?: Component;
  props?: Shown;
  /** The value that `where` compared. */
  value?: Shown;
}

/** One Vue app, or one `render()` root. */
export interface AppSummary {
  root: Component;
  container: string;
  vue?: string;
  build: "development" | "production";
  components: number;
  /** Absent without Pinia. */
  stores?: string[];
  /** The other libraries whose state can be read, each with its name in the store tools. */
  libraries: { library: string; store: string }[];
  /** Absent without a router. */
  route?: string;
}

/** A Module Federation remote. */
export interface Remote {
  name: string;
  /** The address of its manifest or entry. */
  entry?: string;
  /** The exposed modules that have loaded. */
  loaded: string[];
  failed: { id: string; reason: string }[];
}

/** What a page holds, and what cannot be read in it. */
export interface PageStatus {
  apps: AppSummary[];
  /** With the number of its components that are mounted, and whether any has a source file. */
  remotes: (Remote & { components: number; development: boolean })[];
  /** How many copies of each package run in the document. */
  copies: { vue: number; pinia: number };
  notes: string[];
}

/** A route, and where its components and those of its parents come from. */
export interface RouteFiles {
  pattern: string;
  /** A path that leads to it, unless it needs params. */
  path?: string;
  /** A file for each component that is loaded, and an address for each that is not. */
  files: string[];
  /** It has a component that names neither. */
  unsure: boolean;
}

/** A route that the router is at, or would go to. */
export interface RouteMatch {
  fullPath: string;
  name?: string;
  params: Shown;
  query: Shown;
  meta: Shown;
  matched: RouteRecord[];
}

/** One row of the route table. */
export interface RouteRecord {
  path: string;
  name?: string;
  component?: string;
  file?: string;
  redirect?: Shown;
  meta?: Shown;
  guarded: boolean;
}

/** Questions about what is in the page. */
export interface ComponentMethods {
  status(params: Record<string, never>): PageStatus;
  tree(params: { uid?: string; depth?: number; library?: boolean; offset?: number }): {
    rows: TreeRow[];
    totalRows: number;
    components: number;
  };
  find(
    params: { name?: string; selector?: string; text?: string; where?: string; offset?: number },
  ): { matches: Match[]; total: number; hint?: string };
  route(params: { path?: string; offset?: number }): {
    route: RouteMatch;
    table: RouteRecord[];
    total: number;
    /** No navigation has arrived yet, so there is no current route. */
    pending?: boolean;
  };
  /** The routes that show a page. None without a router. */
  routeFiles(params: Record<string, never>): RouteFiles[];
  /** For each pattern, a path that this page has been to or links to. */
  knownPaths(params: { patterns: string[] }): (string | null)[];
  highlight(params: { uid?: string; selector?: string }): {
    label: string;
    elements: number;
    seconds: number;
    hiddenTab: boolean;
  };
}
