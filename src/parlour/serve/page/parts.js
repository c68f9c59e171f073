// What every view is built from. Text only ever enters the page as text nodes.

const SVG = new Set(["svg", "g", "polygon", "image", "text", "line"]);

export function make(tag, attributes = {}, ...children) {
  const node = SVG.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), guarded(value));
    else if (value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

export function guarded(action) {
  return async (...given) => {
    try {
      await action(...given);
    } catch (error) {
      document.querySelector("#trouble").textContent = error.message;
    }
  };
}

export async function api(path, body, method = body ? "POST" : "GET") {
  document.querySelector("#trouble").textContent = "";
  const headers = { "Content-Type": "application/json" };
  if (sessionStorage.token) headers.Authorization = `Bearer ${sessionStorage.token}`;
  const send = () => fetch(`api/${path}`, { method, headers, body: JSON.stringify(body) });
  // A turn carries an id, so sending it twice does no harm.
  const response = await send().catch((error) => (body?.request_id ? send() : Promise.reject(error)));
  const content = await response.json().catch(() => ({ detail: response.statusText }));
  if (!response.ok) throw Object.assign(new Error(content.detail), { status: response.status });
  return content;
}

export const takeTurn = (id, turn) =>
  api(`dialogues/${id}/turns`, { ...turn, request_id: crypto.getRandomValues(new Uint32Array(4)).join("-") });

// The dialogue that this tab last had with a run, or else a new one.
export async function dialogueWith(run, afresh) {
  const key = `dialogue ${run.name}`;
  const earlier = !afresh && sessionStorage[key] && (await api(`dialogues/${sessionStorage[key]}`).catch(() => null));
  const dialogue = earlier || { turns: [], ...(await api("dialogues", { run: run.name })) };
  sessionStorage[key] = dialogue.id;
  return dialogue;
}

export const button = (label, onclick, kind = "quiet") =>
  make("button", { type: "button", class: kind, onclick }, label);

export const panel = (title, ...children) =>
  make("section", { class: "panel" }, make("h2", {}, title), ...children);

export const hint = (text) => make("p", { class: "hint" }, text);

export function transcript() {
  const list = make("ol", { class: "transcript", role: "log", "aria-label": "Dialogue", tabindex: 0 });
  list.add = (speaker, ...content) => {
    list.append(make("li", { class: speaker, dir: "auto" }, ...content));
    list.scrollTop = list.scrollHeight;
  };
  return list;
}

export function composer(label, send, verb = "Send") {
  const input = make("input", { "aria-label": label, placeholder: label, maxlength: 2000, autocomplete: "off", dir: "auto" });
  const submit = make("button", { class: "loud" }, verb);
  const form = make("form", { class: "composer", onsubmit }, input, submit);
  async function onsubmit(event) {
    event.preventDefault();
    const text = input.value.trim();
    if (!text || submit.disabled) return;
    [input.value, submit.disabled] = ["", true];
    try {
      await send(text);
    } catch (error) {
      input.value ||= text;
      throw error;
    } finally {
      submit.disabled = false;
    }
  }
  form.say = (text) => {
    input.value = text;
    form.requestSubmit();
    input.focus();
  };
  return form;
}

export function uploader(label, accept, use) {
  const input = make("input", { type: "file", accept, onchange });
  const wrapper = make("label", { class: "upload" }, label, input);
  async function onchange() {
    const [file] = input.files;
    if (!file) return;
    const address = await new Promise((onload) => {
      const reader = new FileReader();
      reader.onload = () => onload(reader.result);
      reader.readAsDataURL(file);
    });
    wrapper.ariaBusy = true;
    await use(address.split(",")[1], file).finally(() => ([wrapper.ariaBusy, input.value] = [false, ""]));
  }
  return wrapper;
}
