"use strict";

// The image viewer. reports/viewer/picture.hpp describes the data that it draws.

const FOCUS_PIXELS = 64;
const WINDOW_COLOUR = "#2f9bf0";

function loadImage(base64) {
  return new Promise((resolve, onerror) => {
    const image = new Image();
    Object.assign(image, { onload: () => resolve(image), onerror, src: `data:image/png;base64,${base64}` });
  });
}

// The bytes of a grey PNG.
function dotsOf(image) {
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
// All images start at once, so the page counts as loaded only when they are.
async function tilesOf(data) {
  const images = await Promise.all(data.layers.map(({ pngs }) => Promise.all(pngs.map((png) => png && loadImage(png)))));
  const tiles = [];
  for (const [number, sheet] of data.sheets.entries()) {
    for (const [place, layer] of data.layers.entries()) {
      if (!layer.pngs[number]) continue;
      let dots = dotsOf(images[place][number]);
      for (const patch of sheet.patches) {
        tiles.push(new Tile(layer.panes, sheet.bin, patch, dots));
        dots = dots.subarray(tiles.at(-1).dots.length);
      }
    }
  }
  return tiles;
}

class Viewer extends DetectorMap {
  constructor(article) {
    super(article);
    this.data = JSON.parse(article.querySelector("script").textContent);
    this.setPanels(this.data.panels);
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
    this.article.querySelector(".legend").addEventListener("change", () => this.paint());
    this.listen({ focus: () => this.show(this.focusView()) });
  }

  focusView() {
    if (this.data.startsAtFocus) return this.viewAround(this.data.sheets[1].patches);
    const [panel, x, y] = this.data.focus;
    const centre = this.panels[panel].matrix.transformPoint({ x, y });
    return { x: centre.x, y: centre.y, span: Math.min(FOCUS_PIXELS, this.whole.span) };
  }

  paint() {
    const { greyLevels } = this.data;
    const palette = new Uint8ClampedArray(4 * 256);
    for (let level = 1; level <= greyLevels; ++level) {
      const grey = (255 * (greyLevels - level)) / (greyLevels - 1);
      palette.set([grey, grey, grey, 255], 4 * level);
    }
    for (const [level, ink] of this.inks) {
      if (ink.box.checked) palette.set(colourBytes(ink.colour), 4 * level);
    }
    for (const tile of this.tiles) tile.paint(new Uint32Array(palette.buffer));
    this.draw();
  }

  draw() {
    if (this.canvases[0].clientWidth === 0) return;
    const { zoom, placed } = this.startDrawing();
    this.canvases.forEach((canvas, pane) => {
      const context = canvas.getContext("2d");
      context.imageSmoothingQuality = "high";
      this.outline(context, placed, this.data.sheets[0].patches, OUTLINE_COLOUR);
      for (const tile of this.tiles.filter(({ panes }) => panes & (1 << pane))) {
        context.imageSmoothingEnabled = zoom * tile.bin < 1;
        context.setTransform(placed[tile.panel]);
        tile.draw(context);
      }
      context.resetTransform();
      if (this.data.sheets[1]) this.outline(context, placed, this.data.sheets[1].patches, WINDOW_COLOUR);
      for (const marks of this.data.marks.filter(({ panes }) => panes & (1 << pane))) {
        this.drawMarks(context, placed, marks, zoom);
      }
    });
  }

  // A ring about the size of a spot, and close up a cross at its centre. An alarm's is never small.
  drawMarks(context, placed, { level, isAlarm, places }, zoom) {
    const ink = this.inks.get(level);
    if (!ink.box.checked) return;
    const radius = isAlarm ? Math.max(8 * devicePixelRatio, 2 * zoom) : 7 * zoom;
    const arm = !isAlarm && zoom > 3 ? 3 * devicePixelRatio : 0;
    this.traceMarks(context, placed, places, radius, arm);
    context.strokeStyle = ink.colour;
    context.lineWidth = devicePixelRatio * (isAlarm ? 2 : Math.min(1.5, 0.5 + zoom / 2));
    context.stroke();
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
    this.describePlace(pixel);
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
