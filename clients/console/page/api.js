// Calls to `whorl console`, which passes them on with the operator's credentials.

// Unlike a cookie, this storage is for one port only. The key dies with the console's process.
const KEY = "whorl-key";

export class CallError extends Error {
  /** @param {{code: number, message: string, refusal?: Refusal}} error with a gRPC code */
  constructor({ code, message, refusal }) {
    super(message);
    this.code = code;
    this.refusal = refusal;
  }
}

/** The console itself is gone, or does not know this browser. */
export class ShutOut extends Error {}

/**
 * @param {string} path
 * @param {string} secret
 * @param {string} body
 */
async function post(path, secret, body) {
  const headers = { "Whorl-Secret": secret, "Content-Type": "application/json" };
  const response = await fetch(path, { method: "POST", headers, body }).catch(() => {
    throw new ShutOut("The console has stopped.");
  });
  if (response.status === 403) throw new ShutOut(await response.text());
  if (response.ok) return response;
  if (response.status === 422) throw new CallError(await response.json());
  throw new Error(`the console answered: ${response.statusText}`);
}

/**
 * @template {keyof Replies} Method
 * @param {Method} method
 * @param {object} request
 * @returns {Promise<Replies[Method]>}
 */
export async function call(method, request = {}) {
  const key = localStorage.getItem(KEY) ?? "";
  return (await post(`/api/${method}`, key, JSON.stringify(request))).json();
}

/** Trades the ticket in the page's address, if there is one, for the key. */
export async function redeemTicket() {
  const ticket = location.hash.match(/^#ticket=([\w-]+)/)?.[1];
  if (!ticket) return;
  history.replaceState(null, "", "/");
  try {
    localStorage.setItem(KEY, await (await post("/redeem", ticket, "")).text());
  } catch (refusal) {
    // A second click on the link does no harm in the browser that used it.
    await call("GetConnection").catch(() => Promise.reject(refusal));
  }
}
