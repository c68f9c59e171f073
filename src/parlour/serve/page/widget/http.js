// A request to the server. It ends in its answer, or in an error that a person can act on.

const QUICK_SECONDS = 20;

const UNREACHABLE = "The server cannot be reached. Check your connection, then try again.";
const SILENT = "The server did not answer in time. It is safe to try again.";

export async function request(address, { body, method = body ? "POST" : "GET", token, seconds = QUICK_SECONDS } = {}) {
  const headers = {};
  if (body) headers["Content-Type"] = "application/json";
  if (token) headers.Authorization = `Bearer ${token}`;
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), 1000 * seconds);
  let response, text;
  try {
    response = await fetch(address, { method, headers, body: JSON.stringify(body), signal: patience.signal });
    text = await response.text();
  } catch {
    throw new Error(patience.signal.aborted ? SILENT : UNREACHABLE);
  } finally {
    clearTimeout(timer);
  }
  const content = parsed(text);
  if (response.ok && content) return content;
  const message = content?.detail
    ? `The server says: ${content.detail}.`
    : `The server is not working (status ${response.status}). Try again in a moment.`;
  // A status counts only if the refusal is the server's own, and not a proxy's.
  throw Object.assign(new Error(message), { status: content?.detail && response.status });
}

export function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

// A turn is named by its number. Sent again, it gets its first reply, and does not run twice.
// If the dialogue has turns that this page has not shown, it is refused with status 409.
export const numbered = (turn, number) => ({ ...turn, request_id: `page-${number}`, after: number });

// For `catch`: null if the server has no such thing, and any other failure again.
export function nullIfMissing(error) {
  if (error.status === 404) return null;
  throw error;
}
