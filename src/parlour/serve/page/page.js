// A tab for each run. A view is kept while another is shown, with whatever was typed in it.
// A view is a list of elements. Its `onChosen`, if any, is called once it has become its run's view.

import { api } from "./api.js";
import { chat } from "./chat.js";
import { concierge } from "./concierge.js";
import { guesswhat } from "./game.js";
import { button, complain, hint, make, offerFocus, panel } from "./parts.js";
import { caption, other, parse, speech } from "./predictions.js";
import { tokenPanel } from "./token.js";

const VIEWS = { concierge, chat, guesswhat, caption, parse, speech };
const main = document.querySelector("main");
const nav = document.querySelector("nav");
const views = new Map(); // by the run's name: a promise of its view
const latest = new Map(); // by the run's name: the view that was last asked for

function display(kind, view) {
  complain("");
  main.className = kind;
  main.replaceChildren(...view);
  offerFocus(main.querySelector(".composer input, .answers button, .failure button"), { preventScroll: true });
}

function failure(error, retry) {
  const content = make("div", { class: "failure" }, make("p", { role: "alert" }, error.message), button("Try again", retry, "loud"));
  return [panel("This could not be opened", content)];
}

function build(run, ...options) {
  // If that fails, the view that asked stays, and shows why. Of two that are loading, the later wins.
  async function reopen(...again) {
    const building = build(run, ...again);
    latest.set(run.name, building);
    const view = await building;
    if (latest.get(run.name) !== building) return;
    views.set(run.name, view);
    view.onChosen?.();
    if (sessionStorage.run !== run.name) return;
    display(run.kind, view);
    scrollTo(0, 0);
  }
  return (VIEWS[run.kind] ?? other)(run, reopen, ...options);
}

async function open(run) {
  sessionStorage.run = run.name;
  for (const tab of nav.children) tab.ariaCurrent = tab.value === run.name;
  if (!views.has(run.name)) views.set(run.name, build(run));
  display("", [hint("Loading…")]);
  try {
    const view = await views.get(run.name);
    view.onChosen?.();
    if (sessionStorage.run === run.name) display(run.kind, view);
  } catch (error) {
    views.delete(run.name);
    if (sessionStorage.run === run.name) display("", failure(error, () => open(run)));
  }
}

async function showRuns() {
  const { runs } = await api("runs");
  const tab = (run) =>
    make("button", { value: run.name, onclick: () => open(run) }, run.name, run.name !== run.kind && make("small", {}, run.kind));
  nav.replaceChildren(...runs.map(tab));
  await open(runs.find((run) => run.name === sessionStorage.run) ?? runs[0]);
}

async function start() {
  try {
    await showRuns();
  } catch (error) {
    if (error.status === 401) display("", [tokenPanel(showRuns)]);
    else display("", failure(error, start));
  }
}

start();
