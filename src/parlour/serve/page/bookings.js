// The customer's bookings: this dialogue's, and the live ones of earlier dialogues in this browser.

import { api, readDialogue } from "./api.js";
import { button, confirmed, hint, make, offerFocus, panel } from "./parts.js";
import { inWords, isLive } from "./widget/views.js";

// A dialogue's id is the only key to its bookings. The browser keeps it while any of them stands.
const KEPT = "bookings in ";
export const keep = (id) => localStorage.setItem(KEPT + id, "");
const keptIds = () => Object.keys(localStorage).filter((key) => key.startsWith(KEPT)).map((key) => key.slice(KEPT.length));

export function bookingsPanel(run, dialogue, reopen, catchUp) {
  const byDialogue = new Map();
  const list = make("ul", { class: "bookings" });
  const failure = make("div", { hidden: true }, hint("Some bookings could not be fetched."), button("Try again", refreshAll));
  const section = panel("Bookings", list, failure);
  let drawn = "";

  function record(id, bookings) {
    byDialogue.set(id, bookings);
    if (bookings.some(isLive)) keep(id);
    draw();
  }

  function draw() {
    section.hidden = failure.hidden && ![...byDialogue.values()].flat().length;
    const content = JSON.stringify([...byDialogue]);
    if (content === drawn) return; // drawing again would drop the focus
    drawn = content;
    list.replaceChildren(...[...byDialogue].flatMap(([id, bookings]) => bookings.map((booking) => entry(id, booking))));
  }

  function entry(id, booking) {
    const label = make("span", { dir: "auto" }, make("b", {}, booking.reference), ` ${inWords(booking)}`);
    const item = make("li", { class: booking.status, id: `booking-${booking.reference}`, tabindex: -1 }, label);
    const control = (text, onclick) =>
      make("button", { class: "quiet", "aria-label": `${text}: ${booking.reference}`, onclick }, text);
    if (!isLive(booking)) item.append(make("em", {}, booking.status));
    else {
      if (id !== dialogue.id) item.append(control("Open its dialogue", () => reopen(id)));
      item.append(control("Cancel", () => cancel(id, booking)));
    }
    return item;
  }

  async function cancel(id, booking) {
    const question = `Cancel booking ${booking.reference}: ${inWords(booking)}?`;
    if (!(await confirmed(question, "Yes, cancel it", "Keep it"))) return;
    const { bookings } = await api(`dialogues/${id}/bookings/${booking.reference}`, { method: "DELETE" });
    record(id, bookings);
    offerFocus(document.getElementById(`booking-${booking.reference}`));
    if (id === dialogue.id) await catchUp();
  }

  async function fetchOwn() {
    record(dialogue.id, (await api(`dialogues/${dialogue.id}/bookings`)).bookings);
  }

  async function fetchEarlier(id) {
    const earlier = await readDialogue(id);
    if (earlier?.run !== run.name) return; // it is another run's, or another store's
    if (!earlier.bookings.some(isLive)) localStorage.removeItem(KEPT + id);
    record(id, earlier.bookings.filter(isLive));
  }

  async function refresh(fetches) {
    const outcomes = await Promise.allSettled(fetches);
    failure.hidden = outcomes.every(({ status }) => status === "fulfilled");
    draw();
  }

  function refreshAll() {
    return refresh([fetchOwn(), ...keptIds().filter((id) => id !== dialogue.id).map(fetchEarlier)]);
  }

  record(dialogue.id, dialogue.bookings);
  refreshAll();
  return { section, refresh: () => (failure.hidden ? refresh([fetchOwn()]) : refreshAll()) };
}
