// Calls the server. The token travels in a header and never in a cookie, so no other site can use it.

const TOKEN_KEY = "topictree-token";
const [PATIENCE_MS, REPEAT_MS, TIMEOUT_MS] = [3000, 5000, 60_000];
const NO_ANSWER = { code: "UNAVAILABLE", message: "the server does not answer" };
const FAILED = { code: "INTERNAL", message: "the server failed, and its log says why" };
// A follower takes over from a dead writer within seconds, so a change waits for that.
const TAKING_OVER = ["NOT_WRITER", "WRITER_UNREACHABLE"];
const [TAKEOVER_MS, RETRY_MS] = [15_000, 500];
const NO_WRITER = "the server that makes the changes cannot be reached, so try again in a moment";
// For the errors whose own messages are meant for programmers.
const PLAIN_WORDS = {
  ...Object.fromEntries(TAKING_OVER.map((reason) => [reason, NO_WRITER])),
  INVALID_PAGE_TOKEN: "this address has a mistake in it",
  INVALID_TIME: "that date is out of range",
  MALFORMED_REQUEST: "this address has a mistake in it",
  REVISION_NOT_REACHED: "this server is still catching up with your change",
  ROLE_TOO_LOW: "your token lets you look, but not change anything",
  THEME_MERGED: "that theme has been merged into another since this page was loaded: refresh it",
  TOPIC_MERGED: "that topic has been merged into another since this page was loaded: refresh it",
  STORE_UNAVAILABLE: "the server cannot reach its store, so nothing can be changed for now",
};

export class Refusal extends Error {
  constructor({ code, reason, message }) {
    const words = PLAIN_WORDS[reason] ?? message;
    super(`${words[0].toUpperCase()}${words.slice(1)}${words.endsWith(".") ? "" : "."}`);
    Object.assign(this, { code, reason });
  }
}

export const token = () => sessionStorage.getItem(TOKEN_KEY);

export const setToken = (value) => sessionStorage.setItem(TOKEN_KEY, value);

/** Loading the page again leaves nothing of what the token has shown. */
export function signOut() {
  sessionStorage.removeItem(TOKEN_KEY);
  location.reload();
}

/** The calls that have waited too long. The window gets a "delay" event when that changes. */
export const lateCalls = new Set();

/** Requests and answers are the messages of the gRPC API, with the same field names. */
export async function call(method, request = {}) {
  const timer = setTimeout(() => {
    lateCalls.add(timer);
    dispatchEvent(new Event("delay"));
  }, PATIENCE_MS);
  const done = new AbortController();
  async function attempt(wait) {
    const signal = AbortSignal.any([done.signal, AbortSignal.timeout(wait)]);
    const end = performance.now() + TAKEOVER_MS;
    for (;;) {
      try {
        const response = await post(method, "application/json", JSON.stringify(request), signal);
        return await response.json().catch(refuse(NO_ANSWER));
      } catch (refusal) {
        if (!TAKING_OVER.includes(refusal.reason) || performance.now() > end) throw refusal;
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
  }
  let repeater;
  // A connection may be dead though the server is back, so a question is also asked afresh.
  const again = new Promise((resolve) => {
    if (request.request_id) return;
    repeater = setInterval(() => attempt(REPEAT_MS).then(resolve, () => {}), REPEAT_MS);
  });
  try {
    return await Promise.race([attempt(TIMEOUT_MS), again]);
  } finally {
    done.abort();
    clearInterval(repeater);
    clearTimeout(timer);
    if (lateCalls.delete(timer)) dispatchEvent(new Event("delay"));
  }
}

/** Sends a file after a plan for it, and gives each line of the answer as it comes. */
export async function* send(method, plan, file, signal) {
  const body = new Blob([JSON.stringify({ ...plan, name: file.name }), "\n", file]);
  const response = await post(method, "application/octet-stream", body, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", done = false; !done;) {
    const piece = await reader.read().catch(refuse(NO_ANSWER));
    const lines = (rest + (piece.value ?? "\n")).split("\n");
    [rest, done] = [lines.pop(), piece.done];
    yield* lines.filter(Boolean).map((line) => JSON.parse(line));
  }
}

async function post(method, type, body, signal) {
  const headers = { "Content-Type": type, ...(token() && { Authorization: `Bearer ${token()}` }) };
  const response = await fetch(`api/${method}`, { method: "POST", headers, body, signal }).catch(
    refuse(NO_ANSWER),
  );
  if (response.ok) return response;
  // An answer that is not JSON comes from a fault, or from a proxy with no server behind it.
  throw new Refusal(
    await response.json().catch(refuse(response.status > 500 ? NO_ANSWER : FAILED)),
  );
}

const refuse = (refusal) => () => {
  throw new Refusal(refusal);
};

/** For `catch`: a refusal with one of these codes gives undefined. */
export const unless =
  (...codes) =>
  (refusal) => {
    if (!codes.includes(refusal.code)) throw refusal;
  };
