// A dialogue's transcript and its text box. The browser tab remembers the dialogue and the draft.

import { api, readDialogue, takeTurn } from "./api.js";
import { button, composer, make, transcript } from "./parts.js";

const MOVED_ON = "The dialogue had gone further than this page showed. Read the last reply, then send again if you still want to.";

// `wanted` is a dialogue's id, or "new". By default it is the one that this tab last had with the run.
// Only the server's word that it has no such dialogue begins another; any other failure is thrown.
export async function openDialogue(run, wanted) {
  const key = `dialogue ${run.name}`;
  const id = wanted ?? sessionStorage[key];
  let dialogue = id && id !== "new" ? await readDialogue(id) : null;
  dialogue ??= { turns: [], bookings: [], ...(await api("dialogues", { body: { run: run.name } })) };
  sessionStorage[key] = dialogue.id;
  return dialogue;
}

// `show` is called with each reply, old or new, and `settle` after each new one.
export function conversation(run, dialogue, reopen, { show, settle, beforeSending, options, seconds }) {
  const log = transcript();
  const form = composer("Say something", send);
  const draftKey = `draft ${run.name}`;
  let shown = 0;

  function saveDraft() {
    sessionStorage[draftKey] = JSON.stringify({ id: dialogue.id, number: shown, text: form.input.value });
  }

  function add({ user, agent }) {
    log.add("user", user.text ?? inWords(user.acts));
    log.add("agent", agent.text || "…");
    if (agent.cut) log.add("note", "This reply was cut at the length limit.");
    shown += 1;
    show(agent);
  }

  // Shows the turns that came from elsewhere: another tab, a Cancel button, or a reply that was lost.
  async function catchUp() {
    const { turns } = await api(`dialogues/${dialogue.id}`);
    turns.slice(shown).forEach(add);
    settle?.();
  }

  async function send(text) {
    const number = shown;
    saveDraft();
    beforeSending?.();
    try {
      const agent = await takeTurn(dialogue.id, number, { text, ...options }, seconds);
      if (shown === number) add({ user: { text }, agent });
      settle?.();
    } catch (error) {
      if (error.status !== 409) throw error;
      await catchUp();
      throw new Error(MOVED_ON);
    }
  }

  if (dialogue.text) log.add("agent", dialogue.text);
  dialogue.turns.forEach(add);

  const draft = JSON.parse(sessionStorage[draftKey] ?? "{}");
  const wasDelivered = draft.id === dialogue.id && dialogue.turns[draft.number]?.user.text === draft.text.trim();
  form.input.addEventListener("input", saveDraft);
  form.fill(wasDelivered ? "" : (draft.text ?? ""));

  const toolbar = make("div", { class: "toolbar" }, make("h2", {}, "Dialogue"), button("New dialogue", () => reopen("new")));
  return { section: make("section", { class: "panel talk" }, toolbar, log, form), form, catchUp };
}

function inWords(acts) {
  const [intent, , , reference] = acts[0] ?? [];
  return acts.length === 1 && intent === "Cancel" ? `Cancel ${reference}` : JSON.stringify(acts);
}
