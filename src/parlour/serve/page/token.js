import { composer, hint, panel } from "./parts.js";

// Asks for the token, and then calls `retry`, which throws if the server still refuses.
export function tokenPanel(retry) {
  async function enter(token) {
    sessionStorage.token = token;
    try {
      await retry();
    } catch (error) {
      throw error.status === 401 ? new Error("That is not this server's token.") : error;
    }
  }
  const form = composer("Token", enter, "Enter");
  form.input.type = "password";
  return panel("This server needs a token", hint("It is the PARLOUR_TOKEN that the server was started with."), form);
}
