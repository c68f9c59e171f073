// Every customer's bookings, and the deletion of what is stored about them.

import { composer, confirmed, hint, make, offerFocus, panel } from "../parts.js";
import { inWords, isLive } from "../widget/views.js";

function stamp(time, customer) {
  const when = new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return make("small", {}, when, customer && `, customer ${customer}`);
}

export async function bookings(ask) {
  const [{ bookings }, { callers }] = await Promise.all([ask("bookings"), ask("callers")]);

  function entry(booking) {
    const { reference, customer, made } = booking;
    const label = make("span", { dir: "auto" },
      make("b", {}, reference), ` ${inWords(booking)}`, stamp(made, customer));
    const item = make("li", { class: booking.status, tabindex: -1 }, label);
    const control = make("button", { class: "quiet", "aria-label": `Cancel: ${reference}`, onclick: () => cancel(booking, item) }, "Cancel");
    item.append(isLive(booking) ? control : make("em", {}, booking.status));
    return item;
  }

  async function cancel(booking, item) {
    if (!(await confirmed(`Cancel booking ${booking.reference}: ${inWords(booking)}?`, "Yes, cancel it", "Keep it"))) return;
    const changed = entry(await ask(`bookings/${booking.reference}`, { method: "DELETE" }));
    item.replaceWith(changed);
    offerFocus(changed);
  }

  const caller = ({ message, time, customer }) => make("li", { class: "booked" }, make("span", { dir: "auto" }, message, stamp(time, customer)));
  const list = (items) => (items.length ? make("ul", { class: "bookings" }, items.reverse()) : hint("None."));
  const panels = [panel("The latest bookings", list(bookings.map(entry)))];
  if (callers.length) panels.unshift(panel("Asked for a person", list(callers.map(caller))));
  return panels;
}

export function deletion(ask) {
  const outcome = make("p", { role: "status" });

  async function erase(what, body) {
    outcome.textContent = "";
    if (!(await confirmed(`Delete ${what}? This cannot be undone.`, "Yes, delete", "Keep it"))) return;
    const { kept, ...erased } = await ask("deletions", { body, seconds: 600 });
    const counts = Object.entries(erased).map(([kind, count]) => `${kind} ${count}`);
    outcome.textContent = `Deleted: ${counts.join(", ")}.${kept ? ` Kept for a booking still to come: ${kept}.` : ""}`;
  }

  const ofCustomer = composer("A customer's id", (customer) => erase(`all that is stored of customer ${customer}`, { customer }), "Delete");
  const ofContact = composer("An email or a phone", (contact) => erase(`all dialogues of ${contact}`, { contact }), "Delete");
  const byAge = composer("Older than (days)", (days) => erase(`dialogues older than ${days} days`, { older_than_days: Number(days) }), "Delete");
  Object.assign(byAge.input, { type: "number", min: 1 });
  return [panel("Delete for good", hint("Dialogues go with their bookings, events and corrections."), make("div", { class: "verdict" }, ofCustomer, ofContact, byAge), outcome)];
}
