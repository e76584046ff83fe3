// Which part of a photo a pane shows. Both panes share one. Points are [x, y].

const MARGIN = 14;
const MOST_ZOOM = 16;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export class Viewport {
  size = [1, 1];
  pane = [1, 1];
  #zoomed = null;
  #centre = [0, 0];

  get isFitted() {
    return this.#zoomed === null;
  }

  /** CSS pixels for one of the photo's. */
  get scale() {
    return this.#zoomed ?? this.fitIn(this.pane);
  }

  fitIn(pane) {
    return Math.min(...pane.map((side, axis) => Math.max(side - 2 * MARGIN, 1) / this.size[axis]));
  }

  fit() {
    this.#zoomed = null;
  }

  toPane(point) {
    return point.map((value, axis) => (value - this.#centreOn(axis)) * this.scale + this.pane[axis] / 2);
  }

  toPhoto(point) {
    return point.map((value, axis) => (value - this.pane[axis] / 2) / this.scale + this.#centreOn(axis));
  }

  holds(point) {
    return point.every((value, axis) => value >= 0 && value < this.size[axis]);
  }

  inside(point) {
    return point.map((value, axis) => clamp(value, 0, this.size[axis] - 0.001));
  }

  /** The photo's point `anchor` stays where it is in the pane. */
  zoomTo(scale, anchor) {
    const fitted = this.fitIn(this.pane);
    const place = this.toPane(anchor);
    const zoomed = Math.min(scale, Math.max(MOST_ZOOM, fitted) / devicePixelRatio);
    this.#zoomed = zoomed > fitted ? zoomed : null;
    this.#centre = anchor.map((value, axis) => value - (place[axis] - this.pane[axis] / 2) / this.scale);
  }

  panBy(shift) {
    this.#centre = shift.map((value, axis) => this.#centreOn(axis) - value / this.scale);
  }

  /** Pans just enough to have the photo's point in sight. */
  reveal(point) {
    const place = this.toPane(point);
    this.panBy(place.map((value, axis) => clamp(value, 3 * MARGIN, this.pane[axis] - 3 * MARGIN) - value));
  }

  #centreOn(axis) {
    const reach = Math.min((this.pane[axis] / 2 - MARGIN) / this.scale, this.size[axis] / 2);
    return clamp(this.#centre[axis], reach, this.size[axis] - reach);
  }
}
