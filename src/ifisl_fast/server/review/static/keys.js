// Ties commands to keys and buttons, and lists them in the help.
//
// A command has `run`, and may have `keys`, a `label`, `isOn` and `isEnabled`. A key is as `nameOf` gives it.

const SHOWN = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc" };
const IS_APPLE = /Mac|iP/.test(navigator.platform);

export function bind(commands) {
  const byKey = new Map(
    Object.values(commands).flatMap((command) => (command.keys ?? []).map((key) => [key, command])),
  );
  const help = document.querySelector("#help");

  addEventListener("keydown", (event) => {
    const name = nameOf(event);
    const command = byKey.get(name);
    const isForButton = event.target.closest?.("button") && (name === "Enter" || name === "Space");
    if (!command || help.open || isForButton) return;
    event.preventDefault();
    if ((command.repeats || !event.repeat) && (command.isEnabled?.() ?? true)) command.run(event);
  });

  // A clicked button would keep the focus, and take Enter and Space for itself.
  addEventListener("mousedown", ({ target }) => target.closest("dialog") || document.activeElement.blur());
  addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());

  for (const button of document.querySelectorAll("[data-command]")) {
    const command = commands[button.dataset.command];
    button.addEventListener("click", () => command.run());
    button.title = command.keys ? `${command.label} (${shown(command)})` : command.label;
  }

  for (const command of Object.values(commands)) {
    if (!command.keys || !command.label) continue;
    const add = (parent, tag, textContent = "") =>
      parent.appendChild(Object.assign(document.createElement(tag), { textContent }));
    const line = add(help.querySelector("dl"), "div");
    add(line, "dt", command.label);
    add(add(line, "dd"), "kbd", shown(command));
  }
}

export function showStates(commands) {
  for (const button of document.querySelectorAll("[data-command]")) {
    const { isOn, isEnabled } = commands[button.dataset.command];
    if (isOn) button.ariaPressed = Boolean(isOn());
    if (isEnabled) button.disabled = !isEnabled();
  }
}

/** Such as "K", "?" or "Ctrl+Shift+Z". Command counts as Ctrl. Shift is part of a sign. */
function nameOf({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  const isSign = key.length === 1 && key.toLowerCase() === key.toUpperCase();
  const name = key === " " ? "Space" : key.length === 1 ? key.toUpperCase() : key;
  return [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && !isSign && "Shift", name]
    .filter(Boolean)
    .join("+");
}

function shown({ keys, shownAs = SHOWN[keys[0]] ?? keys[0] }) {
  return IS_APPLE ? shownAs.replace("Ctrl", "⌘") : shownAs;
}
