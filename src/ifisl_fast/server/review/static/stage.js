// The photo beside its cut-out, and what a mouse, a finger or the keyboard does to them.

import { paintCutout, paintPhoto } from "./painting.js";
import { Viewport } from "./viewport.js";

const LEAST_DRAG = 5;
const PIN_REACH = 16;

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const middle = (a, b) => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];

export class Stage {
  viewport = new Viewport();
  photo = null;
  cutout = null;
  hints = null;
  tool = "keep";
  backdrop = "chequer";
  dims = false;
  /** The point of the photo that the mouse or the keyboard is on. */
  aim = null;
  /** The pane that the mouse is over. */
  aimedOn = null;
  /** The first corner of a box that is being drawn. */
  corner = null;

  #element;
  #listeners;
  #pointers = new Map();
  #press = null;
  #frame = 0;

  constructor(element, listeners) {
    this.#element = element;
    this.#listeners = listeners;
    const on = (type, handle) => element.addEventListener(type, handle, { passive: false });
    on("pointerdown", (event) => this.#down(event));
    on("pointermove", (event) => this.#move(event));
    on("pointerup", (event) => this.#up(event));
    on("pointercancel", (event) => this.#release(event));
    on("pointerleave", () => this.aimedOn && this.cancel());
    on("wheel", (event) => this.#scroll(event));
    on("contextmenu", (event) => event.preventDefault());
    new ResizeObserver(() => this.#arrange()).observe(element);
  }

  /** Takes over the bitmaps among `changes`, and frees those that they replace. */
  show(changes) {
    for (const key of ["photo", "cutout"]) if (key in changes) this[key]?.close();
    Object.assign(this, changes);
    this.draw();
  }

  /** For another photo. */
  start(size, changes) {
    this.viewport.size = size;
    this.viewport.fit();
    this.cancel();
    this.show(changes);
    this.#arrange();
  }

  draw() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      const [left, right] = this.#element.children;
      paintPhoto(left, this);
      paintCutout(right, this);
      this.#listeners.onDraw();
    });
  }

  cancel() {
    this.show({ aim: null, aimedOn: null, corner: null });
  }

  zoomBy(factor) {
    this.viewport.zoomTo(this.viewport.scale * factor, this.#anchor());
    this.draw();
  }

  /** Between the whole photo and its own pixels; or twice the size, if it is too small for that. */
  toggleZoom() {
    const { isFitted, scale } = this.viewport;
    const actual = 1 / devicePixelRatio / scale;
    this.zoomBy(!isFitted ? 0 : actual > 1.2 ? actual : 2);
  }

  /** By CSS pixels. The view follows. */
  moveAim(shift) {
    const aim = this.viewport.inside(
      this.#anchor().map((value, axis) => value + shift[axis] / this.viewport.scale),
    );
    this.viewport.reveal(aim);
    this.show({ aim, aimedOn: null });
  }

  /** Uses the tool where the aim is. A box takes two goes. */
  apply(tool = this.tool) {
    const { viewport, aim, corner } = this;
    if (!this.photo) return;
    if (!aim) return this.moveAim([0, 0]);
    if (tool !== "box") {
      if (viewport.holds(aim)) this.#listeners.onHint({ [tool]: [aim.map(Math.floor)] });
    } else if (!corner) {
      this.show({ corner: viewport.inside(aim) });
    } else {
      const other = viewport.inside(aim).map(Math.floor);
      const start = corner.map((value, axis) => Math.min(Math.floor(value), other[axis]));
      const sides = corner.map((value, axis) => Math.abs(Math.floor(value) - other[axis]) + 1);
      this.show({ corner: null });
      if (Math.min(...sides) * viewport.scale >= LEAST_DRAG)
        this.#listeners.onHint({ box: [...start, ...sides] });
    }
  }

  /** The clicked point that the aim is on, if any. */
  pinInReach() {
    if (!this.aim || !this.hints) return undefined;
    const away = (point) => distance(point, this.aim) * this.viewport.scale;
    const near = [...this.hints.keep, ...this.hints.remove].filter((point) => away(point) < PIN_REACH);
    return near.sort((a, b) => away(a) - away(b))[0];
  }

  #anchor() {
    return this.aim ?? this.viewport.toPhoto(this.viewport.pane.map((side) => side / 2));
  }

  /** Side by side or one above the other, whichever shows the photo larger. */
  #arrange() {
    const { clientWidth: width, clientHeight: height, classList, firstElementChild: pane } = this.#element;
    if (!width) return;
    classList.toggle(
      "stacked",
      this.viewport.fitIn([width, height / 2]) > 1.1 * this.viewport.fitIn([width / 2, height]),
    );
    const bounds = pane.getBoundingClientRect();
    this.viewport.pane = [bounds.width, bounds.height];
    this.draw();
  }

  #placeOf(event) {
    const { left, top } = (this.#press?.pane ?? event.target).getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  #aimAt(event) {
    this.show({
      aim: this.viewport.toPhoto(this.#placeOf(event)),
      aimedOn: this.#press?.pane ?? event.target,
    });
  }

  #down(event) {
    if (event.target === this.#element) return;
    event.target.setPointerCapture(event.pointerId);
    const place = this.#placeOf(event);
    this.#pointers.set(event.pointerId, place);
    if (this.#press) {
      this.#press.kind = "pan";
      this.show({ corner: null });
      return;
    }
    const kind = event.button === 1 ? "pan" : this.tool === "box" && event.button === 0 ? "box" : "click";
    this.#press = { pane: event.target, place, kind };
    this.#aimAt(event);
    if (kind === "box") this.show({ corner: this.viewport.inside(this.aim) });
  }

  #move(event) {
    if (event.target === this.#element) return;
    const [press, place] = [this.#press, this.#placeOf(event)];
    if (press?.kind === "click" && distance(place, press.place) > LEAST_DRAG) press.kind = "pan";
    if (press?.kind === "pan" && this.#pointers.has(event.pointerId)) {
      const last = this.#pointers.get(event.pointerId);
      const [, other] = this.#pointers.entries().find(([id]) => id !== event.pointerId) ?? [];
      if (other) {
        const stretch = distance(place, other) / Math.max(distance(last, other), 1);
        this.viewport.zoomTo(this.viewport.scale * stretch, this.viewport.toPhoto(middle(last, other)));
      }
      this.viewport.panBy(place.map((value, axis) => (value - last[axis]) / this.#pointers.size));
      this.#pointers.set(event.pointerId, place);
      this.#element.classList.add("panning");
    }
    this.#aimAt(event);
  }

  #up(event) {
    const kind = this.#press?.kind;
    if (kind === "box" && this.corner) this.apply();
    if (kind === "click" && this.tool !== "box") {
      const isOpposite = event.button === 2 || event.altKey;
      this.apply((this.tool === "keep") !== isOpposite ? "keep" : "remove");
    }
    this.#release(event);
  }

  #release(event) {
    this.#pointers.delete(event.pointerId);
    if (this.#pointers.size) return;
    this.#press = null;
    this.#element.classList.remove("panning");
    this.show({ corner: null });
  }

  #scroll(event) {
    event.preventDefault();
    if (event.target === this.#element) return;
    this.#aimAt(event);
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    const pinch = event.ctrlKey && Math.abs(pixels) < 50; // a trackpad's comes in small steps
    this.zoomBy(Math.exp(-pixels / (pinch ? 100 : 400)));
  }
}
