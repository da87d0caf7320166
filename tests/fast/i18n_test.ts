import { cases, clicking, showing } from "../support/fast.ts";

const shop = (library, legacy) => ({
  "locales/en.json": JSON.stringify(
    {
      cart: { title: "Your cart", greeting: "Hello, {name}", onlyEnglish: "Free delivery" },
      login: { password: "Password" },
    },
    null,
    2,
  ),
  "locales/ko.json": JSON.stringify(
    { login: { title: "로그인" }, cart: { title: "장바구니", greeting: "{name}님" } },
    null,
    2,
  ),
  "main.js": `import { createApp } from "vue";
    import { createI18n } from "${library}";
    import App from "./App.vue";
    import en from "./locales/en.json";
    import ko from "./locales/ko.json";
    const options = { legacy: ${legacy}, locale: "ko", fallbackLocale: "en", messages: { en, ko } };
    createApp(App).use(createI18n(options)).mount("#app");`,
  "App.vue": `<script setup>
    import { ref } from "vue";
    const name = ref("Bo");
    </script>
    <template>
      <h1>{{ $t("cart.title") }}</h1>
      <h2>{{ $t("cart.greeting", { name }) }}</h2>
      <h3>{{ $t("cart.onlyEnglish") }}</h3>
      <h4>{{ $t("cart.titel") }}</h4>
      <h5>{{ $t("checkout.pay") }}</h5>
      <label>{{ $t("login.password") }}</label>
      <button @click="$i18n.locale = 'en'">English</button>
    </template>`,
});

const store = "$i18n";

cases(["vue-i18n-9", "vue-i18n"].flatMap((library) =>
  [false, true].map((legacy) => ({
    name: `${library} is read${legacy ? ", in its Legacy API" : ""}`,
    app: shop(library, legacy),
    asks: [
      [
        "vue_store_state",
        { store },
        'locale = "ko"',
        'fallbackLocale = "en"',
        'password: "Password"',
      ],
      ["vue_store_state", { path: "$i18n.ko.cart.title" }, '= "장바구니"'],
      clicking("button"),
      showing(/Your cart/),
      ["vue_timeline", { kind: "write" }, '$i18n.locale: "ko" -> "en"'],
    ],
  }))
));
