// Calls the server. The token travels in a header and never in a cookie, so no other site can use it.

const TOKEN_KEY = "topictree-token";
const TIMEOUT_MS = 60_000;

export class Refusal extends Error {
  constructor({ code, reason, message }) {
    super(`${message[0].toUpperCase()}${message.slice(1)}${message.endsWith(".") ? "" : "."}`);
    Object.assign(this, { code, reason });
  }
}

export const setToken = (token) => sessionStorage.setItem(TOKEN_KEY, token);

/** Requests and answers are the messages of the gRPC API, with the same field names. */
export async function call(method, request = {}) {
  const token = sessionStorage.getItem(TOKEN_KEY);
  let response, answer;
  try {
    response = await fetch(`api/${method}`, {
      method: "POST",
      headers: {
        "Content-Type": "application/json",
        ...(token && { Authorization: `Bearer ${token}` }),
      },
      body: JSON.stringify(request),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    answer = await response.json();
  } catch {
    throw new Refusal({ code: "UNAVAILABLE", message: "the server does not answer" });
  }
  if (!response.ok) throw new Refusal(answer);
  return answer;
}
