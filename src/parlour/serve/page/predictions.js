// The views of models that take one input at a time. The browser tab remembers the last prediction.

import { api, MODEL_SECONDS } from "./api.js";
import { composer, cutMark, hint, inBase64, make, panel, uploader } from "./parts.js";

const MAX_OUTPUTS = 20; // a file may hold many examples
const PREVIEW_HEIGHT = 416;
const TREEBANK_ESCAPES = { "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}", "``": "“", "''": "”" };

// `draw` makes what is shown of a prediction. `predict` takes the input, and what else to keep of it.
function predictions(run, draw, ...placeholder) {
  const key = `prediction ${run.name}`;
  const result = make("div", { class: "result", "aria-live": "polite" }, placeholder);
  let asked = 0;

  async function predict(given, about = {}) {
    const number = ++asked;
    const { outputs, cut } = await api("predictions", { body: { run: run.name, ...given }, seconds: MODEL_SECONDS });
    if (number !== asked) return;
    const { file, ...kept } = about; // a file is too large to keep
    const prediction = { outputs: outputs.slice(0, MAX_OUTPUTS), cut, ...kept };
    result.replaceChildren(...draw(prediction, file));
    sessionStorage[key] = JSON.stringify(prediction);
  }

  if (sessionStorage[key]) result.replaceChildren(...draw(JSON.parse(sessionStorage[key])));
  return { result, predict };
}

// A small copy of a photo, or null if it is of a kind that the browser cannot show.
async function previewOf(file) {
  const bitmap = await createImageBitmap(file).catch(() => null);
  if (!bitmap) return null;
  const scale = Math.min(1, PREVIEW_HEIGHT / bitmap.height, (2 * PREVIEW_HEIGHT) / bitmap.width);
  const canvas = make("canvas", { width: Math.ceil(scale * bitmap.width), height: Math.ceil(scale * bitmap.height) });
  canvas.getContext("2d").drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL("image/webp");
}

export function caption(run) {
  const { result, predict } = predictions(run, ({ outputs, cut, name, preview }) => [
    make("figure", {},
      preview ? make("img", { src: preview, alt: name }) : hint(name),
      make("figcaption", {}, outputs.map((text, place) => make("p", {}, text, cut[place] && cutMark())))),
  ]);
  const use = async (file) => predict({ file: await inBase64(file) }, { name: file.name, preview: await previewOf(file) });
  const choose = run.takes === "photo"
    ? uploader("Choose a photo", "image/*,.heic", use)
    : uploader("Choose a COCO file of boxes", ".json", use);
  return [panel("Caption", choose, result)];
}

// The parser gives no parts of speech, and writes XX in the place of each.
function tree(brackets) {
  const open = [make("div")];
  for (const [, word, label] of brackets.matchAll(/\(XX ([^\s()]+)\)|\(([^\s()]*)|\)/g)) {
    if (word) {
      open.at(-1).append(make("span", {}, word.replace(/-[LR][RSC]B-|^``$|^''$/g, (escape) => TREEBANK_ESCAPES[escape])));
    } else if (label !== undefined) {
      const children = make("div");
      open.at(-1).append(make("div", { class: "node" }, make("b", {}, label), children));
      open.push(children);
    } else if (open.length > 1) open.pop();
  }
  return open[0];
}

export function parse(run) {
  const draw = ({ outputs: [brackets] }) => [
    make("div", { class: "tree scroll", tabindex: 0 }, tree(brackets)),
    make("details", {}, make("summary", {}, "In the Penn Treebank's format"), make("code", {}, brackets)),
  ];
  const { result, predict } = predictions(run, draw, hint("Its tree appears here."));
  return [panel("Parse", composer("Type a sentence", (text) => predict({ text }), "Parse"), result)];
}

function phoneCell({ phone, start, end }) {
  const cell = make("li", { title: `${start} to ${end} s` }, make("b", {}, phone), make("small", {}, start.toFixed(2)));
  cell.style.flexBasis = `${40 * (end - start)}rem`;
  return cell;
}

export function speech(run) {
  const { result, predict } = predictions(run, ({ outputs: [phones], name }, file) => [
    file ? make("audio", { controls: true, src: URL.createObjectURL(file) }) : hint(name),
    make("ol", { class: "phones" }, phones.map(phoneCell)),
  ]);
  const use = async (file) => predict({ file: await inBase64(file) }, { name: file.name, file });
  return [panel("Phones", uploader("Choose a recording", "audio/*,.sph", use), result)];
}

// For a task that has no view of its own.
export function other(run) {
  const { result, predict } = predictions(run, ({ outputs, cut }) =>
    outputs.map((output, place) => make("p", {}, make("code", {}, JSON.stringify(output)), cut[place] && cutMark())));
  const form = run.takes === "text"
    ? composer("Type an input", (text) => predict({ text }), "Run")
    : uploader("Choose a file", "", async (file) => predict({ file: await inBase64(file) }));
  return [panel(run.kind, form, result)];
}
