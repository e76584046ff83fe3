// Draws a stage's two panes.

const SQUARE = 8;
const PIN_RADIUS = 9;
const STYLE = getComputedStyle(document.documentElement);

const painted = new Map();

const chequerboard = new OffscreenCanvas(2 * SQUARE, 2 * SQUARE);
{
  const context = chequerboard.getContext("2d");
  context.fillStyle = STYLE.getPropertyValue("--light-square");
  context.fillRect(0, 0, 2 * SQUARE, 2 * SQUARE);
  context.fillStyle = STYLE.getPropertyValue("--dark-square");
  for (const start of [0, SQUARE]) context.fillRect(start, start, SQUARE, SQUARE);
}

export function paintPhoto(canvas, stage) {
  const { viewport, photo, cutout, hints } = stage;
  const frame = frameOf(viewport, [0, 0], viewport.size);
  const aim = aimIn(canvas, stage);
  const context = clearedFor(canvas, viewport, [photo, stage.dims && cutout], [frame, aim, hints]);
  if (!context || !photo) return;
  drawPicture(context, photo, frame);
  if (stage.dims) {
    context.fillStyle = "#000000a6";
    context.fillRect(...frame);
    drawPicture(context, cutout, frame);
  }
  if (hints.box && !aim.box) {
    const [x, y, width, height] = hints.box;
    drawBox(context, frameOf(viewport, [x, y], [x + width, y + height]));
  }
  for (const kind of ["keep", "remove"]) {
    for (const [x, y] of hints[kind]) drawPin(context, viewport.toPane([x + 0.5, y + 0.5]), kind);
  }
  drawAim(context, aim);
}

export function paintCutout(canvas, stage) {
  const { viewport, cutout, backdrop } = stage;
  const frame = frameOf(viewport, [0, 0], viewport.size);
  const aim = aimIn(canvas, stage);
  const context = clearedFor(canvas, viewport, [cutout], [frame, aim, backdrop]);
  if (!context || !cutout) return;
  context.fillStyle = backdrop === "chequer" ? context.createPattern(chequerboard, "repeat") : backdrop;
  context.fillRect(...frame);
  drawPicture(context, cutout, frame);
  drawAim(context, aim);
}

/** Nothing, if the canvas shows these already: without a GPU, painting is a good part of a click's time. */
function clearedFor(canvas, { pane }, bitmaps, values) {
  const [width, height] = pane.map((side) => Math.round(side * devicePixelRatio));
  const wanted = [...bitmaps, JSON.stringify([width, height, values])];
  if (painted.get(canvas)?.every((each, index) => each === wanted[index])) return null;
  painted.set(canvas, wanted);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

/** As [x, y, width, height] on whole pixels of the screen, or a picture at 100% would be blurred. */
function frameOf(viewport, ...corners) {
  const snapped = (value) => Math.round(value * devicePixelRatio) / devicePixelRatio;
  const [[left, top], [right, bottom]] = corners.map((corner) => viewport.toPane(corner).map(snapped));
  return [left, top, right - left, bottom - top];
}

function drawPicture(context, bitmap, frame) {
  const enlargement = (frame[2] * devicePixelRatio) / bitmap.width;
  context.imageSmoothingEnabled = enlargement < 4;
  context.imageSmoothingQuality = enlargement < 0.5 ? "medium" : "low";
  context.drawImage(bitmap, ...frame);
}

/** White on a dark line, to show on any photo. */
function outline(context, path) {
  for (const [strokeStyle, lineWidth] of [
    ["#000000a0", 3.5],
    ["#fff", 1.5],
  ]) {
    Object.assign(context, { strokeStyle, lineWidth });
    context.stroke(path);
  }
}

function drawBox(context, frame) {
  const path = new Path2D();
  path.rect(...frame);
  outline(context, path);
}

function drawPin(context, [x, y], kind) {
  const disc = new Path2D();
  disc.arc(x, y, PIN_RADIUS, 0, 2 * Math.PI);
  context.fillStyle = STYLE.getPropertyValue(`--${kind}`);
  context.fill(disc);
  outline(context, disc);
  context.fillStyle = "#111";
  context.fillRect(x - 4.5, y - 1, 9, 2);
  if (kind === "keep") context.fillRect(x - 1, y - 4.5, 2, 9);
}

/** A box that is being drawn; and a cross where the keyboard points, or the mouse does in the other pane. */
function aimIn(canvas, { viewport, aim, aimedOn, corner }) {
  return {
    box: aim && corner && frameOf(viewport, corner, viewport.inside(aim)),
    cross: aim && aimedOn !== canvas && viewport.holds(aim) ? viewport.toPane(aim) : null,
  };
}

function drawAim(context, { box, cross }) {
  if (box) drawBox(context, box);
  if (!cross) return;
  const [x, y] = cross;
  outline(context, new Path2D(`M${x - 12} ${y}h8m8 0h8M${x} ${y - 12}v8m0 8v8`));
}
