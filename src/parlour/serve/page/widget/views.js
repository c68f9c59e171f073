// What the widget is drawn from. Text only ever enters the page as text nodes.

export const isLive = (booking) => booking.status === "booked";

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

export const control = (label, onclick, properties) => element("button", { type: "button", onclick, ...properties }, label);

export const bubble = (speaker, text) => element("p", { className: speaker, dir: "auto" }, text);

// Screen readers are not told of cards as they arrive, since the reply has said what matters.
export function cardStrip(cards, say) {
  const cell = ([column, text]) => element("div", {}, element("dt", { dir: "auto" }, column), element("dd", { dir: "auto" }, text));
  const card = ({ title, cells }) =>
    element("li", {},
      title && control(title, () => say(`Tell me about ${title}`), { dir: "auto", ariaLabel: `Tell me about ${title}` }),
      element("dl", {}, cells.map(cell)));
  const tabIndex = cards[0].title ? -1 : 0; // with no buttons in it, the keyboard scrolls it
  return element("ul", { className: "cards", ariaLabel: "Matches", ariaLive: "off", tabIndex }, cards.map(card));
}

export function inWords({ name, details }) {
  return [name, ...Object.entries(details).map(([detail, value]) => `${detail} ${value}`)].filter(Boolean).join(", ");
}

// Cancelling takes a second press, and the safe answer has the focus.
export function bookingItem(booking, cancel) {
  const { reference } = booking;
  const label = element("span", { dir: "auto" }, element("b", {}, reference), ` ${inWords(booking)}`);
  if (!isLive(booking)) return element("li", { className: "ended" }, label, element("em", {}, booking.status));
  const item = element("li");
  const ask = control("Cancel", () => offer(keep, confirm), { ariaLabel: `Cancel ${reference}` });
  const keep = control("Keep it", () => offer(ask));
  const confirm = control("Yes, cancel it", cancel, { className: "loud" });

  function offer(...buttons) {
    item.replaceChildren(label, ...buttons);
    buttons[0].focus();
  }

  item.append(label, ask);
  return item;
}
