// The credential, and the calls made with it.

const KEY = "remanent.token";
export const TOKEN = /rmnt_\w+/;

// The server's messages are written for programmers. These take their place, by the error's code.
const IN_PLAIN_WORDS = {
  unauthenticated: "That token is unknown, expired or revoked.",
  permission_denied: "Your token doesn't allow this. Ask the store's owner for access.",
  not_found: "This is no longer stored. It may have been forgotten.",
  conflict: "Someone else changed this after you read it, so nothing was done. Reload to see it as it is now.",
  tampered: "This record doesn't match the signed log, so it is withheld. Status says more.",
  too_large: "That is more than the server accepts.",
  rate_limited: "The server has had too many requests. Try again in a moment.",
  timed_out: "That is taking longer than expected. The work goes on in the background.",
  store_busy: "The store is busy. Try again in a moment.",
};

export const session = Object.assign(new EventTarget(), {
  token: () => sessionStorage.getItem(KEY),

  /** Takes a token, or the whole link that holds one. Says whether there was one. */
  begin(text) {
    const token = text.match(TOKEN)?.[0];
    if (token) sessionStorage.setItem(KEY, token);
    return Boolean(token);
  },

  end(reason = "") {
    sessionStorage.removeItem(KEY);
    session.dispatchEvent(new CustomEvent("end", { detail: reason }));
  },
});

const failure = (status, message, code) => Object.assign(new Error(message), { status, code });

function plain({ code, message }) {
  const named = message.replace(/`(\w+)`/g, (_, name) => name.replaceAll("_", " ")).replace(/ \/openapi\.json .*/, "");
  return IN_PLAIN_WORDS[code] ?? named.charAt(0).toUpperCase() + named.slice(1);
}

export const isRefusal = (error) => error.status === 403;

/** Run an operation. Without a space, the server takes its own. */
export async function call(space, operation, fields = {}) {
  const token = session.token();
  const response = await fetch(`v1/${operation}${space ? `?${new URLSearchParams({ space })}` : ""}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    body: JSON.stringify(fields),
  }).catch(() => {
    throw failure(0, "The server can't be reached. Check that it is still running.");
  });
  const reply = await response.json().catch(() => null);
  if (response.ok && reply) return reply.result;
  const message = reply?.error
    ? plain(reply.error)
    : `The server gave an unreadable reply, with status ${response.status}.`;
  if (response.status === 401 && token === session.token()) session.end(message);
  throw failure(response.status, message, reply?.error?.code);
}
