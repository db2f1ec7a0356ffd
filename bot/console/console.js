// Every page works without this. It adds the keys, and keeps a page current.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

async function ask(url, options = {}) {
  const notice = one("#offline");
  const response = await fetch(url, { ...options, headers: { "X-Live": "1" } }).catch(() => null);
  notice.hidden = Boolean(response?.ok);
  if (response?.ok) return response.text();
  notice.textContent = [401, 403].includes(response?.status)
    ? "You are signed out. Ask for a new link."
    : "The console is not answering, so this page may be out of date. It keeps trying.";
  return null;
}

// Takes the parts with these ids from the page at `url`, keeping the focus and what is ticked.
async function refresh(url, ids, options) {
  const html = await ask(url, options);
  if (html === null) return null;
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const id of ids) {
    const [old, fresh] = [document.getElementById(id), page.getElementById(id)];
    if (!old || !fresh || old.isEqualNode(fresh)) continue;
    const ticked = all(":checked[id]", old).map((box) => box.id);
    const focused = old.contains(document.activeElement) && document.activeElement.id;
    old.replaceWith(fresh);
    for (const box of all("[type=checkbox]:enabled", fresh)) box.checked = ticked.includes(box.id);
    if (focused) document.getElementById(focused)?.focus();
  }
  return page;
}

const isBeingTypedIn = (part) => all("textarea", part).some((it) => it.value !== it.defaultValue);

async function followChanges() {
  let { changes, stamp } = one("[data-changes]").dataset;
  for (;;) {
    await pause(2000);
    const latest = document.hidden ? stamp : await ask(changes);
    if (latest === null || latest === stamp) continue;
    // The case in hand stays, or a key would decide one that had just taken its place.
    const url = new URL(location);
    if (one("#case")?.dataset.case) url.searchParams.set("case", one("#case").dataset.case);
    const ids = all("[data-live]").filter((part) => !isBeingTypedIn(part)).map((part) => part.id);
    const page = await refresh(url, ids);
    if (page) ({ changes, stamp } = page.querySelector("[data-changes]").dataset);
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

function onKey(event) {
  const isTyping = event.target.matches("textarea, select, input:not([type=checkbox])");
  const isOther = event.repeat || event.ctrlKey || event.metaKey || event.altKey;
  if (isTyping || isOther || !one("#shortcuts").checked) return;
  const row = one(".list .current");
  const key = event.key.toLowerCase();
  const target =
    {
      j: row?.nextElementSibling?.querySelector("a"),
      k: row?.previousElementSibling?.querySelector("a"),
      x: row?.querySelector("input"),
    }[key] ?? all("[aria-keyshortcuts]").find((it) => it.getAttribute("aria-keyshortcuts") === key);
  if (!target) return;
  event.preventDefault();
  if (target.type === "search") target.focus();
  else target.click();
}

document.addEventListener("keydown", onKey);
document.addEventListener("change", ({ target }) => {
  if (target.id === "shortcuts") localStorage.shortcuts = target.checked;
  if (target.id === "select-all") for (const box of all(".list li :enabled")) box.checked = target.checked;
});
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
