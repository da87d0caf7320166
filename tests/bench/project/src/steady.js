// Work that goes on and on. It is an app of its own, which only its benchmark loads.
import { createApp, h, reactive, ref, watch } from "vue";

const make = () => reactive(Array.from({ length: 1000 }, (_, id) => ({ id, x: 0, y: 0 })));
const [shown, unshown] = [make(), make()];
const queue = reactive(Array.from({ length: 5000 }, (_, id) => id));
const table = ref({});
const nested = ref({ rows: {} });
const polled = ref({ items: [] });
const note = ref("");
let steps = 0;

function move(objects) {
  for (const object of objects) {
    object.x++;
    object.y--;
  }
}

function replace() {
  const next = {};
  for (let i = 0; i < 2000; i++) next[`key${i}`] = { id: i, step: steps };
  table.value = next;
}

function replaceNested() {
  const rows = {};
  for (let i = 0; i < 2000; i++) rows[`key${i}`] = { id: i, place: { x: i, y: 0 } };
  nested.value = { rows, step: steps };
}

async function repeat(times, wait, step) {
  for (let i = 0; i < times; i++) {
    await new Promise(wait);
    steps++;
    step();
  }
}
const frame = (next) => requestAnimationFrame(next);
const timer = (next) => setTimeout(next, 10);

Object.assign(globalThis.work, {
  shown: (times) => repeat(times, frame, () => move(shown)),
  unshown: (times) => repeat(times, frame, () => move(unshown)),
  queue: (times) => repeat(times, timer, () => (queue.push(-steps), queue.shift())),
  table: (times) => repeat(times, frame, replace),
  nested: (times) => repeat(times, timer, replaceNested),
  rare: () => note.value += "!",
  steps: () => steps,
  async poll(times, url) {
    for (let i = 0; i < times; i++) {
      const response = await fetch(`${url}&at=${++steps}`);
      polled.value = i % 2 ? await response.json() : JSON.parse(await response.text());
      localStorage.setItem("polled", String(steps));
      await new Promise((next) => setTimeout(next));
    }
  },
});

const Dots = () => shown.map(({ id, x, y }) => h("i", { key: id }, `${x} ${y}`));
const Ends = () =>
  `${queue[0]} ${table.value.key0?.step} ${polled.value.items.length}${note.value}`;
const Summary = {
  props: ["data"],
  setup(props) {
    watch(() => props.data, () => {});
    return () => props.data.step;
  },
};
const Nested = { render: () => h(Summary, { data: nested.value }) };
const Steady = {
  name: "Steady",
  setup: () => ({ shown, unshown, queue, table, nested, polled, note }),
  render: () => [h(Dots), h(Ends), h(Nested)],
};
createApp(Steady).mount(document.getElementById("app").appendChild(document.createElement("div")));
