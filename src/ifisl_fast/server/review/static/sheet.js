// A grid of thumbnails. Only the tiles in sight exist, so a large folder costs no more than a small one.

import { picture } from "./api.js";
import { percent, sentence } from "./text.js";

const LABEL_HEIGHT = 24;
const TEMPLATE = document.querySelector("#tile").content.firstElementChild;

export class Sheet {
  columns = 1;
  #scroller;
  #tiles = new Map();
  #rows = [];
  #current;
  #height = 0;
  #loading = false;
  #isIdle;

  /** `isIdle` gives a promise that thumbnails wait for, as a click matters more. */
  constructor(scroller, { onChoose, isIdle }) {
    this.#scroller = scroller;
    this.#isIdle = isIdle;
    scroller.addEventListener("scroll", () => this.#lay());
    scroller.addEventListener("click", ({ target }) => {
      const tile = target.closest(".tile");
      if (tile) onChoose(Number(tile.dataset.id));
    });
    new ResizeObserver(() => this.reveal()).observe(scroller);
  }

  show(rows, current) {
    [this.#rows, this.#current] = [rows, current];
    this.#lay();
  }

  /** Scrolls to the photo in hand. */
  reveal() {
    this.#lay();
    const scroller = this.#scroller;
    const top = Math.floor(this.#rows.indexOf(this.#current) / this.columns) * this.#height;
    scroller.scrollTop = Math.min(
      top,
      Math.max(scroller.scrollTop, top + this.#height - scroller.clientHeight),
    );
  }

  #lay() {
    const { scrollTop, clientHeight, firstElementChild: grid } = this.#scroller;
    const least = Number(getComputedStyle(this.#scroller).getPropertyValue("--tile"));
    const columns = (this.columns = Math.max(1, Math.floor(grid.clientWidth / least)));
    const width = Math.floor(grid.clientWidth / columns);
    const height = (this.#height = Math.round(0.8 * width) + LABEL_HEIGHT);
    if (width) grid.style.height = `${Math.ceil(this.#rows.length / columns) * height}px`;

    const first = Math.floor(scrollTop / height) * columns;
    const inSight = width
      ? this.#rows.slice(first, Math.ceil((scrollTop + clientHeight) / height) * columns)
      : [];
    const earlier = this.#tiles;
    this.#tiles = new Map(
      inSight.map((row) => [row, earlier.get(row) ?? grid.appendChild(TEMPLATE.cloneNode(true))]),
    );
    for (const [row, tile] of earlier) if (!this.#tiles.has(row)) tile.remove();
    inSight.forEach((row, offset) => {
      const tile = this.#tiles.get(row);
      const [left, top] = [(offset % columns) * width, Math.floor((first + offset) / columns) * height];
      Object.assign(tile.style, {
        left: `${left}px`,
        top: `${top}px`,
        width: `${width}px`,
        height: `${height}px`,
      });
      tile.ariaCurrent = row === this.#current;
      if (tile.dataset.revision !== String(row.revision)) describe(tile, row);
    });
    this.#loadThumbnails();
  }

  /** One at a time, and only of what is still in sight. */
  async #loadThumbnails() {
    if (this.#loading) return;
    this.#loading = true;
    const isStale = ([row, tile]) => tile.dataset.shows !== String(row.output);
    for (;;) {
      await this.#isIdle();
      const [row, tile] = this.#tiles.entries().find(isStale) ?? [];
      if (!row) break;
      const shows = row.output;
      const bitmap = await picture(row.id, "thumbnail").catch(() => null);
      const canvas = tile.querySelector("canvas");
      [canvas.width, canvas.height] = [bitmap?.width ?? 0, bitmap?.height ?? 0];
      if (bitmap) canvas.getContext("2d").drawImage(bitmap, 0, 0);
      bitmap?.close();
      tile.dataset.shows = shows;
    }
    this.#loading = false;
  }
}

function describe(tile, row) {
  const { id, kind, revision, name, failure, confidence } = row;
  Object.assign(tile.dataset, { id, kind, revision });
  tile.title = failure ? `${name}: ${failure}` : name;
  tile.querySelector("bdi").textContent = name
    .split("/")
    .at(-1)
    .replace(/(?<=.)\.\w+$/, "");
  tile.querySelector(".reason").textContent = row.status === "failed" ? sentence(failure) : "";
  tile.querySelector("use").setAttribute("href", kind === "failed" ? "#i-alert" : "#i-tick");
  const score = confidence === null ? "" : percent(confidence);
  tile.querySelector(".score").textContent =
    kind !== "failed" ? score : row.status === "unsaved" ? "Not saved" : "Failed";
}
