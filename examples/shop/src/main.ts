import { createPinia } from "pinia";
import PrimeVue from "primevue/config";
import { createApp } from "vue";
import App from "./App.vue";
import { router } from "./router.ts";
import "./style.css";

createApp(App).use(createPinia()).use(router).use(PrimeVue, { unstyled: true }).mount("#app");
