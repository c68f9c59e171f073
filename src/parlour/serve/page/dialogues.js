import { api, button, composer, dialogueWith, hint, make, panel, takeTurn, transcript } from "./parts.js";

const SIGNS = { Inform: "=", AtLeast: "≥", AtMost: "≤", Exclude: "≠" };
const WORDS = { Another: "another one", Restart: "start over", bye: "goodbye", greet: "hello", thank: "thanks" };

function meaning([intent, domain, slot, value]) {
  if (intent === "Show") return `show ${value}`;
  if (intent === "Request") return slot === "Ref" ? "book it" : `${slot}?`;
  if (slot === "NotBook") return "no booking";
  if (slot === "none") return WORDS[intent] ?? domain;
  return SIGNS[intent] ? `${slot} ${SIGNS[intent]} ${value.replace("dontcare", "any")}` : `${intent.toLowerCase()} ${slot}`;
}

function rowsOf({ count, rows, key }, said) {
  if (!rows.length) return [hint("None.")];
  const names = Object.keys(rows[0]).filter((name) => rows.some((row) => row[name]));
  const rank = (name) => (name === key ? 0 : said.has(name.toLowerCase()) ? 1 : /id$/i.test(name) ? 3 : 2);
  names.sort((a, b) => rank(a) - rank(b));
  const line = (cell, texts) => make("tr", {}, texts.map((text) => make(cell, { title: text, dir: "auto" }, text)));
  const table = make("table", {}, line("th", names), rows.map((row) => line("td", names.map((name) => row[name]))));
  return [
    hint(count > rows.length ? `The first ${rows.length} of ${count.toLocaleString()}` : `${count} in all`),
    make("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": "Matching rows" }, table),
  ];
}

// Shows the turns so far, and each new one once the server has stored it.
function converse(dialogue, show, more = {}) {
  const list = transcript();
  if (dialogue.text) list.add("agent", dialogue.text);
  const exchange = (user, reply) => {
    list.add("user", user.text ?? JSON.stringify(user.acts));
    list.add("agent", reply.text || "…");
    return show(reply);
  };
  for (const { user, agent } of dialogue.turns) exchange(user, agent);
  const form = composer("Say something", async (text) => exchange({ text }, await takeTurn(dialogue.id, { text, ...more })));
  return [list, form];
}

export async function concierge(run, reopen, afresh) {
  const dialogue = await dialogueWith(run, afresh);
  const understood = make("div", { class: "chips" }, hint("Nothing yet."));
  const rows = make("div", {}, hint("They appear as you ask."));
  const booked = make("ul", { class: "bookings" });
  const said = new Set();

  function showBookings({ bookings }) {
    const cancel = (booking) => api(`dialogues/${dialogue.id}/bookings/${booking.reference}`, undefined, "DELETE");
    const entry = (booking) =>
      make("li", { class: booking.status },
        make("span", {}, make("b", {}, booking.reference), ` ${[booking.name, ...Object.values(booking.details)].join(", ")}`),
        booking.status === "booked" ? button("Cancel", async () => showBookings(await cancel(booking))) : booking.status);
    booked.replaceChildren(...bookings.map(entry));
  }

  async function show(reply) {
    const chips = reply.understood.map((act) => make("span", { class: `chip ${act[0]}` }, meaning(act)));
    understood.replaceChildren(...(chips.length ? chips : [hint("Nothing.")]));
    for (const [, , slot] of reply.understood) said.add(slot.toLowerCase().replaceAll("_", " ")).add(slot.toLowerCase());
    if (reply.matches.domain) rows.replaceChildren(...rowsOf(reply.matches, said));
    if ([...reply.acts, ...reply.understood].some((act) => ["Ref", "NotBook"].includes(act[2])))
      showBookings(await api(`dialogues/${dialogue.id}/bookings`));
  }

  const [list, form] = converse(dialogue, show);
  const examples = run.examples.map((text) => button(text, () => form.say(text), "chip"));
  const tools = make("div", { class: "chips" }, examples, button("New dialogue", () => reopen(true)));
  return [
    make("section", { class: "panel talk" }, list, form, tools),
    make("aside", {}, panel("Understood", understood), panel("Matching rows", rows), panel("Bookings", booked)),
  ];
}

export async function chat(run, reopen, afresh) {
  const cards = make("dl", { class: "cards" }, hint("Each decoder's reply appears here."));
  const card = ([decoder, text]) => make("div", {}, make("dt", {}, decoder), make("dd", {}, text || "…"));
  const show = (reply) => cards.replaceChildren(...Object.entries(reply.decoders ?? {}).map(card));
  const [list, form] = converse(await dialogueWith(run, afresh), show, { compare: true });
  const tools = make("div", { class: "chips" }, button("New dialogue", () => reopen(true)));
  return [make("section", { class: "panel talk" }, list, form, tools), make("aside", {}, panel("Decoders side by side", cards))];
}
