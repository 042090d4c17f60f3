"use strict";

// Panels in their places, which the user drags and zooms like a map. The report's pictures and the
// service's frames are both drawn on it.

const MOST_ZOOM = 200;
const OUTLINE_COLOUR = "#8894a0";

function newCanvas(width, height) {
  return Object.assign(document.createElement("canvas"), { width, height });
}

// Of a colour as the browser computes it.
function colourBytes(colour) {
  const [red, green, blue, alpha = 1] = colour.match(/[\d.]+/g).map(Number);
  return [red, green, blue, 255 * alpha];
}

// A subclass sets `whole` and `view`, and has draw() and describe(offset).
class DetectorMap {
  constructor(article) {
    this.article = article;
    this.canvases = [...article.querySelectorAll("canvas")];
  }

  // Each is its width and height, and the matrix that places it.
  setPanels(panels) {
    this.panels = panels.map(([width, height, ...matrix]) => ({ width, height, matrix: new DOMMatrix(matrix) }));
  }

  listen(moreActions = {}) {
    this.canvases.forEach((canvas) => this.listenTo(canvas));
    const actions = { whole: () => this.show(this.whole), in: () => this.zoom(2), out: () => this.zoom(1 / 2), ...moreActions };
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

  // Empties the panes. Returns the screen's dots for a pixel, and each panel's matrix onto a pane.
  startDrawing() {
    const width = this.canvases[0].clientWidth;
    const size = Math.round(width * devicePixelRatio);
    for (const canvas of this.canvases) canvas.width = canvas.height = size;
    this.article.querySelector(".zoom").value = `zoom ${Number((width / this.view.span).toPrecision(3))}\u00D7`;
    const zoom = size / this.view.span;
    const toScreen = new DOMMatrix().translate(size / 2, size / 2).scale(zoom).translate(-this.view.x, -this.view.y);
    return { zoom, placed: this.panels.map(({ matrix }) => toScreen.multiply(matrix)) };
  }

  outline(context, placed, patches, colour) {
    const path = new Path2D();
    for (const [panel, ...box] of patches) {
      const edge = new Path2D();
      edge.rect(...box);
      path.addPath(edge, placed[panel]);
    }
    context.strokeStyle = colour;
    context.lineWidth = devicePixelRatio;
    context.stroke(path);
  }

  // Makes a path of rings, each with a cross at its centre unless `arm` is 0.
  traceMarks(context, placed, places, radius, arm) {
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
  }

  pixelAt([right, down]) {
    const point = { x: this.view.x + right * this.view.span, y: this.view.y + down * this.view.span };
    return this.panels.map(({ matrix, width, height }, panel) => {
      const { x, y } = matrix.inverse().transformPoint(point);
      return x >= 0 && y >= 0 && x < width && y < height && { panel, x: Math.floor(x), y: Math.floor(y) };
    }).findLast(Boolean);
  }

  describePlace(pixel) {
    const panel = pixel && this.panels.length > 1 ? ` of panel ${pixel.panel}` : "";
    this.article.querySelector(".place").value = pixel ? `pixel (${pixel.x}, ${pixel.y})${panel}` : "";
  }
}
