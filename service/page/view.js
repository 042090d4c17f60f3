"use strict";

// The viewer of frames. service/work/shown_frames.cpp makes what it asks for.

// Okabe and Ito's, for the lattices and then the tables.
const MARK_COLOURS = ["#d55e00", "#0072b2", "#cc79a7", "#e69f00", "#56b4e9"];

const packed = (bytes) => new Uint32Array(new Uint8ClampedArray(bytes).buffer)[0];

class FrameViewer extends DetectorMap {
  constructor(article) {
    super(article);
    this.number = article.querySelector("#frame");
    this.contrast = article.querySelector("#contrast");
    this.boxes = new Map([...article.querySelectorAll(".legend input")].map((box) => [box.id, box]));
    this.waits = 0;
    this.number.addEventListener("change", () => this.step(0));
    for (const button of article.querySelectorAll("[data-steps]")) {
      button.addEventListener("click", () => this.step(Number(button.dataset.steps)));
    }
    this.contrast.addEventListener("input", () => this.repaint());
    article.querySelector(".legend").addEventListener("change", () => this.repaint());
    document.addEventListener("keydown", ({ key }) => {
      const steps = { PageDown: 1, ".": 1, PageUp: -1, ",": -1 }[key];
      if (steps) this.step(steps);
    });
  }

  // Gives nothing if it fails, or if another frame has been chosen meanwhile.
  async get(part, more = {}) {
    const { signal } = this.requests;
    const scoring = part === "spots" ? JSON.parse(SETTINGS.get("parameters") ?? "[]") : [];
    const file = SETTINGS.has("file") ? [["file", SETTINGS.get("file")]] : [];
    this.article.ariaBusy = ++this.waits > 0;
    try {
      const answer = await ask(`/api/view/${part}`, [...file, ["frame", this.frame], ...Object.entries(more), ...scoring], signal);
      return signal.aborted ? null : answer;
    } catch (error) {
      if (!signal.aborted) this.article.querySelector(".failure").textContent = error.message;
      return null;
    } finally {
      --this.waits;
      this.drawSoon();
    }
  }

  step(steps) {
    this.open(Math.min(Math.max((Math.round(this.number.valueAsNumber) || 1) + steps, 1), Number(this.number.max) || Infinity));
  }

  async open(frame) {
    this.requests?.abort();
    const requests = this.requests = new AbortController();
    this.frame = this.number.value = frame;
    SETTINGS.set("frame", frame);
    history.replaceState(null, "", `#${SETTINGS}`);
    this.article.querySelector(".failure").textContent = "";
    const facts = await this.get("frame");
    if (requests.signal.aborted) return;
    this.facts = facts;
    this.overlays = new Map();
    this.article.querySelector(".facts").textContent = facts ? `of ${facts.frames}: ${facts.file}` : "";
    this.article.querySelector(".score").value = "";
    if (!facts) return;
    this.number.max = facts.frames;
    this.article.querySelector(".note").textContent = facts.note && `The panels have no geometry, since ${facts.note}`;
    this.setPanels(facts.panels);
    this.patches = this.panels.map(({ width, height }, panel) => [panel, 0, 0, width, height]);
    this.whole = this.viewAround(this.patches);
    if (!this.view) this.begin();
    const layerOf = (part, colourOf) =>
      new TileLayer(async (place) => (requests.signal.aborted ? null : this.get(part, place)), colourOf, () => this.drawSoon());
    this.pixels = layerOf("tile", (value) => this.colourOfPixel(value));
    this.uses = layerOf("masks", (use) => this.useColours[use]);
    this.listMarks();
    this.repaint();
  }

  begin() {
    this.view = this.whole;
    this.contrast.value = Math.log10(this.facts.black);
    this.listen();
  }

  // A lattice goes by its place on the frame, so that hiding it lasts from one still to the next.
  listMarks() {
    const { lattices, tables } = this.facts;
    const names = [...lattices.map((number, n) => [`lattice-${n}`, `lattice ${number}`]), ...tables.map((name, n) => [`table-${n}`, name])];
    this.article.querySelector(".marks").replaceChildren(...names.map(([id, name], n) => {
      if (!this.boxes.has(id)) this.boxes.set(id, element("input", { id, type: "checkbox", checked: true }));
      const ink = element("i", { className: "ring" });
      ink.style.color = MARK_COLOURS[n % MARK_COLOURS.length];
      return element("label", {}, this.boxes.get(id), " ", ink, ` ${name}`);
    }));
    for (const id of ["signal", "background"]) this.boxes.get(id).parentElement.hidden = lattices.length === 0;
  }

  // Null if it is hidden.
  inkOf(id) {
    const box = this.boxes.get(id);
    return box.checked ? getComputedStyle(box.parentElement.querySelector("i")).color : null;
  }

  repaint() {
    if (!this.facts) return;
    const colourOf = (id, otherwise) => (this.inkOf(id) ? packed(colourBytes(this.inkOf(id))) : otherwise);
    this.black = 10 ** this.contrast.valueAsNumber;
    this.article.querySelector(".black").value = `black at ${Number(this.black.toPrecision(2))}`;
    this.maskedColour = colourOf("masked", packed([255, 255, 255, 255]));
    this.overloadColour = colourOf("overload", packed([0, 0, 0, 255]));
    this.useColours = [0, colourOf("background", 0), colourOf("signal", 0)];
    this.pixels.repaint();
    this.uses.repaint();
    this.draw();
  }

  colourOfPixel(value) {
    if (!Number.isFinite(value)) return value > 0 ? this.overloadColour : this.maskedColour;
    return 0xff000000 + 0x010101 * Math.round(255 * (1 - Math.min(Math.max(value / this.black, 0), 1)));
  }

  // It is fetched when it is first shown.
  overlay(part, more = {}) {
    const [overlays, key] = [this.overlays, `${part} ${more.number}`];
    if (!overlays.has(key)) {
      overlays.set(key, null);
      this.get(part, more).then((answer) => overlays.set(key, answer));
    }
    return overlays.get(key);
  }

  drawSoon() {
    this.nextDrawing ??= requestAnimationFrame(() => {
      this.nextDrawing = null;
      this.draw();
    });
  }

  draw() {
    if (this.view) {
      const { zoom, placed } = this.startDrawing();
      if (this.facts) this.drawFrame(this.canvases[0].getContext("2d"), placed, zoom);
    }
    this.article.ariaBusy = this.waits > 0;
  }

  drawFrame(context, placed, zoom) {
    const { lattices, tables } = this.facts;
    this.outline(context, placed, this.patches, OUTLINE_COLOUR);
    this.pixels.draw(context, this.panels, placed, zoom);
    if (lattices.length > 0 && this.useColours.some(Boolean)) this.uses.draw(context, this.panels, placed, zoom);
    if (this.inkOf("rings")) this.drawRings(context, placed, this.overlay("rings") ?? []);

    // Each kind has a size of its own, so that none hides another.
    const mark = (id, pixels, placesOf) => {
      if (!this.inkOf(id)) return;
      const radius = Math.min(Math.max(pixels * zoom, pixels * devicePixelRatio / 2), 8 * pixels * devicePixelRatio);
      this.traceMarks(context, placed, placesOf() ?? [], radius, zoom > 3 ? 4 * devicePixelRatio : 0);
      Object.assign(context, { strokeStyle: this.inkOf(id), lineWidth: devicePixelRatio * (zoom > 1 ? 2 : 1) });
      context.stroke();
    };
    mark("spots", 6, () => this.strongSpots());
    lattices.forEach((number, n) => mark(`lattice-${n}`, 9, () => this.overlay("predictions")?.[number]));
    tables.forEach((_, number) => mark(`table-${number}`, 12 + 3 * number, () => this.overlay("table", { number })));
  }

  strongSpots() {
    const score = this.overlay("spots");
    if (!score) return null;
    const limit = score.estimated_d_min > 0 ? `, to about ${score.estimated_d_min.toFixed(2)} \u00C5` : "";
    this.article.querySelector(".score").value = `${score.n_spots_total} spots${limit}`;
    const { panel, x, y } = score.spots;
    return panel.map((number, n) => [number, x[n], y[n]]);
  }

  drawRings(context, placed, rings) {
    const ink = this.inkOf("rings");
    Object.assign(context, { strokeStyle: ink, fillStyle: ink, lineWidth: devicePixelRatio, font: `${13 * devicePixelRatio}px sans-serif` });
    const isShown = ({ x, y }) => Math.min(x, y) > 20 && Math.max(x, y) < context.canvas.width - 50;
    for (const { d, lines } of rings) {
      let label = null;
      context.beginPath();
      for (const [panel, ...numbers] of lines) {
        for (let n = 0; n < numbers.length; n += 2) {
          const point = placed[panel].transformPoint({ x: numbers[n], y: numbers[n + 1] });
          context[n === 0 ? "moveTo" : "lineTo"](point.x, point.y);
          if (isShown(point) && !(label?.x + label?.y < point.x + point.y)) label = point;
        }
      }
      context.stroke();
      if (label) context.fillText(`${d} \u00C5`, label.x + 4, label.y + 14 * devicePixelRatio);
    }
  }

  // One question is asked at a time, and then that of the pixel where the pointer is by now.
  async describe(offset) {
    this.pointer = offset;
    if (this.isAskingOfPixel || !this.facts) return;
    const pixel = this.pixelAt(offset);
    this.isAskingOfPixel = true;
    const { counts, d, indices = [] } = (pixel && await this.get("pixel", pixel)) ?? {};
    this.isAskingOfPixel = false;
    this.describePlace(pixel);
    this.article.querySelector(".value").value = [
      typeof counts === "number" ? `${Number(counts.toPrecision(10))} counts` : counts,
      d && `${d.toFixed(3)} \u00C5`,
      ...indices.map((index) => `hkl ${index.map((part) => part.toFixed(2)).join(" ")}`),
    ].filter(Boolean).join(", ");
    if (this.pointer !== offset) this.describe(this.pointer);
  }
}

window.viewer = new FrameViewer(document.querySelector(".picture"));
viewer.open(Number(SETTINGS.get("frame")) || 1);
