import { chat, concierge } from "./dialogues.js";
import { guesswhat } from "./game.js";
import { api, composer, guarded, hint, make, panel } from "./parts.js";
import { caption, other, parse, speech } from "./predictions.js";

const VIEWS = { concierge, chat, guesswhat, caption, parse, speech };
const [main, nav] = ["main", "nav"].map((tag) => document.querySelector(tag));

async function open(run, ...options) {
  sessionStorage.run = run.name;
  for (const tab of nav.children) tab.ariaCurrent = tab.value === run.name;
  const view = await (VIEWS[run.kind] ?? other)(run, (...again) => open(run, ...again), ...options);
  if (sessionStorage.run !== run.name) return;
  main.className = run.kind;
  main.replaceChildren(...view);
  main.querySelector(".transcript li:last-child")?.scrollIntoView({ block: "nearest" });
  main.querySelector(".composer input, .answers button")?.focus({ preventScroll: true });
}

async function start() {
  try {
    const { runs } = await api("runs");
    const tab = (run) =>
      make("button", { value: run.name, onclick: () => open(run) },
        run.name, run.name !== run.kind && make("small", {}, run.kind));
    nav.replaceChildren(...runs.map(tab));
    await open(runs.find((run) => run.name === sessionStorage.run) ?? runs[0]);
  } catch (error) {
    if (error.status !== 401) throw error;
    const form = composer("Token", (token) => ((sessionStorage.token = token), start()), "Enter");
    form.querySelector("input").type = "password";
    main.replaceChildren(panel("This server needs a token", hint("Ask whoever runs it."), form));
  }
}

guarded(start)();
