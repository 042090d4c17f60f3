"use strict";

// One layer of one frame, in squares that are fetched as they come into view. A dot of level n holds
// the greatest of 2^n by 2^n pixels.

const TILE_DOTS = 256;
const MOST_LEVEL = 12;
const MOST_KEPT_TILES = 400;
const MOST_FETCHES = 4;

class TileLayer {
  // fetchTile(place) gives a buffer of floats. colourOf(value) gives four bytes as one number.
  constructor(fetchTile, colourOf, onChange) {
    Object.assign(this, { fetchTile, colourOf, onChange });
    this.tiles = new Map();
    this.wanted = [];
    this.fetches = 0;
  }

  repaint() {
    for (const tile of this.tiles.values()) tile.canvas = null;
  }

  // The tiles of a level that a pane shows. A dot is never smaller than one of the screen.
  visible(panels, placed, size, level) {
    const side = TILE_DOTS << level;
    return panels.flatMap(({ width, height }, panel) => {
      const back = placed[panel].inverse();
      const corners = [[0, 0], [size, 0], [0, size], [size, size]].map(([x, y]) => back.transformPoint({ x, y }));
      const numbers = (axis, end) => {
        const places = corners.map((corner) => corner[axis]);
        const first = Math.max(0, Math.floor(Math.min(...places) / side));
        const last = Math.floor(Math.min(end - 1, Math.max(...places)) / side);
        return Math.min(...places) > end ? [] : Array.from({ length: last - first + 1 }, (_, n) => first + n);
      };
      return numbers("y", height).flatMap((row) => numbers("x", width).map((column) => ({
        key: `${panel} ${level} ${column} ${row}`,
        place: { panel, level, column, row },
        box: [column * side, row * side, Math.min(side, width - column * side), Math.min(side, height - row * side)],
      })));
    });
  }

  draw(context, panels, placed, zoom) {
    const level = Math.min(Math.max(Math.ceil(-Math.log2(zoom)), 0), MOST_LEVEL);
    const shown = this.visible(panels, placed, context.canvas.width, level);
    this.wanted = shown.filter(({ key }) => !this.tiles.has(key));
    this.fetchMore();
    context.imageSmoothingEnabled = false;
    for (const { place, box } of shown) {
      const tile = this.nearestTo(place);
      if (!tile) continue;
      const bin = 2 ** tile.place.level;
      const [x, y, width, height] = box;
      context.setTransform(placed[place.panel]);
      context.drawImage(tile.canvas ??= this.painted(tile),
        (x - tile.box[0]) / bin, (y - tile.box[1]) / bin, width / bin, height / bin, ...box);
    }
    context.resetTransform();
  }

  // A coarser tile stands in for one that has not come yet.
  nearestTo({ panel, level, column, row }) {
    for (let up = 0; level + up <= MOST_LEVEL; ++up) {
      const tile = this.tiles.get(`${panel} ${level + up} ${column >> up} ${row >> up}`);
      if (tile?.values) return tile;
    }
    return null;
  }

  painted({ place, box, values }) {
    const image = new ImageData(...box.slice(2).map((pixels) => Math.ceil(pixels / 2 ** place.level)));
    const colours = new Uint32Array(image.data.buffer);
    for (let n = 0; n < colours.length; ++n) colours[n] = this.colourOf(values[n]);
    const canvas = newCanvas(image.width, image.height);
    canvas.getContext("2d").putImageData(image, 0, 0);
    return canvas;
  }

  fetchMore() {
    while (this.fetches < MOST_FETCHES && this.wanted.length > 0) {
      const tile = this.wanted.shift();
      if (this.tiles.size >= MOST_KEPT_TILES) this.tiles.delete(this.tiles.keys().next().value);
      this.tiles.set(tile.key, tile);
      ++this.fetches;
      this.fetchTile(tile.place).then((buffer) => {
        if (buffer) tile.values = new Float32Array(buffer);
        --this.fetches;
        this.fetchMore();
        this.onChange();
      });
    }
  }
}
