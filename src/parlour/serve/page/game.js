// GuessWhat?! in either role. The browser tab remembers the game, and the server holds it.

import { api, MODEL_SECONDS, readDialogue, takeTurn } from "./api.js";
import { button, composer, hint, inBase64, make, offerFocus, panel, transcript, uploader } from "./parts.js";
import { scene } from "./scene.js";

const ROLES = { oracle: "I answer", questioner: "I ask" };
const RULES = {
  oracle: "Think of one of the numbered objects. I ask about it, you answer, and then I guess which it is.",
  questioner: "Ask questions of yes or no: what it is, or where. Then click an object to guess.",
};
const READING_MS = 400; // a press that comes sooner after a reply is the second half of a double click

// `wanted` is the role and photo of a new game. By default, it is the game that this tab last had.
export async function guesswhat(run, reopen, wanted) {
  const key = `game ${run.name}`;
  let game = !wanted && sessionStorage[key] ? await readDialogue(sessionStorage[key]) : null;
  const uploaded = game?.uploaded ? game.photo.split(",")[1] : null;
  const shown = wanted ?? { role: game?.role ?? "oracle", photo: uploaded };
  let next = shown; // with every change that is still loading

  async function begin(change) {
    const asked = { ...next, ...change };
    next = asked;
    try {
      await reopen(asked);
    } catch (error) {
      if (next === asked) next = shown;
      throw error;
    }
  }

  const roles = Object.entries(ROLES).map(([role, label]) =>
    make("button", { class: "quiet", "aria-pressed": `${role === shown.role}`, onclick: () => role !== next.role && begin({ role }) }, label));
  const tools = make("div", { class: "chips" }, roles,
    uploader("Your photo", "image/*,.heic", (file) => begin({ photo: inBase64(file) })),
    run.draws && button("New drawing", () => begin({ photo: null })));
  if (!shown.photo && !run.draws) {
    const rules = "One of us thinks of an object in a photo. The other finds it by questions of yes or no.";
    return [panel("GuessWhat?!", hint(rules), hint("Choose a photo with a few things in it."), tools)];
  }

  if (!game) {
    const body = { run: run.name, role: shown.role, photo: await shown.photo };
    game = { turns: [], ...(await api("dialogues", { body, seconds: MODEL_SECONDS })) };
  }
  const remember = () => (sessionStorage[key] = game.id);
  return Object.assign(board(game, tools, begin), { onChosen: remember });
}

function board(game, tools, playAgain) {
  const isOracle = game.role === "oracle";
  const log = transcript();
  const picture = scene(game, pick);
  const meters = game.objects.map(() => make("meter", { "aria-label": "Belief" }));
  const picks = game.objects.map(({ category }, place) =>
    make("button", { class: "pick", onclick: () => pick(place) }, `${place + 1} ${category}`, meters[place]));
  const form = composer("A yes-or-no question", (text) => send({ text }), "Ask");
  const answers = ["Yes", "No", "N/A"].map((text) => button(text, () => isReady && send({ text }), "loud"));
  const agree = button("That was mine", () => pick(last.guess), "loud");
  const again = button("Play again", () => isReady && playAgain(), "loud");
  const buttons = make("div", { class: "answers" });

  let last = game; // the last reply
  let turns = 0;
  let isReady = true;
  let readiness;

  const canPick = () => !last.done && (!isOracle || last.guess !== undefined);

  function pick(place) {
    return isReady && canPick() && send({ pick: place });
  }

  function setReady(is) {
    clearTimeout(readiness);
    isReady = is;
    for (const control of [...answers, agree, again, ...picks]) control.ariaDisabled = !is;
  }

  function choices() {
    if (last.done) return [again];
    if (!isOracle) return [];
    return canPick() ? [agree] : answers;
  }

  function show(reply) {
    last = reply;
    log.add("agent", reply.text);
    if (reply.warning) log.add("note warning", reply.warning);
    if (isOracle && canPick()) log.add("note", "If it was another, click yours in the picture.");
    picture.show(reply, canPick());
    reply.belief.forEach((belief, place) => {
      meters[place].value = belief;
      picks[place].disabled = !canPick();
    });
    form.hidden = Boolean(reply.done);
    const [first] = choices();
    buttons.hidden = !first;
    if (first !== buttons.children[0]) buttons.replaceChildren(...choices());
    if (buttons.isConnected) offerFocus(first, { preventScroll: true });
  }

  function add({ user, agent }) {
    turns += 1;
    log.add("user", user.text ?? `Number ${user.pick + 1}`);
    show(agent);
  }

  // The turns that the server has and this page lacks: their replies were lost, or another tab took them.
  async function missedTurns() {
    const stored = await readDialogue(game.id).catch(() => null);
    return stored?.turns.slice(turns) ?? [];
  }

  async function send(user) {
    const number = turns;
    setReady(false);
    try {
      const agent = await takeTurn(game.id, number, user, MODEL_SECONDS);
      if (turns === number) add({ user, agent });
    } catch (error) {
      const missed = await missedTurns();
      if (!missed.length) throw error;
      missed.forEach(add);
      if (error.status === 409) throw new Error("An earlier turn had arrived after all. Here is its reply.");
    } finally {
      readiness = setTimeout(() => setReady(true), READING_MS);
    }
  }

  log.add("note", RULES[game.role]);
  show(game);
  game.turns.forEach(add);
  return [
    make("section", { class: "panel scene" }, picture, tools),
    make("div", { class: "side" },
      make("section", { class: "panel talk" }, log, !isOracle && form, buttons),
      panel("The guesser's belief", make("div", { class: "picks" }, picks))),
  ];
}
