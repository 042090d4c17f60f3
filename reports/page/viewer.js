"use strict";

// The image viewer. reports/viewer/picture.hpp describes the data that it draws.

const FOCUS_PIXELS = 64;
const MOST_ZOOM = 200;
const OUTLINE_COLOUR = "#8894a0";
const WINDOW_COLOUR = "#2f9bf0";

function newCanvas(width, height) {
  return Object.assign(document.createElement("canvas"), { width, height });
}

// The bytes of a grey PNG.
async function decodeDots(base64) {
  const image = new Image();
  image.src = `data:image/png;base64,${base64}`;
  await image.decode();
  const context = newCanvas(image.width, image.height).getContext("2d", { willReadFrequently: true });
  context.drawImage(image, 0, 0);
  const rgba = context.getImageData(0, 0, image.width, image.height).data;
  const dots = new Uint8Array(rgba.length / 4);
  for (let n = 0; n < dots.length; ++n) dots[n] = rgba[4 * n];
  return dots;
}

// One layer on one patch of a panel.
class Tile {
  constructor(panes, bin, [panel, x, y, width, height], dots) {
    Object.assign(this, { panes, bin, panel, x, y, width, height });
    this.canvas = newCanvas(Math.ceil(width / bin), Math.ceil(height / bin));
    this.dots = dots.subarray(0, this.canvas.width * this.canvas.height);
  }

  paint(palette) {
    const image = new ImageData(this.canvas.width, this.canvas.height);
    const colours = new Uint32Array(image.data.buffer);
    for (let n = 0; n < colours.length; ++n) colours[n] = palette[this.dots[n]];
    this.canvas.getContext("2d").putImageData(image, 0, 0);
  }

  draw(context) {
    const { bin, x, y, width, height } = this;
    context.drawImage(this.canvas, 0, 0, width / bin, height / bin, x, y, width, height);
  }

  levelAt({ panel, x, y }) {
    const [column, row] = [x - this.x, y - this.y];
    if (panel !== this.panel || column < 0 || row < 0 || column >= this.width || row >= this.height) return 0;
    return this.dots[Math.floor(row / this.bin) * this.canvas.width + Math.floor(column / this.bin)];
  }
}

// From the bottom: the whole detector's layers, then the window's.
async function tilesOf(data) {
  const tiles = [];
  for (const [number, sheet] of data.sheets.entries()) {
    for (const layer of data.layers.filter(({ pngs }) => pngs[number])) {
      let dots = await decodeDots(layer.pngs[number]);
      for (const patch of sheet.patches) {
        tiles.push(new Tile(layer.panes, sheet.bin, patch, dots));
        dots = dots.subarray(tiles.at(-1).dots.length);
      }
    }
  }
  return tiles;
}

class Viewer {
  constructor(article) {
    this.article = article;
    this.data = JSON.parse(article.querySelector("script").textContent);
    this.panels = this.data.panels.map(([width, height, ...matrix]) => ({ width, height, matrix: new DOMMatrix(matrix) }));
    this.canvases = [...article.querySelectorAll("canvas")];
    this.inks = new Map([...article.querySelectorAll("[data-level]")].map((label) => [Number(label.dataset.level), {
      name: label.textContent.trim(),
      colour: getComputedStyle(label.querySelector("i")).color,
      box: label.querySelector("input"),
    }]));
    this.whole = this.viewAround(this.data.sheets[0].patches);
    this.view = this.data.startsAtFocus ? this.focusView() : this.whole;
  }

  async start() {
    this.tiles = await tilesOf(this.data);
    this.paint();
    this.canvases.forEach((canvas) => this.listenTo(canvas));
    this.article.querySelector(".legend").addEventListener("change", () => this.paint());
    const actions = {
      whole: () => this.show(this.whole),
      focus: () => this.show(this.focusView()),
      in: () => this.zoom(2),
      out: () => this.zoom(1 / 2),
    };
    for (const button of this.article.querySelectorAll("[data-action]")) {
      button.addEventListener("click", actions[button.dataset.action]);
    }
    new ResizeObserver(() => this.draw()).observe(this.canvases[0]);
  }

  // A view is the point at the middle of each pane, and the span of a pane, in the first panel's pixels.
  viewAround(patches) {
    const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
    for (const [panel, x, y, width, height] of patches) {
      for (const [across, down] of [[0, 0], [width, 0], [0, height], [width, height]]) {
        const corner = this.panels[panel].matrix.transformPoint({ x: x + across, y: y + down });
        [box.left, box.right] = [Math.min(box.left, corner.x), Math.max(box.right, corner.x)];
        [box.top, box.bottom] = [Math.min(box.top, corner.y), Math.max(box.bottom, corner.y)];
      }
    }
    const span = 1.04 * Math.max(box.right - box.left, box.bottom - box.top);
    return { x: (box.left + box.right) / 2, y: (box.top + box.bottom) / 2, span };
  }

  focusView() {
    if (this.data.startsAtFocus) return this.viewAround(this.data.sheets[1].patches);
    const [panel, x, y] = this.data.focus;
    const centre = this.panels[panel].matrix.transformPoint({ x, y });
    return { x: centre.x, y: centre.y, span: Math.min(FOCUS_PIXELS, this.whole.span) };
  }

  show(view) {
    this.view = view;
    this.draw();
  }

  // Offsets are shares of a pane, from its middle.
  pan(right, down) {
    const { x, y, span } = this.view;
    this.show({ x: x + right * span, y: y + down * span, span });
  }

  // The point at the offset stays where it is.
  zoom(factor, [right, down] = [0, 0]) {
    const { x, y, span } = this.view;
    const leastSpan = Math.min(this.canvases[0].clientWidth / MOST_ZOOM, this.whole.span);
    const next = Math.min(Math.max(span / factor, leastSpan), 4 * this.whole.span);
    this.show({ x: x + right * (span - next), y: y + down * (span - next), span: next });
  }

  listenTo(canvas) {
    const offsetOf = (event) => {
      const box = canvas.getBoundingClientRect();
      return [(event.clientX - box.left) / box.width - 0.5, (event.clientY - box.top) / box.height - 0.5];
    };
    let held = null;
    canvas.addEventListener("pointerdown", (event) => {
      held = offsetOf(event);
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("lostpointercapture", () => (held = null));
    canvas.addEventListener("pointermove", (event) => {
      const offset = offsetOf(event);
      if (held) this.pan(held[0] - offset[0], held[1] - offset[1]);
      held &&= offset;
      this.describe(offset);
    });
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      this.zoom(2 ** (-pixels / 200), offsetOf(event));
    }, { passive: false });
    const keys = {
      ArrowLeft: () => this.pan(-0.1, 0),
      ArrowRight: () => this.pan(0.1, 0),
      ArrowUp: () => this.pan(0, -0.1),
      ArrowDown: () => this.pan(0, 0.1),
      "+": () => this.zoom(2),
      "-": () => this.zoom(1 / 2),
    };
    canvas.addEventListener("keydown", (event) => {
      if (!(event.key in keys) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      keys[event.key]();
    });
  }

  paint() {
    const { greyLevels } = this.data;
    const palette = new Uint8ClampedArray(4 * 256);
    for (let level = 1; level <= greyLevels; ++level) {
      const grey = (255 * (greyLevels - level)) / (greyLevels - 1);
      palette.set([grey, grey, grey, 255], 4 * level);
    }
    for (const [level, ink] of this.inks) {
      const [red, green, blue, alpha = 1] = ink.colour.match(/[\d.]+/g).map(Number);
      if (ink.box.checked) palette.set([red, green, blue, 255 * alpha], 4 * level);
    }
    for (const tile of this.tiles) tile.paint(new Uint32Array(palette.buffer));
    this.draw();
  }

  draw() {
    const width = this.canvases[0].clientWidth;
    if (width === 0) return;
    const size = Math.round(width * devicePixelRatio);
    const zoom = size / this.view.span;
    const toScreen = new DOMMatrix().translate(size / 2, size / 2).scale(zoom).translate(-this.view.x, -this.view.y);
    const placed = this.panels.map(({ matrix }) => toScreen.multiply(matrix));
    this.canvases.forEach((canvas, pane) => {
      canvas.width = canvas.height = size;
      const context = canvas.getContext("2d");
      context.imageSmoothingQuality = "high";
      this.outline(context, placed, this.data.sheets[0], OUTLINE_COLOUR);
      for (const tile of this.tiles.filter(({ panes }) => panes & (1 << pane))) {
        context.imageSmoothingEnabled = zoom * tile.bin < 1;
        context.setTransform(placed[tile.panel]);
        tile.draw(context);
      }
      context.resetTransform();
      if (this.data.sheets[1]) this.outline(context, placed, this.data.sheets[1], WINDOW_COLOUR);
      for (const marks of this.data.marks.filter(({ panes }) => panes & (1 << pane))) {
        this.drawMarks(context, placed, marks, zoom);
      }
    });
    this.article.querySelector(".zoom").value = `zoom ${Number((width / this.view.span).toPrecision(3))}\u00D7`;
  }

  outline(context, placed, sheet, colour) {
    const path = new Path2D();
    for (const [panel, ...box] of sheet.patches) {
      const edge = new Path2D();
      edge.rect(...box);
      path.addPath(edge, placed[panel]);
    }
    context.strokeStyle = colour;
    context.lineWidth = devicePixelRatio;
    context.stroke(path);
  }

  // A ring about the size of a spot, and close up a cross at its centre. An alarm's is never small.
  drawMarks(context, placed, { level, isAlarm, places }, zoom) {
    const ink = this.inks.get(level);
    if (!ink.box.checked) return;
    const radius = isAlarm ? Math.max(8 * devicePixelRatio, 2 * zoom) : 7 * zoom;
    const arm = !isAlarm && zoom > 3 ? 3 * devicePixelRatio : 0;
    const reach = context.canvas.width / 2 + radius;
    context.beginPath();
    for (const [panel, across, down] of places) {
      const { x, y } = placed[panel].transformPoint({ x: across, y: down });
      if (Math.max(Math.abs(x + radius - reach), Math.abs(y + radius - reach)) > reach) continue;
      context.moveTo(x + radius, y);
      context.arc(x, y, radius, 0, 2 * Math.PI);
      if (arm === 0) continue;
      context.rect(x - arm, y, 2 * arm, 0);
      context.rect(x, y - arm, 0, 2 * arm);
    }
    context.strokeStyle = ink.colour;
    context.lineWidth = devicePixelRatio * (isAlarm ? 2 : Math.min(1.5, 0.5 + zoom / 2));
    context.stroke();
  }

  pixelAt([right, down]) {
    const point = { x: this.view.x + right * this.view.span, y: this.view.y + down * this.view.span };
    return this.panels.map(({ matrix, width, height }, panel) => {
      const { x, y } = matrix.inverse().transformPoint(point);
      return x >= 0 && y >= 0 && x < width && y < height && { panel, x: Math.floor(x), y: Math.floor(y) };
    }).findLast(Boolean);
  }

  // The page holds a pixel's grey, not its value, so that is known to about two figures.
  levelText(level) {
    const { greyLevels, least, most, isLogarithmic } = this.data;
    if (level > greyLevels) return this.inks.get(level).name;
    const share = (level - 1) / (greyLevels - 1);
    const value = isLogarithmic ? least * (most / least) ** share : least + share * (most - least);
    return `${share === 0 ? "\u2264" : share === 1 ? "\u2265" : "\u2248"} ${Number(value.toPrecision(2))}`;
  }

  describe(offset) {
    const pixel = this.pixelAt(offset);
    const panel = pixel && this.panels.length > 1 ? ` of panel ${pixel.panel}` : "";
    this.article.querySelector(".place").value = pixel ? `pixel (${pixel.x}, ${pixel.y})${panel}` : "";
    this.article.querySelectorAll("figcaption output").forEach((output, pane) => {
      const tiles = pixel ? this.tiles.filter(({ panes }) => panes & (1 << pane)) : [];
      const levels = tiles.map((tile) => tile.levelAt(pixel)).filter(Boolean);
      // A grey is opaque, and hides what lies under it.
      const bottom = levels.findLastIndex((level) => level <= this.data.greyLevels);
      output.value = levels.slice(bottom).map((level) => this.levelText(level)).join(", ");
    });
  }
}

// One picture is shown at a time, and none is decoded before its turn.
const viewers = new Map();

function showPicture(id) {
  for (const article of document.querySelectorAll(".picture")) article.hidden = article.id !== id;
  for (const tab of document.querySelectorAll(".tabs button")) {
    tab.setAttribute("aria-pressed", tab.dataset.picture === id);
  }
  if (viewers.has(id)) return;
  viewers.set(id, new Viewer(document.getElementById(id)));
  viewers.get(id).start();
}

for (const opener of document.querySelectorAll("[data-picture]")) {
  opener.addEventListener("click", () => showPicture(opener.dataset.picture));
}
showPicture(document.querySelector(".picture").id);
