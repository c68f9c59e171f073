// The owner's page: a tab for each task, on one of the agents that are served.

import { api } from "../api.js";
import { button, complain, hint, make, offerFocus, panel } from "../parts.js";
import { tokenPanel } from "../token.js";
import { bookings, deletion } from "./customers.js";
import { review } from "./review.js";

const TASKS = { Review: review, Bookings: bookings, "Delete data": deletion };
const main = document.querySelector("main");
const nav = document.querySelector("nav");
const runs = make("select", { "aria-label": "Agent", onchange: () => open(task) });
let task = "Review";

async function open(wanted) {
  task = wanted;
  const run = runs.value;
  const ask = (path, options) => api(`owner/${path}?${new URLSearchParams({ run })}`, options);
  const view = await TASKS[wanted](ask);
  if (task !== wanted || runs.value !== run) return;
  for (const tab of nav.querySelectorAll("button")) tab.ariaCurrent = tab.textContent === wanted;
  complain("");
  main.replaceChildren(...view);
}

async function showTasks() {
  const agents = (await api("runs")).runs.filter((run) => run.kind === "concierge");
  if (!agents.length) return main.replaceChildren(panel("Nothing to manage", hint("No table's agent is served here.")));
  runs.replaceChildren(...agents.map(({ name }) => make("option", { value: name }, name)));
  runs.hidden = agents.length === 1;
  await open(task);
  nav.replaceChildren(runs, ...Object.keys(TASKS).map((name) =>
    make("button", { "aria-current": `${name === task}`, onclick: () => open(name) }, name)));
}

async function start() {
  try {
    await showTasks();
  } catch (error) {
    const failure = () => panel("This could not be opened", make("p", { role: "alert" }, error.message), button("Try again", start, "loud"));
    main.replaceChildren(error.status === 401 ? tokenPanel(showTasks) : failure());
    offerFocus(main.querySelector("input, button"));
  }
}

start();
