import { MODEL_SECONDS } from "./api.js";
import { conversation, openDialogue } from "./conversation.js";
import { cutMark, hint, make, panel } from "./parts.js";

export async function chat(run, reopen, wanted) {
  const replies = make("div", {}, hint("Each decoder's reply appears here."));

  function show({ decoders = {}, cut_decoders: cut = [] }) {
    const card = ([decoder, text]) =>
      make("div", {}, make("dt", {}, decoder), make("dd", {}, text || "…", cut.includes(decoder) && cutMark()));
    replies.replaceChildren(make("dl", { class: "cards" }, Object.entries(decoders).map(card)));
  }

  const dialogue = await openDialogue(run, wanted);
  const talk = conversation(run, dialogue, reopen, { show, options: { compare: true }, seconds: MODEL_SECONDS });
  return [talk.section, make("div", { class: "side" }, panel("Decoders side by side", replies))];
}
