// The photo in hand: opens it, sends its changes in order, and keeps what undo needs.

import * as api from "./api.js";

const NO_HINTS = { keep: [], remove: [], box: null };
const KEPT_HISTORIES = 100;

const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
export const countOf = ({ keep, remove, box }) => keep.length + remove.length + Boolean(box);

export class Editor {
  /** {id, state, size, hints, undo, redo}, or null until a photo is on the stage. */
  open = null;
  /** Why the photo in hand cannot be shown. */
  failure = null;
  pending = 0;

  #stage;
  #listeners;
  #wanted = null;
  #queue = Promise.resolve();
  #histories = new Map();
  #sharpening = new Set();

  constructor(stage, listeners) {
    this.#stage = stage;
    this.#listeners = listeners;
  }

  async idle() {
    while (this.pending) await this.#queue;
  }

  show(id) {
    [this.#wanted, this.open, this.failure] = [id, null, null];
    this.#stage.show({ photo: null, cutout: null });
    return this.#enqueue(() => this.#load(id));
  }

  add(hint) {
    if (!this.open) return;
    const { keep, remove, box } = this.#stage.hints;
    const shown = {
      keep: [...keep, ...(hint.keep ?? [])],
      remove: [...remove, ...(hint.remove ?? [])],
      box: hint.box ?? box,
    };
    this.#stage.show({ hints: shown });
    this.#change(async (photo) => {
      const { before } = await this.#send("POST", photo, "hints", { hints: hint });
      photo.undo = same(before, photo.hints) ? [...photo.undo, before] : [before];
      photo.redo = [];
    });
  }

  /** Hints from earlier visits come off one by one too, though not in the order in which they were made. */
  undo() {
    this.#change(async (photo) => {
      const { undo, redo, hints } = photo;
      if (!undo.length && !countOf(hints)) return;
      const last = hints.remove.at(-1) ?? hints.keep.at(-1);
      await this.#set(photo, undo.at(-1) ?? (last ? without(hints, last) : NO_HINTS));
      undo.pop();
      redo.push(hints);
    });
  }

  redo() {
    this.#change(async (photo) => {
      if (!photo.redo.length) return;
      await this.#set(photo, photo.redo.at(-1));
      photo.redo.pop();
      photo.undo.push(photo.hints);
    });
  }

  /** Drops one clicked point, or with none given, all the hints. */
  drop(point) {
    this.#change(async (photo) => {
      if (!countOf(photo.hints)) return;
      await this.#set(photo, point ? without(photo.hints, point) : NO_HINTS);
      photo.undo.push(photo.hints);
      photo.redo = [];
    });
  }

  /** Gives whether it was recorded. */
  accept(accepted) {
    return this.#change((photo) => this.#send("PUT", photo, "accepted", { accepted }), false);
  }

  /** Puts full-size pictures in place of the screen-size ones: the cut-out once it is saved, the photo on zoom. */
  sharpen(isSaved) {
    const { open, pending } = this;
    if (!open || pending) return;
    const needed = {
      cutout: isSaved,
      photo: open.size[0] * this.#stage.viewport.scale * devicePixelRatio > 1.2 * this.#stage.photo.width,
    };
    for (const [key, route] of [
      ["cutout", "cutout"],
      ["photo", "photo?full=true"],
    ]) {
      const small = this.#stage[key];
      if (!needed[key] || small.width === open.size[0] || small.isTried || this.#sharpening.has(key))
        continue;
      small.isTried = true;
      this.#sharpening.add(key);
      api
        .picture(open.id, route)
        .then((full) => (this.#stage[key] === small ? this.#stage.show({ [key]: full }) : full.close()))
        .catch(() => this.#stage[key] === small && this.#listeners.onTooLarge())
        .finally(() => this.#sharpening.delete(key) && this.#listeners.onChange());
    }
  }

  #enqueue(task) {
    this.pending++;
    this.#listeners.onChange();
    return (this.#queue = this.#queue.then(task).finally(() => {
      this.pending--;
      this.#listeners.onChange();
    }));
  }

  async #load(id) {
    if (id !== this.#wanted) return;
    try {
      const [{ facts, cutout }, bitmap] = await Promise.all([api.preview(id), api.picture(id, "photo")]);
      if (id !== this.#wanted) return [cutout, bitmap].forEach((each) => each.close());
      const known = this.#histories.get(id);
      const isAsLeft = known && known.state === facts.state && same(known.hints, facts.hints);
      this.open = isAsLeft ? known : { id, ...facts, undo: [], redo: [] };
      this.#histories.delete(id);
      this.#histories.set(id, this.open);
      if (this.#histories.size > KEPT_HISTORIES) this.#histories.delete(this.#histories.keys().next().value);
      this.#stage.start(facts.size, { photo: bitmap, cutout, hints: facts.hints });
    } catch (error) {
      if (id === this.#wanted) this.failure = error;
    }
  }

  /** The change is to the photo that is open now, even if another is by the time that its turn comes. */
  #change(make, redraws = true) {
    const photo = this.open;
    if (!photo) return false;
    return this.#enqueue(async () => {
      try {
        await make(photo);
        if (redraws) await this.#refresh(photo);
        return true;
      } catch (error) {
        this.#listeners.onRefusal(photo.id, error);
        if (photo === this.open) this.#stage.show({ hints: photo.hints });
        if (error.isConflict) await this.#load(photo.id);
        return false;
      }
    });
  }

  async #refresh(photo) {
    const { facts, cutout } = await api.preview(photo.id);
    photo.hints = facts.hints;
    if (photo !== this.open) return cutout.close();
    this.#stage.show(this.pending > 1 ? { cutout } : { cutout, hints: facts.hints });
  }

  #set(photo, hints) {
    return this.#send("PUT", photo, "hints", { hints });
  }

  async #send(method, { id, state, hints }, route, body) {
    const answer = await api.send(method, id, route, { state, seen: hints, ...body });
    this.#listeners.onSent({ id, ...answer.row });
    return answer;
  }
}

function without({ keep, remove, box }, point) {
  const others = (points) => points.filter((other) => !same(other, point));
  return { keep: others(keep), remove: others(remove), box };
}
