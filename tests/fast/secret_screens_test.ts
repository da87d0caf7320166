import { cases, clicking } from "../support/fast.ts";

const S = "Yq63x7Kp9Wm2Rt5V";
const ID = "65f1c0de9b1e8a3d4c7f2a10";
const UUID = "3f2b8c1e-7a4d-4e9b-b6a1-0c5d91234567";
const inspect = (...expected) => ["vue_inspect_component", { uid: "App" }, ...expected];

/** Types as the person at the page would, a key at a time. */
const typing = (selector, text) => ({ window }) => {
  const field = window.document.querySelector(selector);
  for (const key of text) {
    field.value += key;
    field.dispatchEvent(new window.Event("input", { bubbles: true }));
  }
};

/** A page whose button puts a value into `shown`. */
const revealing = (markup, value) =>
  `<script setup>import { ref } from "vue"; const shown = ref("");</script>
  <template><button id="go" @click="shown = '${value}'">Go</button><div>${markup}</div></template>`;
const table = (heads, cells) =>
  `<table><thead><tr>${heads.map((it) => `<th>${it}</th>`).join("")}</tr></thead>
  <tbody><tr>${cells.map((it) => `<td>${it}</td>`).join("")}</tr></tbody></table>`;

const CAPTIONED = [
  ["<dl><dt>Client secret</dt><dd>{{ shown }}</dd></dl>"],
  [table(["Name", "API key"], ["ci", "<code>{{ shown }}</code>"])],
  [table(["Setting", "Value"], ["Secret key", "{{ shown }}"])],
  [`<div><table><thead><tr><th>Token</th><th>Name</th></tr></thead></table></div>
    <div><table><tbody><tr><td>{{ shown }}</td><td>ci</td></tr></tbody></table></div>`],
  ["<table><tbody><tr><th>Access token</th><td>{{ shown }}</td></tr></tbody></table>"],
  [`${table(["Day", "Sum"], [1, 2])}
    <table><tbody><tr><td>API key</td><td>{{ shown }}</td></tr></tbody></table>`],
  ["<p>Your new API key: {{ shown }}</p>"],
  ["<p>Your token is <b>{{ shown }}</b>.</p>"],
  ["<h3>API key (live)</h3><p>Copy it now.</p><button>Copy</button><pre>{{ shown }}</pre>"],
  ["<p>Keep this access token safe. It is shown once.</p><code>{{ shown }}</code>"],
  ["<span>API key</span><span>{{ shown }}</span>", UUID],
  ["<h3>Recovery codes</h3><ul><li>k2m4-9x1p</li><li>{{ shown }}</li></ul>", "w8r3-5t7q"],
  ["<p>Your verification code is {{ shown }}.</p>", "918273"],
  ['<div>Webhook secret</div><input readonly :value="shown">'],
];
const UNCAPTIONED = [
  ["<dl><dt>Client secret</dt><dd>none</dd><dt>Client ID</dt><dd>{{ shown }}</dd></dl>"],
  [table(["API key", "ID"], ["Deploy token", "{{ shown }}"])],
  [`<h2>API keys</h2>${table(["Owner", "Secret"], ["{{ shown }}", "none"])}`],
  ["<p>Password changed by {{ shown }}</p>"],
  ["<p>Password reset for user {{ shown }}</p>"],
  ["<p>API key ID: {{ shown }}</p>"],
  ["<label>Password <input type='password'></label><footer>{{ shown }}</footer>"],
  ["<a href='/'>Change password</a><footer>{{ shown }}</footer>"],
  ["<dl><dt>Tokens</dt><dd>{{ shown }}</dd></dl>", "120500"],
];
const CLICK = ["vue_interact", { selector: "#go", action: "click" }];

cases(CAPTIONED.map(([markup, value = S]) => ({
  name: `a caption makes a secret of what a click shows: ${markup}`,
  app: revealing(markup, value),
  asks: [CLICK, ["vue_page", {}], inspect()].map((ask) => [...ask, "<masked", { not: value }]),
})));

cases([["vue_page", {}], ["vue_timeline", {}], inspect()].map((ask) => ({
  name: `${ask[0]} knows a secret by its caption when it is the first to be called`,
  app: revealing(CAPTIONED[0][0], S),
  asks: [clicking("#go"), [...ask, "<masked", { not: S }]],
})));

cases(UNCAPTIONED.map(([markup, value = ID]) => ({
  name: `an id near a secret's name stays readable: ${markup}`,
  app: revealing(markup, value),
  asks: [[...CLICK, value], ["vue_page", {}, value]],
})));

const entering = (markup) =>
  `<script setup>import { ref } from "vue"; const a = ref(""), b = ref("");</script>
  <template><form>${markup}</form></template>`;

cases([
  '<div>City</div><input id="b" v-model="b"><div>Password</div><input id="a" v-model="a">',
  `<div><span>Password</span><a href="/">Forgot?</a></div><p><input id="a" v-model="a"></p>
   <p><input id="b" v-model="b"></p>`,
  `<p><input id="a" v-model="a"><span>Password</span></p>
   <p><input id="b" v-model="b"><span>City</span></p>`,
  `<h1>Reset your password</h1><input id="b" v-model="b">
   <b>Password:</b><!-- none --><input id="a" v-model="a">`,
  '<h1>Secrets</h1><input id="b" v-model="b" placeholder="Filter"> PIN <input id="a" v-model="a">',
].map((markup) => ({
  name: `a field is told by its caption: ${markup}`,
  app: entering(markup),
  asks: [
    typing("#a", S),
    typing("#b", "Oslo"),
    ...[["vue_timeline", {}], ["vue_page", {}], inspect()]
      .map((ask) => [...ask, "<masked", '"Oslo"', { not: '"Y' }]),
  ],
})));

cases([
  'autocomplete="one-time-code"',
  `maxlength="1" :autocomplete="i ? 'off' : 'one-time-code'"`,
].map((attributes) => ({
  name: `a code that is typed into boxes is masked when it is joined: ${attributes}`,
  api: { "/check": {} },
  app: `<script setup>
    import { ref } from "vue";
    const digits = ref(Array(6).fill(""));
    function send() {
      const code = digits.value.join("");
      fetch("/check?c=" + code, { method: "POST", body: JSON.stringify({ code, n: 1 }) });
      digits.value = [];
    }
    </script>
    <template>
      <div><p v-for="(_, i) in digits"><input :id="'d' + i" v-model="digits[i]" ${attributes}></p></div>
      <button @click="send">Send</button>
    </template>`,
  asks: [
    ...[..."918273"].map((digit, i) => typing(`#d${i}`, digit)),
    clicking("button"),
    ["vue_timeline", {}, "code: <masked", { not: /918273|-> "\d"/ }],
  ],
})));

cases(
  ["password", "Password", "admin", "secret", "test", "123456", "administrator"].map((word) => ({
    name: `the password ${word} is masked as a value, and nowhere else`,
    api: { "/in": {} },
    app: `<script setup>
    import { reactive, ref } from "vue";
    const form = reactive({ password: "", copy: "", username: "" });
    const role = ref("");
    const link = ref("/${word}/orders/all/${UUID}");
    function send() {
      form.copy = form.password;
      role.value = "${word}";
      fetch("/in?p=" + form.copy + "&tab=${word}");
    }
    </script>
    <template>
      <label>User <input id="user" v-model="form.username"></label>
      <label>Password <input id="pw" v-model="form.password" type="password"></label>
      <a :href="link">Forgot your ${word}?</a>
      <button @click="send">${word}</button>
      <p>{{ form.copy }}</p>
    </template>`,
    asks: [
      typing("#user", word),
      typing("#pw", word),
      ["vue_timeline", {}, 'form.password: "" -> <masked'],
      [
        "vue_interact",
        { selector: "button", action: "click" },
        'form.copy: "" -> <masked',
        `role: "" -> "${word}"`,
        `/in?p=<masked>&tab=${word}`,
      ],
      [
        "vue_page",
        {},
        `"User" = "${word}"`,
        'password "Password" = <masked',
        `"Forgot your ${word}?"`,
        `button "${word}"`,
        /@\d+ <masked string/,
      ],
      inspect(
        "password: <masked",
        "copy: <masked",
        `username: "${word}"`,
        `/${word}/orders/all/${UUID}`,
      ),
      ["vue_explain", { selector: "#pw", what: "value" }, "form.password = <masked"],
      ["vue_explain", { selector: "#pw", what: "type" }, '"password"', { not: "<masked" }],
    ],
  })),
);

cases([{
  name: "a secret is known by its column in the middle of a long table",
  app: `<template><table><thead><tr><th>Row</th><th>API key</th></tr></thead><tbody>
    <tr v-for="n in 300" :id="'r' + n"><td>{{ n }}</td><td>{{ n > 240 ? n + "${S}".slice(n % 7) + n : "none" }}</td></tr>
    </tbody></table></template>`,
  asks: [
    ["vue_explain", { selector: "#r250 > :last-child", what: "text" }, "<masked", {
      not: /5V2\d\d/,
    }],
    ["vue_page", { selector: "#r260" }, "<masked", { not: /5V2\d\d/ }],
  ],
}]);
