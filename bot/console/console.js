// Every page works without this. It adds the keys, and keeps a page current.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

const isField = (node) => node.matches("textarea, select, input:not([type=checkbox])");
const parse = (html) => new DOMParser().parseFromString(html, "text/html");

// The page that came back, or an error in the server's own words. A refused form is a page.
async function ask(url, options) {
  const [response, text] = await fetch(url, options)
    .then(async (answer) => [answer, await answer.text()])
    .catch(() => Promise.reject(new Error("The console is not answering.")));
  if (response.ok || response.status === 422) return text;
  const [title, advice] = all(".alone h1, .alone h1 + p", parse(text)).map((it) => it.textContent);
  throw new Error(title ? `${title}. ${advice}` : `The console's address gave error ${response.status}.`);
}

// For what the page asks by itself. Null if that failed, which the page then says.
async function askQuietly(url, options) {
  const notice = one("#offline");
  try {
    const text = await ask(url, { ...options, headers: { "X-Live": "1" } });
    notice.hidden = true;
    return text;
  } catch (error) {
    notice.textContent = `${error.message} This page may be out of date.`;
    notice.hidden = false;
    return null;
  }
}

// A button never becomes another, since it may have the focus.
const identity = (node) => `${node.nodeName} ${node.id ?? ""} ${node.nodeName === "BUTTON" && node.value}`;
const isInUse = (node) =>
  node.nodeType === Node.ELEMENT_NODE &&
  all("textarea", node).some((it) => it === document.activeElement || it.value !== it.defaultValue);

// Changes only what differs, so focus, typing, ticks, open boxes and the scroll all stay.
function morph(old, fresh, mustStay = isInUse) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.nodeValue = fresh.nodeValue);
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const spare = [...old.childNodes];
  const pairs = [...fresh.childNodes].map((wanted) => {
    const place = spare.findIndex((it) => identity(it) === identity(wanted));
    return [place < 0 ? wanted : spare.splice(place, 1)[0], wanted];
  });
  for (const node of spare) if (!mustStay(node)) node.remove();
  let previous = null;
  for (const [node, wanted] of pairs) {
    const follows = !previous || previous.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_FOLLOWING;
    if (node === wanted || !follows) previous ? previous.after(node) : old.prepend(node);
    morph(node, wanted, mustStay);
    previous = node;
  }
}

function take(page, ids, mustStay) {
  const focused = document.activeElement;
  for (const id of ids) {
    const [old, fresh] = [document.getElementById(id), page.getElementById(id)];
    if (old && fresh) morph(old, fresh, mustStay);
  }
  // A row that changes its place loses the focus.
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
  document.dispatchEvent(new Event("refreshed"));
}

// Takes the parts with these ids from the page at `url`.
async function refresh(url, ids, options) {
  const html = await askQuietly(url, options);
  if (html === null) return null;
  const page = parse(html);
  take(page, ids);
  return page;
}

// Keys, clicks and refreshes take turns, so that no answer overwrites a later one.
let turns = Promise.resolve();
const inTurn = (work) => (turns = turns.then(work).catch(reportError));
const liveIds = () => all("[data-live]").map((part) => part.id);

async function followChanges() {
  for (;;) {
    await pause(2000);
    const shown = one("[data-changes]").dataset;
    const latest = document.hidden ? null : await askQuietly(shown.changes);
    if (latest === null || latest === shown.stamp) continue;
    await inTurn(async () => {
      // The case in hand stays, or a key would decide one that had just taken its place.
      if (await refresh(shown.here ?? location, liveIds())) shown.stamp = latest;
    });
  }
}

async function followWork() {
  for (let running; (running = all("[data-running]")).length; await pause(700)) {
    await refresh(running[0].dataset.running, running.map((part) => part.id));
  }
}

// One request at a time, and always a last one for what was typed meanwhile.
function updateAsTyped(form) {
  let [isBusy, isStale] = [false, false];
  form.addEventListener("input", async () => {
    isStale = true;
    if (isBusy) return;
    for (isBusy = true; isStale; await pause(150)) {
      isStale = false;
      const [body, ids] = [new URLSearchParams(new FormData(form)), [form.dataset.updates]];
      if (form.method === "post") await refresh(form.action, ids, { method: "POST", body });
      else await refresh(`${form.action}?${body}`, ids);
    }
    isBusy = false;
  });
}

// The one-key shortcut that this press is, if any.
function shortcut(event) {
  const isOther = event.ctrlKey || event.metaKey || event.altKey;
  return isField(event.target) || isOther || !one("#shortcuts").checked ? null : event.key.toLowerCase();
}
const controlFor = (key) => all("[aria-keyshortcuts]").find((it) => it.getAttribute("aria-keyshortcuts") === key);

// The queue has its own, in queue.js.
if (!one(".panes")) {
  document.addEventListener("keydown", (event) => event.repeat || controlFor(shortcut(event))?.click());
}
one("#shortcuts").addEventListener("change", ({ target }) => (localStorage.shortcuts = target.checked));
for (const area of all(".drop")) {
  area.addEventListener("dragover", (event) => event.preventDefault());
  area.addEventListener("drop", (event) => {
    event.preventDefault();
    area.querySelector("input").files = event.dataTransfer.files;
    area.closest("form").requestSubmit();
  });
}
one("#shortcuts").checked = localStorage.shortcuts !== "false";
all("[data-updates]").forEach(updateAsTyped);
if (one("[data-changes]")) followChanges();
followWork();
