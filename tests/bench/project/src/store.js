import { defineStore } from "pinia";

export const useTally = defineStore("tally", { state: () => ({ count: 0 }) });
