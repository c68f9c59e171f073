import { api, MODEL_SECONDS } from "./api.js";
import { composer, hint, make, panel, uploader } from "./parts.js";

async function predict(run, given) {
  const { outputs } = await api("predictions", { body: { run: run.name, ...given }, seconds: MODEL_SECONDS });
  return outputs;
}

export function caption(run) {
  const result = make("figure", { "aria-live": "polite" });
  const isPhoto = run.takes === "photo";
  const choose = uploader(isPhoto ? "Choose a photo" : "Choose a COCO file of boxes", isPhoto ? "image/*" : ".json",
    async (file, chosen) => {
      const captions = (await predict(run, { file })).slice(0, 20).map((text) => make("figcaption", {}, text));
      result.replaceChildren(isPhoto ? make("img", { src: URL.createObjectURL(chosen), alt: "" }) : "", ...captions);
    });
  return [panel("Caption", choose, result)];
}

function tree(brackets) {
  const open = [make("div")];
  for (const [, label, word] of brackets.matchAll(/\((\S*)|([^\s()]+)|\)/g)) {
    if (label !== undefined) {
      const children = make("div");
      open.at(-1).append(make("div", { class: "node" }, make("b", {}, label), children));
      open.push(children);
    } else if (word) open.at(-1).append(make("span", {}, word));
    else if (open.length > 1) open.pop();
  }
  return open[0];
}

export function parse(run) {
  const result = make("div", { "aria-live": "polite" }, hint("Its tree appears here."));
  const form = composer("Type a sentence", async (text) => {
    const [brackets] = await predict(run, { text });
    result.replaceChildren(make("div", { class: "tree scroll", tabindex: 0 }, tree(brackets)), make("code", {}, brackets));
  }, "Parse");
  return [panel("Parse", form, result)];
}

export function speech(run) {
  const result = make("div", { "aria-live": "polite" });
  const choose = uploader("Choose a recording", "audio/*,.sph", async (file, chosen) => {
    const [phones] = await predict(run, { file });
    const cells = phones.map(({ phone, start, end }) => {
      const cell = make("li", { title: `${start} to ${end} s` }, make("b", {}, phone), make("small", {}, start.toFixed(2)));
      cell.style.flexBasis = `${40 * (end - start)}rem`;
      return cell;
    });
    result.replaceChildren(make("audio", { controls: true, src: URL.createObjectURL(chosen) }), make("ol", { class: "phones" }, cells));
  });
  return [panel("Phones", choose, result)];
}

// For a task that has no view of its own.
export function other(run) {
  const result = make("div", { "aria-live": "polite" });
  const show = async (given) =>
    result.replaceChildren(...(await predict(run, given)).map((output) => make("code", {}, JSON.stringify(output))));
  const form = run.takes === "text"
    ? composer("Type an input", (text) => show({ text }), "Run")
    : uploader("Choose a file", "", (file) => show({ file }));
  return [panel(run.kind, form, result)];
}
