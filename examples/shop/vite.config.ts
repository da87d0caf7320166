import vue from "@vitejs/plugin-vue";
import { defineConfig } from "vite";
// In a project of your own, this is "vuesonde/vite".
import { vuesonde } from "../../plugins/vite.ts";

export default defineConfig({ plugins: [vue(), vuesonde()] });
