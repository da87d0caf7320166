import assert from "node:assert/strict";
import { seeded } from "../support/editor.ts";
import { openPage } from "../support/fast.ts";

/** Stands for a random token, which is another in each place. */
const R = "Zq7RANDOM";

/** Each has `Zq7` in it, or the digits 5821. No two are the same, since one would give the other away. */
const SECRETS = [
  { sessionKey: R },
  { session: R },
  { auth: R },
  { PHPSESSID: R },
  { "connect.sid": `s:${R}` },
  { pin: 5821 },
  { user: { pinCode: "58210" } },
  { card: { number: "5821 0000 1111 2222" } },
  { creditCard: "4000 0000 0005 8211" },
  { ccNum: "5821333344445555" },
  { backup_codes: ["Zq7a-41c9"] },
  { mfa: { codes: ["Zq7b-77e2"] } },
  { mnemonic: "Zq7 apple river stone" },
  { securityAnswer: "Zq7" },
  { stripeKey: R + R },
  { mapsKey: R + R },
  { VITE_SUPABASE_KEY: R + R },
  { nonce: "n", codeVerifier: R },
  { url: `/cas?ticket=ST-1-${R}` },
  { passwd: "Zq7" },
  { passWd: "Zq7wd" },
  { privKey: R },
  { oauth: { access: R, refresh: R } },
  { SUPABASE_SERVICE_ROLE_KEY: R },
  { newPass: "Zq7new" },
  { pass2: "Zq7two" },
  { passwort: "Zq7" },
  { "X-Auth-Token": R },
  { "Ocp-Apim-Subscription-Key": R },
  { "Set-Cookie": `a=${R}; Path=/` },
  { name: "X-Api-Key", value: R },
  { Name: "DB_PASSWORD", Value: "Zq7db" },
  { label: "API key", text: R },
  { k: "token", v: R },
  { type: "password", value: "Zq7" },
  { type: "bearer", data: R },
  ["Cookie", `a=${R}`],
  { url: `/download?sig=${R}` },
  { url: `/download?X-Goog-Signature=${R}` },
  { url: `/cb#access_token=${R}&state=1` },
  { url: `/a;jsessionid=${R}` },
  { url: `/map?key=${R}` },
  { url: `/in?session=${R}` },
  { url: `/verify-email/${R}` },
  { url: `/password/reset/${R}?email=a` },
  { url: `/accounts/reset/MQ/${R}/` },
  { url: `/invite/${R}` },
  { url: `/auth/magic-link/${R}` },
  { url: `/login/${R}` },
  { url: `https://chat.test/api/webhooks/123456789012345678/${R}` },
  { url: `https://${R}@git.test/a.git` },
  { text: `Server=db;User Id=sa;Password=Zq7sql!;` },
  { text: `<password>${R}</password>` },
  { text: `curl -H "X-Api-Key: ${R}" host` },
  { text: `Your API key is ${R}.` },
  { text: `Invalid token ${R}` },
  { text: btoa('{"password":"Zq7coded"}') },
];

const ORDINARY = [
  { id: "3f2b8c1e-7a4d-4e9b-b6a1-0c5d9e8f7a21" },
  { _id: "65f1c0de9b1e8a3d4c7f2a10" },
  { id: "V1StGXR8_Z5jdHi6B-myT" },
  { key: "k8Jd02mXq1Lp9ZtR" },
  { key: "3f2b8c1e-7a4d-4e9b-b6a1-0c5d9e8f7a22" },
  { key: "Enter", code: "KeyA" },
  { rowKey: "65f1c0de9b1e8a3d4c7f2a11" },
  { activeKey: "65f1c0de9b1e8a3d4c7f2a12" },
  { expandedKeys: ["65f1c0de9b1e8a3d4c7f2a13"] },
  { projectKey: "SHOP-1234" },
  { i18nKey: "route.user_center2" },
  { cacheKey: "9c1185a5c5e9fc54612808977ee8f548" },
  { sha: "9c1185a5c5e9fc54612808977ee8f548b2258d31" },
  { author: "Ada", authorId: "65f1c0de9b1e8a3d4c7f2a14" },
  { session: { id: 12, title: "Opening talk" } },
  { auth: "required" },
  { pin: "top-left" },
  { password: "mdi-lock" },
  { password: "required|min:8" },
  { forgotPassword: "Forgot your password?" },
  { passwordStep: "confirm" },
  { token: "USDT" },
  { card: { number: 3, title: "Sales" } },
  { title: "Password", text: "Change it every 90 days" },
  { code: "SUMMER2024", zip: "90210" },
  { ticket: "SHOP-1234" },
  { label: "Password", value: "password" },
  { key: "Content-Type", value: "application/json" },
  { createdAt: 1712345678901 },
  { src: "/assets/index-B7xk2Qp9.js?v=8f3a2c1d" },
  { src: "/assets/reset-password-Dk3x9Qa7.js" },
  { url: "/users/65f1c0de9b1e8a3d4c7f2a15/orders?sort=name&page=2" },
  { url: "/login/callback" },
  { url: "/login/oauth2" },
  { url: "ssh://git@git.test/a.git" },
  { text: "Unexpected token '<' in JSON" },
  { text: "The token expired 2024-01-02" },
  { text: "Duplicate key 65f1c0de9b1e8a3d4c7f2a16" },
];

/** What `vue_inspect_component` shows of each value, with a secret of its own in each. */
async function shown(values) {
  const random = seeded(5);
  const pairs = (count) =>
    random.list(count, count, () => random.pick("bcdfgHJKLM") + random.int(0, 9)).join("");
  const own = JSON.stringify(values).replaceAll(R, () => `Zq7${pairs(10)}`);
  await using page = await openPage(`<script setup>
    import { ref } from "vue";
    const held = ref(${own.replaceAll("<", "\\u003c")});
    </script><template><p /></template>`);
  const replies = [];
  for (const index of values.keys()) {
    const reply = await page.ask("vue_inspect_component", { uid: "App", path: `held[${index}]` });
    replies.push(reply.split("\n")[1]);
  }
  return replies;
}

Deno.test("a secret is told by its name, its shape or its neighbours", async () => {
  const replies = await shown(SECRETS);
  assert.deepEqual(replies.filter((it) => !it.includes("<masked") || /Zq7|5821/.test(it)), []);
});

Deno.test("ids, uuids, hashes in asset names and ordinary keys stay readable", async () => {
  assert.deepEqual((await shown(ORDINARY)).filter((it) => it.includes("<masked")), []);
});

Deno.test("what an env file holds is masked under any name, whole or cut", async () => {
  const secrets = {
    VITE_API_SECRET: "Zq7e3n5v1Kp9Wm2R",
    VITE_MAPS: `Zq7${"m2a4p6s8".repeat(60)}`,
    VITE_PASSWORD: "Zq7!a+b/c%d&e*f?g^h@i-j.k=l~m!n+o/p%q&r*s?t^u@v-w.x=y~z",
    SMTP_PASS: "correcthorse",
  };
  const plain = {
    VITE_APP_TITLE: "Shop2024",
    VITE_URL: "https://api.test/v1",
    VITE_TOKEN_KEY: "access_token",
    VITE_COMMIT_SHA: "9fceb02d0ae598e95dc970b74767f19372d61af8",
    VITE_REFRESH_TOKEN: "refresh_token",
    DB_PASSWORD: "postgres",
  };
  const values = [...Object.values(secrets), "Zq7u2r4l", "Zq7d2e4e6p8", ...Object.values(plain)];
  await using page = await openPage({
    "values.js": `export default ${JSON.stringify(values)}`,
    "App.vue": `<script setup>import { ref } from "vue"; import values from "./values.js";
      const all = ref(values), k = ref(values[0]);</script><template><p>{{ k }}</p></template>`,
  });
  const lines = Object.entries({ ...secrets, ...plain }).map(([name, it]) => `${name}="${it}" # a`);
  Deno.mkdirSync(`${page.root}/apps/web`, { recursive: true });
  Deno.writeTextFileSync(`${page.root}/apps/web/.env.local`, "export TOKEN=Zq7d2e4e6p8");
  Deno.writeTextFileSync(`${page.root}/.env.example`, "TOKEN=Shop2024");
  Deno.writeTextFileSync(
    `${page.root}/.env`,
    `\ufeff${lines.join("\r\n")}\r\nDB=postgres://ada:Zq7u2r4l@db/a`,
  );
  const inspect = (more) => page.ask("vue_inspect_component", { uid: "App", ...more });
  const replies = [await inspect(), await page.ask("vue_explain", { selector: "p", what: "text" })];
  for (const index of values.keys()) replies.push(await inspect({ path: `all[${index}]` }));
  replies.push(await inspect({ path: "all[1]", offset: 9 }));
  replies.push(await inspect({ path: "all[2]", offset: 9 }));
  assert.doesNotMatch(replies.join("\n"), /Zq7|m2a4|f\?g|horse|<masked:/);
  for (const value of Object.values(plain)) assert(replies.join().includes(`"${value}"`), value);
});
