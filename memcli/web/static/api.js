// Calls to the server, and the token that they carry.

/** Move the link's token out of the address bar and the history. It lasts as long as the tab. */
export function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  sessionStorage.setItem("token", token);
  history.replaceState(null, "", location.pathname);
}

async function call(path, options = {}) {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem("token")}`, "Content-Type": "application/json" };
  const reply = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("mem serve does not answer. Is it still running?");
  });
  if (reply.status === 401) throw new Error("Open the link that mem serve printed. Each start makes a new one.");
  const body = await reply.json().catch(() => ({ message: `The server answered ${reply.status}.` }));
  if (!reply.ok) throw new Error(body.message);
  return body;
}

export const queryOf = (inputs) => new URLSearchParams(Object.entries(inputs).filter(([, value]) => value)).toString();

export const get = (path, inputs = {}) => call(`${path}?${queryOf(inputs)}`);

/** A post changes something, or is declined since something has changed. Either way the page is told to look again. */
export const post = (path, inputs = {}) =>
  call(path, { method: "POST", body: JSON.stringify(inputs) }).finally(() => dispatchEvent(new Event("memorychange")));
