// The credential, and the calls made with it.

const KEY = "remanent.token";

export const session = Object.assign(new EventTarget(), {
  token: () => sessionStorage.getItem(KEY),

  /** Takes a token, or the whole link that holds one. Says whether there was one. */
  begin(text) {
    const token = text.match(/rmnt_\w+/)?.[0];
    if (token) sessionStorage.setItem(KEY, token);
    return Boolean(token);
  },

  end(reason = "") {
    sessionStorage.removeItem(KEY);
    session.dispatchEvent(new CustomEvent("end", { detail: reason }));
  },
});

const failure = (status, message) => Object.assign(new Error(message), { status });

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
  const message = reply?.error?.message ?? `The server gave an unreadable reply, with status ${response.status}.`;
  if (response.status === 401 && token === session.token()) session.end(message);
  throw failure(response.status, message);
}
