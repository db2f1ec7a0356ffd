// Works the queue without loading a page, so that ticks, drafts and Undo outlast a move.
"use strict";

// Both hold for cases on other pages too. A draft goes by its box's id.
const ticked = new Set(all(".list li :checked").map((box) => box.value));
const drafts = new Map();

const inHand = () => one("#case").dataset.case;
const boxes = () => all(".list li input");

function showTicks() {
  for (const box of boxes()) box.checked = ticked.has(box.value);
  if (!one("#ticked")) return ticked.clear();
  const open = boxes().filter((box) => !box.disabled);
  one("#select-all").checked = open.length > 0 && open.every((box) => box.checked);
  one("#ticked").textContent = ticked.size ? `${ticked.size} selected` : "";
}

function tick(some, isOn) {
  for (const box of some) {
    if (isOn && !box.disabled) ticked.add(box.value);
    else ticked.delete(box.value);
  }
  showTicks();
}

// Beside the last outcome, whose Undo still holds.
function complain(text) {
  one("#outcome .problem")?.remove();
  const line = Object.assign(document.createElement("div"), { className: "outcome problem", role: "alert" });
  line.textContent = text;
  one("#outcome").prepend(line);
}

// Shows the queue as it is at `url`. With a body it is a decision, which has an outcome.
async function go(url, body) {
  let page;
  try {
    page = parse(await ask(url, body && { method: "POST", body }));
  } catch (error) {
    complain(body ? `${error.message} Check the case before you try again.` : error.message);
    return false;
  }
  const [former, outcome] = [inHand(), page.getElementById("outcome")];
  const isRefused = Boolean(outcome.querySelector(".problem"));
  one("#outcome .problem")?.remove();
  if (body || isRefused) one("#outcome").replaceChildren(...outcome.childNodes);
  if (body?.has("following") && !isRefused) forgetDrafts();
  take(page, liveIds(), () => false);
  history.replaceState(null, "", one("#case").dataset.here);
  if (inHand() !== former) settleOnCase();
  return !isRefused;
}

// Those that were not sent stay, as after saving a note halfway through a warning.
function forgetDrafts() {
  const note = one("#case [name=note]");
  drafts.delete(note.id);
  note.value = "";
}

function settleOnCase() {
  for (const box of all("#case textarea").filter((it) => drafts.has(it.id))) {
    box.value = drafts.get(box.id);
    box.closest("details").open = true;
  }
  one("#case").scrollTop = 0;
  const isBesideTheList = getComputedStyle(one("#case")).position === "sticky";
  if (isBesideTheList) one(".list .current")?.scrollIntoView({ block: "nearest" });
  else one("#case").scrollIntoView();
}

// `seen` is the case that was on the screen when the key or the button was pressed.
async function send(button, seen) {
  const { form } = button;
  const body = new URLSearchParams(new FormData(form, button));
  if (form.id === "list") {
    body.delete("selected");
    for (const id of ticked) body.append("selected", id);
    if (await go(form.action, body)) ticked.clear();
    showTicks();
  } else if (form.closest("#case") && seen !== inHand()) {
    complain(`Case ${inHand()} was not on the screen yet, so that key was ignored.`);
  } else if (await go(form.action, body)) {
    if (form.closest("#case") && inHand() !== seen) ticked.delete(seen);
    showTicks();
  }
}

function decide(key, verdict, seen) {
  const button = ticked.size ? one(`#bulk [value=${verdict}]`) : controlFor(key);
  if (button) return send(button, seen);
  if (inHand()) complain(`Case ${inHand()} is already decided. J moves on.`);
}

const follow = (key) => controlFor(key) && go(controlFor(key).href);
const KEYS = {
  async j(key) {
    // Another moderator may have decided it since the list was drawn.
    if ((await follow(key)) && !one(".list .current")) await follow(key);
  },
  k: follow,
  m: follow,
  c: (key, seen) => decide(key, "confirm", seen),
  d: (key, seen) => decide(key, "dismiss", seen),
  u: (key) => (controlFor(key) ? send(controlFor(key)) : complain("Your last step cannot be undone.")),
  x() {
    const box = one(".list .current input");
    if (box?.disabled) complain(`Case ${box.value} has to be decided by itself.`);
    else if (box) tick([box], !box.checked);
  },
  escape() {
    ticked.clear();
    showTicks();
  },
};

// These wait for no turn, or the letters that follow them would be shortcuts.
const FIELDS = { "/": "[type=search]", n: "#case [name=note]" };

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && isField(event.target)) return event.target.blur();
  const [key, seen] = [shortcut(event), inHand()];
  if (!(key in KEYS || key in FIELDS)) return;
  event.preventDefault();
  if (event.repeat) return;
  if (key in KEYS) return inTurn(() => KEYS[key](key, seen));
  const field = one(FIELDS[key]);
  field?.closest("details")?.setAttribute("open", "");
  field?.focus();
});

document.addEventListener("click", (event) => {
  const link = event.target.closest(".list a, .steps a, #around");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    const { href } = link;
    inTurn(() => go(href));
  }
  // The second half of a double click would land on the next case.
  if (event.detail > 1 && event.target.closest("button")) event.preventDefault();
});

document.addEventListener("submit", (event) => {
  if (!event.target.closest("#case, #list, #outcome")) return;
  event.preventDefault();
  const [button, seen] = [event.submitter, inHand()];
  inTurn(() => button.isConnected && send(button, seen));
});

document.addEventListener("change", ({ target }) => {
  if (target.id === "select-all") tick(boxes(), target.checked);
  else if (target.name === "selected") tick([target], target.checked);
});
document.addEventListener("input", ({ target }) => {
  if (target.matches("#case textarea")) drafts.set(target.id, target.value);
});
document.addEventListener("refreshed", showTicks);
showTicks();
