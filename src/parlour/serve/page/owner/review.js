// Turns that went badly. The owner picks a reading, or makes one from other words or from menus.

import { button, composer, hint, make, offerFocus, panel } from "../parts.js";

export async function review(ask) {
  const listing = await ask("review");
  const { turns, count, corrections } = listing;
  const shown = count > turns.length ? `, of which the ${turns.length} said most often are here` : "";
  const summary = panel("Turns that went badly",
    hint(`${count} to review${shown}. ${corrections} corrected so far.`),
    make("p", { class: "hint" }, "The agent learns from corrections once you run ",
      make("code", {}, "parlour review AGENT --export DIR"), " and ", make("code", {}, "parlour train nlu --data DIR"), "."));
  return [summary, ...turns.map((turn) => turnPanel(turn, listing, ask))];
}

function turnPanel(turn, menus, ask) {
  const line = (speaker, text) => text && make("p", { class: speaker, dir: "auto" }, text);
  const exchange = make("div", { class: "transcript" },
    line("agent", turn.before), line("user at-issue", turn.text), line("agent", turn.reply), line("user", turn.next));
  const readings = make("div", { class: "chips" });
  const verdict = make("div", { class: "verdict" });
  const choices = [
    hint(`It was read as: ${turn.understood}. What did it mean?`),
    readings,
    composer("Or say it in plainer words", async (text) => offer(await ask(`review/${turn.id}/readings`, { body: { text } })).focus(), "Read"),
    builder(menus, settle),
    make("div", { class: "answers" }, button("Nothing to learn", () => settle(null))),
  ];

  function offer({ words, acts }) {
    return readings.appendChild(button(words, () => settle(acts), "chip"));
  }

  async function settle(acts) {
    const { words } = await ask(`review/${turn.id}`, { body: { acts } });
    const change = button("Change", () => show(choices));
    show([make("div", { class: "toolbar" }, make("p", { role: "status", dir: "auto" }, words ? `Saved as: ${words}` : "Dismissed"), change)]);
  }

  function show(parts) {
    verdict.replaceChildren(...parts);
    offerFocus(verdict.querySelector("button"));
  }

  turn.readings.forEach(offer);
  verdict.append(...choices);
  const times = turn.times > 1 ? `, ${turn.times} times` : "";
  const section = panel(`${turn.why}${times}`, exchange, verdict);
  section.classList.add("turn");
  return section;
}

// A reading is one or more acts, each an intent with the column and the value that it needs.
function builder({ intents, columns }, settle) {
  const rows = make("div", { class: "acts" });

  function addRow() {
    const label = (phrase) => phrase.replace("{column}", "(column)").replace("{value}", "(value)");
    const intent = make("select", { "aria-label": "Act", onchange: fit }, intents.map(({ phrase }) => make("option", {}, label(phrase))));
    const several = columns.some(({ domain }) => domain !== columns[0].domain);
    const column = make("select", { "aria-label": "Column" },
      columns.map(({ domain, words }) => make("option", {}, several ? `${domain}: ${words}` : words)));
    const value = make("input", { "aria-label": "Value", placeholder: "Value, as in the table", maxlength: 200, dir: "auto" });

    function fit() {
      const { phrase } = intents[intent.selectedIndex];
      column.hidden = !phrase.includes("{column}");
      value.hidden = !phrase.includes("{value}");
    }

    const row = rows.appendChild(make("div", {}, intent, column, value));
    row.act = () => {
      const { domain, slot } = columns[column.selectedIndex];
      return [intents[intent.selectedIndex].intent, domain, column.hidden ? "none" : slot, value.hidden ? "" : value.value.trim()];
    };
    return intent;
  }

  addRow();
  return make("details", {},
    make("summary", {}, "Or choose it from menus"),
    rows,
    make("div", { class: "answers" },
      button("And…", () => addRow().focus()),
      button("Save", () => settle([...rows.children].map((row) => row.act())), "loud")));
}
