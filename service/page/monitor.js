"use strict";

// Plots the latest scores as they come.

const MOST_SCORES = 20000;
const PAUSE_MS = 500;
const MARGIN = { left: 50, right: 15, top: 10, bottom: 24 };

let scores = [];
let next = 0;
const summary = document.querySelector("output");

const textOf = ({ file, frame, spots, d_min }) =>
  `${file || "an upload"}, frame ${frame}: ${spots} spots${d_min > 0 ? `, to ${d_min.toFixed(2)} \u00C5` : ""}`;

class Plot {
  constructor(canvas) {
    Object.assign(this, { canvas, figure: canvas.dataset.figure, points: [] });
    new ResizeObserver(() => this.draw()).observe(canvas);
    canvas.addEventListener("pointermove", (event) => {
      this.pointed = this.nearest(event);
      describe();
    });
    canvas.addEventListener("pointerleave", () => (this.pointed = null));
    canvas.addEventListener("click", (event) => {
      const { file, frame, parameters } = this.nearest(event) ?? {};
      if (file) open(`/view#${new URLSearchParams({ ...Object.fromEntries(SETTINGS), file, frame, parameters })}`, "braggbench-frame");
    });
  }

  nearest({ offsetX, offsetY }) {
    const distance = ({ x, y }) => Math.hypot(x - offsetX, y - offsetY);
    return this.points.reduce((best, point) => (distance(point) < distance(best) ? point : best), this.points[0])?.score;
  }

  // Resolution is plotted as 1 / d, so that better frames lie higher.
  heightOf(score) {
    return this.figure === "spots" ? score.spots : score.d_min > 0 ? 1 / score.d_min : NaN;
  }

  draw() {
    const { canvas } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const context = canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    const most = scores.reduce((highest, score) => Math.max(highest, this.heightOf(score) || 0), 0) || 1;
    const xOf = (n) => MARGIN.left + ((n + 0.5) / scores.length) * (width - MARGIN.left - MARGIN.right);
    const yOf = (value) => height - MARGIN.bottom - (value / most) * (height - MARGIN.top - MARGIN.bottom);

    Object.assign(context, { fillStyle: getComputedStyle(summary).color, font: "12px sans-serif", textAlign: "right" });
    for (const value of [0, 1, 2, 3, 4].map((quarters) => (most * quarters) / 4)) {
      context.fillRect(MARGIN.left, yOf(value), width, 0.25);
      const label = this.figure === "spots" ? Math.round(value) : value > 0 ? (1 / value).toFixed(2) : "";
      context.fillText(label, MARGIN.left - 6, yOf(value) + 4);
    }
    context.textAlign = "center";
    for (let n = 0; n < scores.length; n += Math.ceil(scores.length / 10)) context.fillText(next - scores.length + n + 1, xOf(n), height - 6);

    this.points = scores.map((score, n) => ({ x: xOf(n), y: yOf(this.heightOf(score)), score })).filter(({ y }) => !Number.isNaN(y));
    const side = scores.length > 1000 ? 2 : 5;
    context.fillStyle = getComputedStyle(canvas).color;
    for (const { x, y } of this.points) context.fillRect(x - side / 2, y - side / 2, side, side);
  }
}

const plots = [...document.querySelectorAll("canvas")].map((canvas) => new Plot(canvas));

function describe() {
  const pointed = plots.find((plot) => plot.pointed)?.pointed;
  if (scores.length > 0) summary.value = pointed ? textOf(pointed) : `${next} frames so far. The last is ${textOf(scores.at(-1))}.`;
}

async function follow() {
  let failure = "";
  try {
    const answer = await ask("/api/scores", { from: next });
    const hasRestarted = answer.next < next;
    scores = hasRestarted ? [] : scores.concat(answer.scores).slice(-MOST_SCORES);
    next = hasRestarted ? 0 : answer.next;
    if (hasRestarted || answer.scores.length > 0) plots.forEach((plot) => plot.draw());
    describe();
  } catch (error) {
    failure = error.message;
  }
  document.querySelector(".failure").textContent = failure;
  setTimeout(follow, PAUSE_MS);
}

follow();
