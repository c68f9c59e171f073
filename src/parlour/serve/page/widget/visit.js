// A visitor's dialogue on the server, and what the host site's storage remembers of it.

import { nullIfMissing, numbered, parsed, request } from "./http.js";
import { isLive } from "./views.js";

const DIALOGUES = new URL("dialogues", import.meta.url).href;

export class Visit {
  dialogue = null;
  earlier = []; // dialogues before this one that still have a live booking

  constructor({ run, customer }) {
    this.opening = { run, customer };
    this.key = `parlour ${DIALOGUES} ${run ?? ""}`;
    this.customer = subjectOf(customer);
    // Whoever uses this browser next must not find the last customer's dialogues.
    if (this.recall().customer !== this.customer) this.remember([]);
  }

  async open() {
    const known = await Promise.all(this.recall().ids.map((id) => read(id).catch(nullIfMissing)));
    const [latest, ...earlier] = known;
    this.hold(latest ?? (await this.begin()), earlier);
  }

  async restart() {
    if (!this.dialogue) await this.open();
    if (this.dialogue.turns.length) this.hold(await this.begin(), [this.dialogue, ...this.earlier]);
  }

  async say(text) {
    if (!this.dialogue) await this.open();
    const { id, turns } = this.dialogue;
    const { bookings, ...reply } = await request(`${DIALOGUES}/${id}/turns`, { body: numbered({ text }, turns.length) });
    this.dialogue = { ...this.dialogue, bookings, turns: [...turns, { said: text, ...reply }] };
  }

  async cancel(id, reference) {
    const changed = await request(`${DIALOGUES}/${id}/bookings/${reference}`, { method: "DELETE" });
    if (id === this.dialogue.id) this.dialogue = changed;
    else this.earlier = this.earlier.map((dialogue) => (dialogue.id === id ? changed : dialogue));
  }

  begin() {
    return request(DIALOGUES, { body: this.opening });
  }

  hold(dialogue, earlier) {
    this.dialogue = dialogue;
    this.earlier = earlier.filter((one) => one?.bookings.some(isLive));
    this.remember([dialogue, ...this.earlier].map(({ id }) => id));
  }

  // Where storage is forbidden, a dialogue lasts as long as the page.
  recall() {
    try {
      return parsed(localStorage.getItem(this.key)) ?? { customer: this.customer, ids: [] };
    } catch {
      return { customer: this.customer, ids: this.dialogue ? [this.dialogue.id] : [] };
    }
  }

  remember(ids) {
    try {
      localStorage.setItem(this.key, JSON.stringify({ customer: this.customer, ids }));
    } catch {}
  }
}

const read = (id) => request(`${DIALOGUES}/${id}`);

// Only to tell one customer from the next. The server checks the signature.
function subjectOf(signed = "") {
  try {
    return JSON.parse(atob(signed.split(".")[1].replaceAll("-", "+").replaceAll("_", "/"))).sub;
  } catch {
    return "";
  }
}
