// What every view is built from. Text only ever enters the page as text nodes.

const SVG = new Set(["svg", "g", "polygon", "image", "text", "line", "circle"]);
const MAX_UPLOAD_MB = 25; // what the server takes, once it is in base64
const main = document.querySelector("main");
const trouble = document.querySelector("#trouble");

export function make(tag, attributes = {}, ...children) {
  const node = SVG.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), guarded(value, node));
    else if (value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

// An action whose failure is shown beside the control that began it.
function guarded(action, control) {
  return async (...given) => {
    complain("");
    try {
      await action(...given);
    } catch (error) {
      complain(error.message, control);
    }
  };
}

// The message goes next to the control, since a phone shows little else, least of all with its keyboard up.
export function complain(message, control) {
  trouble.textContent = message;
  if (!message) return;
  const place = control?.isConnected && control.closest(".composer, .toolbar, .answers, .chips, .picks, .bookings, .upload");
  (place || main).before(trouble);
  trouble.scrollIntoView({ block: "nearest" });
}

// Whatever a reply or a load brings may have the focus only if nothing else has it. Otherwise the
// user's next key would go to a control that they did not choose.
export function offerFocus(element, options) {
  const holder = document.activeElement;
  if (holder === document.body || holder.disabled || !holder.checkVisibility()) element?.focus(options);
}

export const button = (label, onclick, kind = "quiet") =>
  make("button", { type: "button", class: kind, onclick }, label);

export const panel = (title, ...children) =>
  make("section", { class: "panel" }, make("h2", {}, title), ...children);

export const hint = (text) => make("p", { class: "hint" }, text);

export const cutMark = () => make("small", { class: "cut" }, " (cut at the length limit)");

export function transcript() {
  const log = make("div", { class: "transcript", role: "log", "aria-label": "Dialogue", tabindex: 0 });
  log.add = (speaker, text) => log.append(make("p", { class: speaker, dir: "auto" }, text));
  const showLast = () => (log.scrollTop = log.scrollHeight);
  new MutationObserver(showLast).observe(log, { childList: true });
  new ResizeObserver(showLast).observe(log);
  return log;
}

// What is typed stays in the box until `send` has succeeded.
export function composer(label, send, verb = "Send") {
  const input = make("input", { "aria-label": label, placeholder: label, maxlength: 2000, autocomplete: "off", dir: "auto" });
  const submit = make("button", { class: "loud" }, verb);
  const form = make("form", { class: "composer", onsubmit }, input, submit);
  let isSending = false;

  async function onsubmit(event) {
    event.preventDefault();
    const typed = input.value;
    if (!typed.trim() || isSending) return;
    setSending(true);
    try {
      await send(typed.trim());
    } finally {
      setSending(false);
    }
    if (input.value.startsWith(typed)) form.fill(input.value.slice(typed.length));
  }

  function setSending(is) {
    isSending = is;
    submit.ariaDisabled = is; // a disabled button would lose the focus
    submit.textContent = is ? "Waiting…" : verb;
  }

  form.input = input;
  form.fill = (text) => {
    input.value = text;
    input.dispatchEvent(new Event("input"));
  };
  form.say = (text) => {
    if (isSending) return;
    form.fill(text);
    form.requestSubmit();
    input.focus();
  };
  return form;
}

// Resolves to whether the answer is yes. The safe answer has the focus, and Escape gives it too.
export function confirmed(question, yes, no) {
  return new Promise((resolve) => {
    const dialog = make("dialog", { "aria-labelledby": "question" },
      make("p", { id: "question", dir: "auto" }, question),
      make("div", { class: "answers" },
        make("button", { class: "quiet", autofocus: true, onclick: () => dialog.close() }, no),
        button(yes, () => dialog.close("yes"), "loud")));
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
    document.body.append(dialog);
    dialog.showModal();
  });
}

export function uploader(label, accept, use) {
  const input = make("input", { type: "file", accept, onchange });
  const wrapper = make("label", { class: "upload" }, label, input);

  async function onchange() {
    const [file] = input.files;
    if (!file) return;
    wrapper.ariaBusy = true;
    try {
      if (!file.size) throw new Error(`${file.name} is empty.`);
      if (file.size > 1e6 * MAX_UPLOAD_MB) throw new Error(`${file.name} is too large. A file may have ${MAX_UPLOAD_MB} MB.`);
      await use(file);
    } finally {
      wrapper.ariaBusy = false;
      input.value = "";
    }
  }

  return wrapper;
}

export function inBase64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1]);
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsDataURL(file);
  });
}
