// Keeps a page of the console up to date, and posts its buttons without leaving it.

import { SILENCE, call, isOurs, one, parse, save, submit } from "./door.js"; // which first puts the page in place

const WARY = 1_000; // ms for which a button is off after it took another's place
const LINGER = 5_000; // ms for which an answered card stays, at least
const MAX_CARDS = 100; // as many as the server follows for one page

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const page = document.body.dataset;

// Words

let toastTimer;
function toast(message, bad) {
  const box = one("#toast");
  box.textContent = message;
  box.className = bad ? "bad" : "";
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.textContent = ""), bad ? 10_000 : 3_000);
}

function showCount(waiting) {
  document.title = (waiting ? `(${waiting}) ` : "") + page.title;
  one("#waiting").textContent = waiting.toLocaleString("en");
  one("#waiting").hidden = !waiting;
}

function showOffline(offline) {
  const text = offline ? "Reconnecting…" : "";
  if (one("#offline").textContent !== text) one("#offline").textContent = text;
}

const skew = page.now - Date.now(); // deadlines go by the server's clock
function showTimes(root = document) {
  for (const time of all("time:not([data-exact])", root)) {
    const seconds = (Date.parse(time.dateTime) - Date.now() - skew) / 1000;
    const far = Math.abs(seconds);
    const [size, unit] = far < 3570 ? [60, "min"] : far < 172_800 ? [3600, "h"] : [86_400, "days"];
    const span = `${Math.round(far / size)} ${unit}`;
    if (seconds > 2) time.textContent = far < 60 ? "in under a minute" : `in ${span}`;
    else time.textContent = far < 60 ? "just now" : `${span} ago`;
  }
}

// Changing the page

const purpose = (control) => (control.form ? control.form.action + new URLSearchParams(new FormData(control.form)) : control.href);
const controls = () =>
  all("main :is(button, a):not(details *)")
    .map((control) => ({ control, box: control.getBoundingClientRect() }))
    .filter(({ box }) => box.bottom > 0 && box.top < innerHeight)
    .map((place) => ({ ...place, purpose: purpose(place.control) }));
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

// Cards keep their places by their layout. Wherever else a button lands on the
// place of another, a finger may be on its way there, so it is off for a moment.
let lately = [];
const timers = new WeakMap();
function carefully(change) {
  const now = performance.now();
  const before = controls().map((place) => ({ ...place, until: now + WARY }));
  lately = lately.filter(({ until }) => until > now).concat(before);
  change();
  for (const { control, box, purpose } of controls()) {
    if (!control.form || (control.disabled && !timers.has(control))) continue;
    if (before.some((old) => old.control === control && old.box.top === box.top)) continue;
    if (!lately.some((old) => old.purpose !== purpose && overlap(old.box, box))) continue;
    control.disabled = true;
    clearTimeout(timers.get(control));
    timers.set(control, setTimeout(() => (control.disabled = false), WARY));
  }
}

// A part is swapped only when the server's version of it changes, so focus and choices last.
const served = new WeakMap();
const remember = (root) => all("[data-live]", root).forEach((part) => served.set(part, part.outerHTML));

let lastAnswer = 0;
function swapParts(fresh) {
  for (const part of all("[data-live]")) {
    const next = fresh.getElementById(part.id);
    if (!next || served.get(next) === served.get(part)) continue;
    if (part.matches("[data-open]")) lastAnswer = performance.now();
    const focused = part.contains(document.activeElement) && document.activeElement;
    const heir = focused && all(focused.localName, next).find((control) => purpose(control) === purpose(focused));
    part.replaceWith(next);
    if (focused) (heir ?? next).focus({ preventScroll: true }); // never on to another request's button
  }
}

// New cards only ever go to the end. Answered ones go when no Approve is left that could move.
function addCards(fresh) {
  const list = one("#cards");
  if (!list) return;
  for (const card of all(".card", list)) {
    if (fresh.getElementById(card.id)) continue;
    const foot = card.querySelector("footer"); // of a card that this person may no longer see
    foot.replaceChildren();
    foot.removeAttribute("data-open");
    served.delete(foot);
  }
  const arrived = all("#cards .card", fresh).filter((card) => !document.getElementById(card.id));
  const idle = !one("[data-open]") && (performance.now() - lastAnswer > LINGER || list.children.length >= MAX_CARDS);
  if (arrived.length && idle) list.replaceChildren();
  const room = MAX_CARDS - list.children.length;
  list.append(...arrived.slice(0, room));
  one("#full").hidden = arrived.length <= room;
  if (arrived.length && room) one("#news").textContent = `New request. ${one("#waiting").textContent} waiting.`;
}

async function fetchPage() {
  const url = new URL(location);
  for (const card of all("[data-shown]")) url.searchParams.append("shown", card.dataset.shown);
  const response = await call(url, { signal: AbortSignal.timeout(SILENCE) });
  if ([401, 403, 404].includes(response.status)) return location.reload();
  if (!response.ok) throw new Error(await response.text());
  const fresh = await parse(response);
  page.version = fresh.body.dataset.version;
  remember(fresh);
  showTimes(fresh);
  carefully(() => {
    swapParts(fresh);
    addCards(fresh);
  });
}

// One fetch runs at a time, and one more stands for all that were asked for meanwhile.
let running = Promise.resolve();
let queued;
function refresh() {
  queued ??= running.then(() => {
    queued = null;
    return (running = fetchPage().catch(reconnect));
  });
  return queued;
}

// However busy the agents are, a page rests between fetches, and longer after a slow one.
let latest, catchingUp;
async function catchUp(version) {
  latest = version;
  if (catchingUp || document.hidden || "still" in page) return;
  catchingUp = true;
  for (let tried; latest !== tried && latest !== page.version; ) {
    tried = latest;
    const start = performance.now();
    await refresh();
    await new Promise((wake) => setTimeout(wake, Math.min(3 * (performance.now() - start), 2_000)));
  }
  catchingUp = false;
}

// Listening

// Browsers allow six connections to a server, and a tap must find one free. So a
// hidden tab gives up its stream while another tab passes the news on.
const tabs = new BroadcastChannel("nod");
let stream, watchdog;

function hear({ waiting, version }) {
  showOffline(false);
  showCount(waiting);
  catchUp(version);
}

function connectIn(delay) {
  clearTimeout(watchdog);
  watchdog = setTimeout(connect, delay);
}

function reconnect() {
  stream?.abort();
  showOffline(true);
  connectIn(1_000 + 1_000 * Math.random());
}

// The stream is read by hand, since an EventSource cannot send the key.
async function connect() {
  stream?.abort();
  const { signal } = (stream = new AbortController());
  const expectMore = () => {
    clearTimeout(watchdog);
    watchdog = setTimeout(reconnect, SILENCE);
  };
  expectMore();
  try {
    const response = await call("/events", { signal });
    if (response.status === 401) return location.reload(); // which asks the person to sign in
    if (!isOurs(response, "text/event-stream")) return reconnect();
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let chunk, rest = ""; !(chunk = await reader.read()).done; ) {
      const messages = (rest + chunk.value).split("\n\n");
      rest = messages.pop();
      if (!messages.length) continue;
      const news = JSON.parse(messages.at(-1).slice("data:".length));
      expectMore();
      tabs.postMessage(news);
      hear(news);
    }
  } catch {
    // A broken stream is opened again like one that ended.
  }
  if (!signal.aborted) reconnect();
}

tabs.onmessage = ({ data }) => {
  if (!page.version || !document.hidden) return;
  stream?.abort();
  connectIn(SILENCE / 2);
  hear(data);
};

// Buttons

// What follows a button that worked, unless it is to tell the answer and refresh the page.
const sequels = {
  leave() {
    localStorage.removeItem("nodKey");
    location.assign("/");
  },
  reload: () => location.reload(),
  terminal(lines, form) {
    one("#terminal").textContent = lines;
    one("#issued").hidden = false;
    form.hidden = true;
  },
};

async function post(event) {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  try {
    const { ok, status, text } = await submit(form.action, new FormData(form));
    if (status === 401) return location.reload(); // which asks the person to sign in
    if (ok && form.dataset.then) return sequels[form.dataset.then](text, form);
    if (ok && form.closest(".card")) one("#news").textContent = text; // the card itself shows what happened
    else toast(text, !ok);
    await refresh();
  } catch {
    toast("nod did not answer, so that may not have counted. Try again.", true);
  } finally {
    form.ariaBusy = null;
  }
}

async function download(event) {
  if (!event.target.matches("a[data-download]")) return;
  event.preventDefault();
  toast("Preparing the file…");
  try {
    await save(await call(event.target.href));
  } catch {
    toast("The export failed, so nothing was saved. Try again.", true);
  }
}

if (page.version) {
  remember(document);
  showTimes();
  setInterval(showTimes, 10_000);
  addEventListener("submit", post);
  addEventListener("click", download);
  addEventListener("change", ({ target }) => target.matches("[data-action]") && target.form.setAttribute("action", target.value));
  addEventListener("online", connect);
  addEventListener("pagehide", () => stream?.abort());
  document.addEventListener("visibilitychange", () => document.hidden || connect());
  connect();
}
