// The chat on another site: a button that opens a panel. A shadow root keeps the two styles apart.

import { bookingItem, bubble, cardStrip, control, element, isLive } from "./views.js";
import { Visit } from "./visit.js";

const MAX_CHARACTERS = 2000;
const PHONE = matchMedia("(max-width: 32rem), (max-height: 28rem)");
const MOVED_ON = "The chat had gone further than this page showed. Read the last reply, then send again if you still want to.";
const GONE = "That chat has been deleted, so this is a new one.";

class Chat {
  isBusy = false;
  drawn = { id: null, turns: 0, cards: "", bookings: "" };

  constructor(visit, label) {
    this.visit = visit;
    this.title = element("h2", { dir: "auto" }, label);
    this.log = element("div", { className: "log", role: "log", ariaLabel: "Conversation", tabIndex: 0 });
    this.answers = element("div", { className: "answers" });
    this.bookings = element("details", { className: "bookings", hidden: true });
    this.trouble = element("p", { className: "trouble", role: "alert" });
    this.input = element("input", {
      ariaLabel: "Your message", placeholder: "Your message", maxLength: MAX_CHARACTERS, autocomplete: "off", dir: "auto", enterKeyHint: "send",
    });
    this.launcher = control(label, () => this.open(), { className: "launcher loud", ariaHasPopup: "dialog" });
    this.panel = element("dialog", { ariaLabel: label, onclose: () => this.closed(), onkeydown: (event) => this.pressed(event) },
      element("div", { className: "bar" },
        this.title,
        control("New chat", () => this.attempt(() => visit.restart())),
        control("Close", () => this.panel.close())),
      this.bookings, this.log, this.answers, this.trouble,
      element("form", { onsubmit: (event) => this.submitted(event) }, this.input, element("button", { className: "loud" }, "Send")));
    new ResizeObserver(() => this.showLast()).observe(this.log);
  }

  // On a phone it covers the page, so it is modal there.
  open() {
    if (PHONE.matches) this.panel.showModal();
    else this.panel.show();
    this.launcher.hidden = true;
    this.input.focus();
    this.opening = this.attempt(() => this.visit.open());
  }

  closed() {
    this.launcher.hidden = false;
    this.launcher.focus();
  }

  // To the site's own shortcuts, typing here would look like typing outside any field.
  pressed(event) {
    event.stopPropagation();
    if (event.key === "Escape") this.panel.close();
  }

  // What is typed stays in the box until it has been answered.
  async submitted(event) {
    event.preventDefault();
    const typed = this.input.value;
    if (!typed.trim()) return;
    const isAnswered = await this.say(typed.trim());
    if (isAnswered && this.input.value.startsWith(typed)) this.input.value = this.input.value.slice(typed.length);
  }

  async say(text) {
    await this.opening;
    return this.attempt(async () => {
      const pending = bubble("user pending", text);
      pending.ariaHidden = true;
      this.log.append(pending);
      this.showLast();
      try {
        await this.visit.say(text);
      } catch (error) {
        if (![404, 409].includes(error.status)) throw error;
        await this.visit.open();
        throw new Error(error.status === 409 ? MOVED_ON : GONE);
      } finally {
        pending.remove();
      }
    });
  }

  // Runs one action at a time, shows its outcome, and tells whether it succeeded.
  async attempt(action) {
    if (this.isBusy) return false;
    this.isBusy = true;
    this.trouble.textContent = "";
    try {
      await action();
      return true;
    } catch (error) {
      this.trouble.textContent = error.message;
      return false;
    } finally {
      this.isBusy = false;
      if (this.visit.dialogue) this.draw();
    }
  }

  draw() {
    const root = this.panel.getRootNode();
    const focused = root.activeElement;
    this.drawTurns(this.visit.dialogue);
    this.drawAnswers(this.visit.dialogue);
    this.drawBookings([this.visit.dialogue, ...this.visit.earlier]);
    if (focused && !focused.isConnected) this.input.focus();
    this.showLast();
  }

  // Only the latest cards stay, so that the keyboard has few buttons to pass.
  drawTurns({ id, name, greeting, turns }) {
    if (this.drawn.id !== id) {
      this.drawn = { ...this.drawn, id, turns: 0, cards: "" };
      if (name) this.title.textContent = name;
      this.log.replaceChildren(bubble("agent", greeting));
    }
    for (const { said, text, cards } of turns.slice(this.drawn.turns)) {
      if (said) this.log.append(bubble("user", said));
      this.log.append(bubble("agent", text));
      const titles = JSON.stringify(cards.map((card) => card.title || card.cells));
      if (titles === this.drawn.cards) continue;
      this.drawn.cards = titles;
      this.log.querySelector(".cards")?.remove();
      if (cards.length) this.log.append(cardStrip(cards, (text) => this.say(text)));
    }
    this.drawn.turns = turns.length;
  }

  drawAnswers({ examples, turns }) {
    const afterTurns = turns.at(-1)?.awaits_yes ? ["Yes", "No"] : [];
    const texts = turns.length ? afterTurns : examples;
    this.answers.replaceChildren(...texts.map((text) => control(text, () => this.say(text), { dir: "auto" })));
  }

  drawBookings(dialogues) {
    const all = dialogues.flatMap(({ id, bookings }) => bookings.map((booking) => ({ id, booking })));
    const content = JSON.stringify(all);
    if (content === this.drawn.bookings) return;
    this.drawn.bookings = content;
    const item = ({ id, booking }) => bookingItem(booking, () => this.attempt(() => this.visit.cancel(id, booking.reference)));
    const live = all.filter(({ booking }) => isLive(booking)).length;
    this.bookings.replaceChildren(element("summary", {}, `Your bookings (${live})`), element("ul", {}, all.map(item)));
    this.bookings.hidden = !all.length;
  }

  showLast() {
    this.log.scrollTop = this.log.scrollHeight;
  }
}

// `run`, `customer` and `label` are the script tag's data attributes.
export function mount({ run, customer, label = "Chat" }) {
  if (!document.body) return addEventListener("DOMContentLoaded", () => mount({ run, customer, label }));
  const chat = new Chat(new Visit({ run, customer }), label);
  const host = document.createElement("parlour-chat");
  const root = host.attachShadow({ mode: "open" });
  const href = new URL("chat.css", import.meta.url);
  root.append(element("link", { rel: "stylesheet", href, onload: () => root.append(element("aside", { ariaLabel: label }, chat.launcher, chat.panel)) }));
  document.body.append(host);
}
