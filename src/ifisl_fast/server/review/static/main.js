// The page: its commands, and all the text that follows from its state. Text is only ever set as text.

import * as api from "./api.js";
import { Catalogue } from "./catalogue.js";
import { countOf, Editor } from "./editor.js";
import { bind, showStates } from "./keys.js";
import { Sheet } from "./sheet.js";
import { Stage } from "./stage.js";
import { counted, percent, sentence } from "./text.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const BACKDROPS = ["chequer", "white", "black"];
const FILTERS = ["all", "doubtful", "accepted"];
const VERDICTS = { failed: "Failed", doubtful: "Doubtful", accepted: "Accepted", waiting: "Not made yet" };
const SAVES = { saving: "Saving…", unsaved: "Not saved", ready: "Saved" };
const STOPPED = "The server does not answer, so nothing can be saved. Start ifisl-fast review again.";

const $ = (selector) => document.querySelector(selector);

const catalogue = new Catalogue();
const stage = new Stage($("#stage"), { onHint: (hint) => editor.add(hint), onDraw: showZoom });
const editor = new Editor(stage, {
  onChange: render,
  onSent: takeAnswer,
  onRefusal: explain,
  onTooLarge: () => toast("The full size cannot be shown, so this is a smaller copy."),
});
const sheet = new Sheet($("#sheet"), { onChoose: choose, isIdle: () => editor.idle() });

let current = null;
let isUntouched = true;
let isStopped = false;
/** A change that the server could not record: {id, reason}. */
let lost = null;
const timers = {};

const inSheet = () => document.body.classList.contains("sheet");
const canMend = () => editor.open && !inSheet();
const tool = (name, label, key) => ({
  label,
  keys: [key],
  run: () => stage.show({ tool: name, corner: null }),
  isOn: () => stage.tool === name,
});
const backdrop = (name, label) => ({
  label,
  run: () => setBackdrop(name),
  isOn: () => stage.backdrop === name,
});
const after = (list, item) => list[(list.indexOf(item) + 1) % list.length];

const commands = {
  keep: tool("keep", "Keep what you click", "K"),
  remove: tool("remove", "Remove what you click", "R"),
  box: tool("box", "Draw a box around the object", "B"),
  aim: {
    label: "Move the crosshair, and pan",
    keys: Object.keys(ARROWS).flatMap((key) => [`Shift+${key}`, `Alt+Shift+${key}`]),
    shownAs: "Shift+arrows",
    repeats: true,
    isEnabled: canMend,
    run: ({ key, altKey }) => stage.moveAim(ARROWS[key].map((sign) => sign * (altKey ? 2 : 16))),
  },
  apply: {
    label: "Click there, or set a corner",
    keys: ["Space"],
    isEnabled: canMend,
    run: () => stage.apply(),
  },
  drop: {
    label: "Delete the click there",
    keys: ["Delete", "Backspace"],
    isEnabled: () => canMend() && stage.pinInReach(),
    run: () => editor.drop(stage.pinInReach()),
  },
  undo: {
    label: "Undo",
    keys: ["Ctrl+Z", "U"],
    isEnabled: () => canMend() && (editor.open.undo.length || countOf(stage.hints)),
    run: () => editor.undo(),
  },
  redo: {
    label: "Redo",
    keys: ["Ctrl+Shift+Z", "Ctrl+Y", "Shift+U"],
    isEnabled: () => canMend() && editor.open.redo.length,
    run: () => editor.redo(),
  },
  clear: {
    label: "Drop all of the photo's hints",
    keys: ["X"],
    isEnabled: () => canMend() && countOf(stage.hints),
    run: () => editor.drop(),
  },
  accept: {
    label: "Accept, and go to the next",
    keys: ["A"],
    isOn: () => current?.kind === "accepted",
    isEnabled: () => editor.open && current.kind !== "failed",
    run: () => accept(!current.accepted),
  },
  enter: {
    keys: ["Enter"],
    run: () => (inSheet() ? showSheet(false) : commands.accept.isEnabled() && accept(true)),
  },
  previous: { label: "Previous photo", keys: ["ArrowLeft"], repeats: true, run: () => step(-1) },
  next: { label: "Next photo", keys: ["ArrowRight"], repeats: true, run: () => step(1) },
  row: {
    keys: ["ArrowUp", "ArrowDown"],
    repeats: true,
    run: ({ key }) => step(ARROWS[key][1] * sheet.columns),
  },
  end: { keys: ["Home", "End"], run: ({ key }) => step(key === "Home" ? -Infinity : Infinity) },
  zoom: { label: "Fit, or zoom to 100%", keys: ["Z"], run: () => stage.toggleZoom() },
  in: { label: "Zoom in", keys: ["+", "="], repeats: true, run: () => stage.zoomBy(Math.SQRT2) },
  out: { label: "Zoom out", keys: ["-"], repeats: true, run: () => stage.zoomBy(Math.SQRT1_2) },
  backdrop: {
    label: "Chequerboard, white or black",
    keys: ["C"],
    run: () => setBackdrop(after(BACKDROPS, stage.backdrop)),
  },
  chequer: backdrop("chequer", "On a chequerboard (C)"),
  white: backdrop("white", "On white (C)"),
  black: backdrop("black", "On black (C)"),
  dim: {
    label: "Dim what is removed",
    keys: ["D"],
    isOn: () => stage.dims,
    run: () => stage.show({ dims: !stage.dims }),
  },
  sheet: { label: "Contact sheet", keys: ["G"], isOn: inSheet, run: () => showSheet(!inSheet()) },
  filter: {
    label: "All, doubtful or accepted",
    keys: ["F"],
    run: () => setFilter(after(FILTERS, catalogue.filter)),
  },
  cancel: { keys: ["Escape"], run: () => (inSheet() ? showSheet(false) : stage.cancel()) },
  help: { label: "These keys", keys: ["?"], run: () => $("#help").showModal() },
};

function select(row) {
  if (row === current && !editor.failure) return;
  current = row;
  history.replaceState(null, "", isUntouched ? location.pathname : `#${row.id}`);
  editor.show(row.id).then(() => {
    later("prepare", 400, () => {
      const next = catalogue.nextToCheck(row);
      if (next && row === current && !editor.pending) api.prepare(next.id).catch(() => {});
    });
  });
  sheet.reveal();
}

function choose(id) {
  select(catalogue.rows[id]);
  showSheet(false);
}

function step(by) {
  const shown = catalogue.shown(current);
  if (current) select(shown[Math.min(Math.max(shown.indexOf(current) + by, 0), shown.length - 1)]);
}

async function accept(accepted) {
  const row = current;
  if (!(await editor.accept(accepted)) || !accepted || row !== current) return;
  const next = catalogue.nextToCheck(row);
  if (next) select(next);
  else toast("Nothing more to check here.");
}

function setFilter(filter) {
  catalogue.filter = filter;
  const shown = catalogue.shown();
  if (shown.length && !shown.includes(current)) select(catalogue.first());
  render();
  sheet.reveal();
}

function setBackdrop(name) {
  document.body.dataset.backdrop = name;
  stage.show({ backdrop: name });
}

function showSheet(isShown) {
  document.body.classList.toggle("sheet", isShown);
  render();
}

function later(name, milliseconds, run) {
  clearTimeout(timers[name]);
  timers[name] = setTimeout(run, milliseconds);
}

function toast(text) {
  $("#toast").textContent = text;
  later("toast", 4000, () => ($("#toast").textContent = ""));
}

function takeAnswer(row) {
  lost = null;
  catalogue.update([row]);
  later("poll", 200, poll);
}

function explain(id, error) {
  if (!(error instanceof api.Refusal)) isStopped = true;
  else if (error.isFault) lost = { id, reason: error.message };
  else if (error.isConflict) toast(`${sentence(error.message)}, so nothing was done. This is how it is now.`);
  else toast(`${sentence(error.message)}.`);
}

// What the server says

let run = null;
let revision = -1;

async function poll() {
  const changes = await api.changesSince(revision).catch(() => null);
  if (changes && run && changes.run !== run) return location.replace(location.pathname);
  const isNews = isStopped !== !changes || changes?.photos.length;
  isStopped = !changes;
  if (changes) {
    const isFirst = !run;
    ({ run, revision, doubtful: catalogue.doubtful } = changes);
    document.title = `${($("#folder").textContent = changes.folder)} · Review`;
    catalogue.update(changes.photos);
    const linked = isFirst && catalogue.rows[Number.parseInt(location.hash.slice(1))];
    if (linked) isUntouched = false;
    // Until a person steps in, the page stays on the photo that most needs them.
    if (linked || (isUntouched && changes.photos.length)) select(linked || catalogue.first());
  }
  if (isNews) render();
  const has = (status) => catalogue.rows.some((row) => row.status === status);
  later("poll", isStopped ? 2000 : has("saving") ? 200 : has("waiting") ? 700 : 2000, poll);
}

// What the page shows

function render() {
  const { rows } = catalogue;
  const shown = catalogue.shown(current);
  const listed = catalogue.count(catalogue.filter) ? shown : [];
  sheet.show(listed, current);
  $("#none").hidden = listed.length > 0 || !rows.length;
  $("#none").textContent = `No photo is ${catalogue.filter}.`;
  $("#tally").textContent = counted(rows.length, "photo");
  for (const button of $("#filters").children) {
    button.ariaPressed = button.dataset.filter === catalogue.filter;
    button.firstElementChild.textContent = catalogue.count(button.dataset.filter);
  }

  const made = rows.filter((row) => row.status !== "waiting").length;
  $("#making").hidden = made === rows.length || isStopped;
  $("#making label").textContent = `Making cut-outs: ${made} of ${rows.length}`;
  Object.assign($("#progress"), { max: rows.length || 1, value: made });

  showProblem();
  if (current) showCurrent(`${shown.indexOf(current) + 1} / ${shown.length}`);
  showZoom();
}

function showCurrent(place) {
  const { name, kind, status, confidence, note } = current;
  const { open, failure, pending } = editor;
  const hints = open ? countOf(open.hints) : 0;
  const facts = [
    confidence !== null && `${percent(confidence)} confidence`,
    open?.size.join(" × "),
    hints && counted(hints, "hint"),
    note,
  ];
  $("#name").textContent = $("#name").title = name;
  $("#verdict").textContent = status === "unsaved" ? "" : (VERDICTS[kind] ?? "");
  $("#verdict").dataset.kind = kind;
  $("#facts").textContent = $("#facts").title = facts.filter(Boolean).join(" · ");
  const saving = lost?.id === current.id ? "unsaved" : status;
  $("#saved").textContent = SAVES[saving] ?? "";
  $("#saved").dataset.status = saving;
  $("#place").textContent = place;
  $("#accept span").textContent = kind === "accepted" ? "Accepted" : "Accept";
  $("#work").ariaBusy = pending > 0;
  $("#unreadable").hidden = !failure;
  $("#unreadable p").textContent =
    failure instanceof api.Refusal ? sentence(current.failure ?? failure.message) : "";
}

/** A mend that was not saved stays in sight, whichever photo is in hand. */
function troubled() {
  const unsaved =
    current?.status === "unsaved" ? current : catalogue.rows.find((row) => row.status === "unsaved");
  return unsaved ?? (current?.status === "failed" && editor.open ? current : null);
}

function showProblem() {
  const row = troubled();
  let text =
    row && (row.status === "unsaved" ? `${row.name} was not saved: ${row.failure}` : sentence(row.failure));
  if (lost) text = `The change to ${catalogue.rows[lost.id].name} was not saved: ${lost.reason}`;
  if (isStopped) text = STOPPED;
  $("#problem").hidden = !text;
  $("#retry").hidden = isStopped || Boolean(lost);
  if (text && $("#problem p").textContent !== text) $("#problem p").textContent = text;
}

function showZoom() {
  const { isFitted, scale } = stage.viewport;
  $("#zoom").textContent = isFitted ? "Fit" : `${Math.round(100 * scale * devicePixelRatio)}%`;
  showStates(commands);
  later("sharpen", 250, () => inSheet() || editor.sharpen(current?.status === "ready"));
}

for (const type of ["pointerdown", "keydown", "wheel"])
  addEventListener(type, () => (isUntouched = false), true);
for (const button of $("#filters").children)
  button.addEventListener("click", () => setFilter(button.dataset.filter));
$("#retry").addEventListener("click", async () => {
  const { id } = troubled();
  await api.send("POST", id, "save").then(
    ({ row }) => takeAnswer({ id, ...row }),
    (error) => explain(id, error),
  );
  render();
});
addEventListener("beforeunload", (event) => editor.pending && editor.open && event.preventDefault());
bind(commands);
poll();
