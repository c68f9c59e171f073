import { bookingsPanel, keep } from "./bookings.js";
import { conversation, openDialogue } from "./conversation.js";
import { button, hint, make, panel } from "./parts.js";

const MAX_TABLE_COLUMNS = 6;
const SIGNS = { Inform: "=", Exclude: "≠", AtLeast: "≥", AtMost: "≤", Above: ">", Below: "<", Near: "≈", Contains: "has" };
const WORDS = {
  Affirm: "yes", Deny: "no", Another: "another one", Restart: "start over", Reverse: "the other way", Describe: "tell me more",
  Count: "how many", Bookings: "my bookings", Terms: "about booking", Chat: "small talk", Verify: "is it so?",
  bye: "goodbye", greet: "hello", thank: "thanks",
};

function meaning([intent, domain, slot, value]) {
  const [column, given] = [slot, value].map((part) => (["none", "?"].includes(part) ? "" : part));
  if (intent === "Request") return slot === "Ref" ? "book it" : `${column}?`;
  if (slot === "NotBook") return `cancel ${given}`;
  if (intent === "Unknown") return `not understood: ${given || column}`;
  if (intent === "Show") return `show ${given}`;
  if (intent === "Refer") return `number ${given}`;
  if (SIGNS[intent]) return column ? `${column} ${SIGNS[intent]} ${given.replace(/^dontcare$/, "any")}` : given || domain;
  return `${WORDS[intent] ?? intent.toLowerCase()} ${column} ${given}`;
}

// The name comes first, then the columns that the customer spoke of, and ids last.
function rowsOf({ count, rows, key }, spokenOf) {
  if (!rows.length) return [hint("None.")];
  function rank(name) {
    if (name === key) return 0;
    if (spokenOf.has(plain(name))) return 1;
    return /id$/i.test(name) ? 3 : 2;
  }
  const names = Object.keys(rows[0]).filter((name) => rows.some((row) => row[name]));
  names.sort((a, b) => rank(a) - rank(b));
  const cell = (name, text) => make("td", { "data-column": name, class: `${text}`.length > 30 && "long", dir: "auto" }, text);
  const fits = names.length <= MAX_TABLE_COLUMNS && matchMedia("(min-width: 36rem)").matches;
  const table = make("table", { class: !fits && "stacked" },
    make("thead", {}, make("tr", {}, names.map((name) => make("th", { scope: "col", dir: "auto" }, name)))),
    make("tbody", {}, rows.map((row) => make("tr", {}, names.map((name) => cell(name, row[name] ?? ""))))));
  return [
    hint(count > rows.length ? `The first ${rows.length} of ${count.toLocaleString()}` : `${count} in all`),
    make("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": "Matching rows" }, table),
  ];
}

const plain = (name) => name.toLowerCase().replaceAll(/[\s_]/g, "");

export async function concierge(run, reopen, wanted) {
  const dialogue = await openDialogue(run, wanted);
  const understood = make("div", { class: "chips" }, hint("Nothing yet."));
  const rows = make("div", {}, hint("They appear as you ask."));
  const suggestions = make("div", { class: "chips" });
  const spokenOf = new Set();

  function suggest(texts) {
    suggestions.replaceChildren(...texts.map((text) => button(text, () => talk.form.say(text), "chip")));
  }

  function show(reply) {
    const chips = reply.understood.map((act) => make("span", { class: `chip ${act[0]}`, dir: "auto" }, meaning(act).trim()));
    understood.replaceChildren(...(chips.length ? chips : [hint("Nothing.")]));
    for (const [, , slot] of reply.understood) spokenOf.add(plain(slot));
    if (reply.matches.domain) rows.replaceChildren(...rowsOf(reply.matches, spokenOf));
    suggest(reply.acts.some(([intent]) => intent === "ReadBack") ? ["Yes", "No"] : []);
  }

  suggest(run.examples);
  const talk = conversation(run, dialogue, reopen, {
    show,
    beforeSending: () => keep(dialogue.id), // the turn may book, and its reply be lost
    settle: () => bookings.refresh(),
  });
  talk.form.before(suggestions);
  const bookings = bookingsPanel(run, dialogue, reopen, talk.catchUp);
  return [talk.section, make("div", { class: "side" }, bookings.section, panel("Understood", understood), panel("Matching rows", rows))];
}
