// Holds the sign-in, and fetches the page that the address names. The key lives in
// localStorage, which, unlike a cookie, no other port of this host ever receives.

export const SILENCE = 40_000; // ms; the server speaks every 15 s
export const one = (selector) => document.querySelector(selector);
export const parse = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");
export const isOurs = (response, type) => response.headers.get("Content-Type")?.startsWith(type); // and not a proxy's error page

// A call with no key at all would be answered with the door.
export const call = (url, options) => fetch(url, { headers: { "Nod-Key": localStorage.nodKey ?? "none" }, ...options });

// submit posts a form's fields, and returns nod's answer in words.
export async function submit(url, fields) {
  const response = await call(url, { method: "POST", body: new URLSearchParams(fields), signal: AbortSignal.timeout(SILENCE) });
  if (!isOurs(response, "text/plain")) throw new Error(response.statusText);
  return { ok: response.ok, status: response.status, text: await response.text() };
}

export async function save(response) {
  const link = document.createElement("a");
  link.download = response.headers.get("Content-Disposition").split('"')[1];
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), SILENCE);
}

function reveal(selector, problem = "") {
  const panel = one(selector);
  panel.hidden = one("main").hidden = false;
  panel.querySelector("[role=alert]").textContent = problem;
  panel.querySelector("input")?.focus();
  document.title = `${panel.querySelector("h1").textContent} · nod`;
}

// signIn returns what went wrong, if anything did.
async function signIn(fields) {
  const { ok, text } = await submit("/signin", fields).catch(() => ({ text: "nod did not answer. Try again." }));
  if (!ok) return text;
  localStorage.nodKey = text;
}

async function askForToken(problem) {
  const form = one("#signin");
  form.onsubmit = (event) => event.preventDefault();
  do {
    reveal("#signin", problem);
    await new Promise((resolve) => form.addEventListener("submit", resolve, { once: true }));
  } while ((problem = await signIn(new FormData(form))));
}

// followLink uses the code of a sign-in link. A spent one does no harm to a browser that is signed in.
async function followLink() {
  const code = new URLSearchParams(location.search).get("code");
  if (document.prerendering) await new Promise((resolve) => document.addEventListener("prerenderingchange", resolve));
  history.replaceState(null, "", "/");
  if (code) return signIn({ code });
}

async function enter() {
  let problem = location.pathname === "/signin" ? await followLink() : undefined;
  let response;
  while ((response = await call(location)).status === 401) {
    await askForToken(problem ?? (localStorage.nodKey && "Your sign-in has ended. Sign in again to carry on."));
    problem = undefined;
  }
  if (response.headers.has("Content-Disposition")) {
    await save(response);
    response = await call("/");
    history.replaceState(null, "", "/");
  }
  const fresh = await parse(response);
  document.title = fresh.title;
  document.body.replaceWith(fresh.body);
}

// All tabs follow when one signs in or out.
addEventListener("storage", () => location.reload());
// A page that Back brings out of the browser's cache may have outlived its sign-in.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

try {
  await enter();
  // The page came too late for the browser to restore its place.
  if (performance.getEntriesByType("navigation")[0]?.type === "back_forward") scrollTo(0, sessionStorage[location.href]);
  addEventListener("pagehide", () => (sessionStorage[location.href] = scrollY));
} catch (error) {
  one("#signin").hidden = true;
  reveal("#trouble", error.message);
}
