// The run's photos, in the order in which a person should see them.

const FILTERS = {
  all: () => true,
  doubtful: (row) => row.kind === "doubtful" || row.kind === "failed",
  accepted: (row) => row.kind === "accepted",
};

export class Catalogue {
  rows = [];
  filter = "all";
  doubtful = 0;
  #order = [];

  /** Takes in newer rows. A photo is ranked once, so that none moves while a person works on it. */
  update(rows) {
    let unsorted = false;
    for (const row of rows) {
      const known = (this.rows[row.id] ??= { revision: -1, rank: Infinity });
      if (row.revision <= known.revision) continue;
      if (known.revision < 0) this.#order.push(known);
      Object.assign(known, row, { kind: this.#kindOf(row) });
      if (known.rank === Infinity && (row.failure || row.confidence !== null)) {
        known.rank = row.failure ? -1 : row.confidence + 2 * row.accepted;
        unsorted = true;
      }
    }
    if (unsorted) this.#order.sort((a, b) => a.rank - b.rank || a.id - b.id);
  }

  /** The rows that pass the filter. The one in hand stays, even if it no longer does. */
  shown(current) {
    return this.#order.filter((row) => row === current || FILTERS[this.filter](row));
  }

  count(filter) {
    return this.rows.filter(FILTERS[filter]).length;
  }

  /** Where to start: a file that failed can seldom be mended here. */
  first() {
    const shown = this.shown();
    return shown.find((row) => row.kind !== "failed") ?? shown[0];
  }

  /** The next one that could be accepted and is not, starting over at the end. */
  nextToCheck(current) {
    const shown = this.shown(current);
    const place = shown.indexOf(current);
    const others = [...shown.slice(place + 1), ...shown.slice(0, place)];
    return others.find((row) => row.kind !== "accepted" && row.kind !== "failed");
  }

  #kindOf({ status, accepted, confidence }) {
    if (status === "failed" || status === "unsaved") return "failed";
    if (accepted) return "accepted";
    if (confidence === null) return "waiting";
    return confidence < this.doubtful ? "doubtful" : "likely";
  }
}
