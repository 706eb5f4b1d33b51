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

const underWay = new Map();

/** A post may change something, so the page is told to look again. One that is under way is not sent twice. */
export function post(path, inputs = {}) {
  const body = JSON.stringify(inputs);
  const request = `${path} ${body}`;
  function ended() {
    underWay.delete(request);
    dispatchEvent(new Event("memorychange"));
  }
  if (!underWay.has(request)) underWay.set(request, call(path, { method: "POST", body }).finally(ended));
  return underWay.get(request);
}
