/** What a plugin, inside the dev server, tells the page. */

/** How a page gets to the bridge. */
export interface Directions {
  /**
   * `relay`: through the dev server. `wait`: the same, but no bridge is running yet. `direct`: the
   * dev server is in a container, so the page must look for itself. `none`: the page is on another
   * device.
   */
  route: "relay" | "wait" | "direct" | "none";
  /** The bridge's port. */
  port?: number;
  /** The real path of the project's folder. */
  root?: string;
}
