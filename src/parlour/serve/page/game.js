import { api, MODEL_SECONDS, takeTurn } from "./api.js";
import { button, composer, hint, make, offerFocus, panel, transcript, uploader } from "./parts.js";

function picture({ photo, size: [width, height], objects }) {
  const shapes = objects.map(({ polygons }, place) => {
    const points = polygons[0].split(" ").map(Number);
    const [x, y] = [0, 1].map((axis) => Math.min(...points.filter((_, at) => at % 2 === axis)));
    const size = Math.max(width, height) / 28;
    const label = make("text", { x: x + size / 4, y: y + size, "font-size": size }, place + 1);
    return make("g", {}, polygons.map((points) => make("polygon", { points })), label);
  });
  const image = make("image", { href: photo, width, height });
  return [make("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "The scene" }, image, shapes), shapes];
}

export async function guesswhat(run, reopen, role = "oracle", photo = null) {
  const roles = { oracle: "I answer", questioner: "I ask" };
  const tools = make("div", { class: "chips" },
    Object.entries(roles).map(([name, label]) =>
      make("button", { class: "quiet", "aria-pressed": `${name === role}`, onclick: () => reopen(name, photo) }, label)),
    uploader("Your photo", "image/*", (file) => reopen(role, file)),
    run.draws && button("New drawing", () => reopen(role)));
  if (!photo && !run.draws) return [panel("GuessWhat?!", hint("Choose a photo with a few things in it."), tools)];

  const game = await api("dialogues", { body: { run: run.name, role, photo }, seconds: MODEL_SECONDS });
  const [scene, shapes] = picture(game);
  const list = transcript();
  const meters = game.objects.map(() => make("meter", { "aria-label": "Belief" }));
  const picks = game.objects.map(({ category }, place) =>
    make("button", { class: "pick", onclick: () => send({ pick: place }, `Number ${place + 1}`) }, `${place + 1} ${category}`, meters[place]));
  const answers = make("div", { class: "answers" }, ["Yes", "No", "N/A"].map((text) => button(text, () => send({ text }), "loud")));
  const controls = role === "oracle" ? answers : composer("Ask a question of yes or no", (text) => send({ text }), "Ask");

  let isWaiting = false;
  let turns = 0;

  function show(reply) {
    list.add("agent", reply.text);
    const mustAnswer = role === "oracle" && reply.guess === undefined;
    reply.belief.forEach((belief, place) => {
      meters[place].value = belief;
      picks[place].disabled = Boolean(reply.done) || mustAnswer;
      shapes[place].setAttribute("fill-opacity", 0.55 * belief);
      shapes[place].setAttribute("class", place === reply.target ? "target" : place === reply.guess ? "guess" : "");
    });
    controls.hidden = Boolean(reply.done) || (role === "oracle" && !mustAnswer);
    if (controls.hidden) offerFocus(reply.done ? tools.lastChild : picks[reply.guess]);
  }

  async function send(turn, words = turn.text) {
    if (isWaiting) return; // a second click would answer a question not yet seen
    isWaiting = true;
    try {
      add(words, await takeTurn(game.id, turns, turn, MODEL_SECONDS));
    } catch (error) {
      if (error.status !== 409) throw error;
      const { user, agent } = (await api(`dialogues/${game.id}`)).turns[turns];
      add(user.text ?? `Number ${user.pick + 1}`, agent);
      throw new Error("Your earlier turn had arrived after all. Here is its reply.");
    } finally {
      isWaiting = false;
    }
  }

  function add(words, reply) {
    turns += 1;
    list.add("user", words);
    show(reply);
  }

  if (role === "oracle") list.add("agent", "Think of one of the numbered objects.");
  show(game);
  const advice = role === "oracle" ? "When it has guessed, pick yours." : "Pick one to guess.";
  return [
    make("section", { class: "panel scene" }, scene, tools),
    make("div", { class: "side" },
      make("section", { class: "panel talk" }, list, controls),
      panel("The guesser's belief", hint(advice), make("div", { class: "picks" }, picks))),
  ];
}
