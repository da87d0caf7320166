import { env } from "node:process";
import vue from "@vitejs/plugin-vue";
import { VueMcp } from "vite-plugin-vue-mcp";
import { vuesonde } from "../../../plugins/vite.ts";

const tools = {
  none: () => [],
  vuesonde: () => vuesonde({ port: Number(env.BRIDGE_PORT) }),
  "vue-mcp": () => VueMcp({ updateCursorMcpJson: false, printUrl: false }),
};

export default {
  plugins: [vue(), tools[env.TOOL]()],
  cacheDir: `.cache/${env.TOOL}`,
  clearScreen: false,
  server: { host: "127.0.0.1", strictPort: true },
  // A package that is discovered late would reload the page under a measurement.
  optimizeDeps: {
    include: env.TOOL === "vue-mcp" ? ["@vue/devtools-kit", "vite-dev-rpc", "vite-hot-client"] : [],
  },
};
