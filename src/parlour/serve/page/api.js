// The page's requests, with the token if this tab has been given it.

import { nullIfMissing, numbered, request } from "./widget/http.js";

export const MODEL_SECONDS = 180; // a large model may take minutes on a CPU

// The link that `serve` prints has the token after a #, which browsers send to nobody.
const linkedToken = new URLSearchParams(location.hash.slice(1)).get("token");
if (linkedToken) {
  sessionStorage.token = linkedToken;
  history.replaceState(null, "", location.pathname);
}

export const api = (path, options) => request(`api/${path}`, { ...options, token: sessionStorage.token });

export const takeTurn = (id, number, turn, seconds) => api(`dialogues/${id}/turns`, { body: numbered(turn, number), seconds });

// The dialogue with its turns and bookings, or null if the server has no such dialogue.
export const readDialogue = (id) => api(`dialogues/${id}`).catch(nullIfMissing);
