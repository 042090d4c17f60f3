"""Lists, spots and frames of crystals whose lattices are known. It shares no code with braggbench."""

import json
from pathlib import Path

import msgpack
import numpy as np

PRIMITIVE = {
    "P": np.eye(3),
    "C": np.array([[1, 1, 0], [-1, 1, 0], [0, 0, 2]]) / 2,
    "I": np.array([[-1, 1, 1], [1, -1, 1], [1, 1, -1]]) / 2,
    "F": np.array([[0, 1, 1], [1, 0, 1], [1, 1, 0]]) / 2,
    "R": np.array([[2, 1, 1], [-1, 1, 1], [-1, -2, 1]]) / 3,
}


def axes_of(cell):
    cosines = np.cos(np.radians(cell[3:]))
    metric = np.eye(3)
    for axis, cosine in enumerate(cosines):
        metric[axis - 1, axis - 2] = metric[axis - 2, axis - 1] = cosine
    return np.linalg.cholesky(metric * np.outer(cell[:3], cell[:3]))


def any_rotation(random):
    turn, _ = np.linalg.qr(random.normal(size=(3, 3)))
    turn *= random.choice([-1, 1], 3)
    return turn * np.linalg.det(turn)


def is_same_lattice(one, other, within=0.05):
    change = one @ np.linalg.inv(other)
    whole = np.rint(change)
    return abs(change - whole).max() < within and round(abs(np.linalg.det(whole))) == 1


def panel_at(origin_mm, size, turn_deg=0.0):
    cosine, sine = np.cos(np.radians(turn_deg)), np.sin(np.radians(turn_deg))
    return {
        "fast_axis": [cosine, sine, 0], "slow_axis": [sine, -cosine, 0],
        "origin": list(origin_mm), "image_size": [size, size], "pixel_size": [0.1, 0.1],
        "trusted_range": [0, 1e6],
    }  # fmt: skip


class Stills:
    """Spots on panels that face a beam of 1 angstrom along -z."""

    def __init__(self, panels=None, seed=1):
        self.panels = panels or [panel_at([-100, 100, -200], 2000)]
        self.random = np.random.default_rng(seed)
        self.truths = []
        self.rows = []  # still, panel, x and y

    def add(self, crystals, spots=80, false_share=0.2, error_px=0.4, false_spots=0):
        """Each crystal is a primitive cell, which gets a random orientation."""
        still, first = len(self.truths), len(self.rows)
        self.truths.append([cell @ any_rotation(self.random) for cell in crystals])
        for axes in self.truths[-1]:
            self.record(still, self.lit_rays(axes, spots), error_px)
        false_spots += round((len(self.rows) - first) * false_share / (1 - false_share))
        for _ in range(false_spots):
            panel = self.random.integers(len(self.panels))
            place = self.random.uniform(0, self.panels[panel]["image_size"][0], 2)
            self.rows.append((still, panel, *place))

    def lit_rays(self, axes, count):
        """Of nodes within 0.0006 / angstrom of the Ewald sphere, more often inner ones."""
        beam = np.array([0, 0, -1.0])
        angle = self.random.uniform(0.04, 0.45, 40 * count)
        azimuth = self.random.uniform(0, 2 * np.pi, angle.size)
        rays = np.c_[
            np.sin(angle) * np.cos(azimuth),
            np.sin(angle) * np.sin(azimuth),
            -np.cos(angle),
        ]
        nodes = (
            np.unique(np.rint((rays - beam) @ axes.T), axis=0) @ np.linalg.inv(axes).T
        )
        is_lit = abs(np.linalg.norm(nodes + beam, axis=1) - 1) < 6e-4
        nodes = self.random.permutation(nodes[is_lit & nodes.any(axis=1)])[:count]
        # A node is recorded at its own Bragg angle, towards its own azimuth.
        twice_theta = 2 * np.arcsin(np.linalg.norm(nodes, axis=1) / 2)
        across = nodes[:, :2] / np.linalg.norm(nodes[:, :2], axis=1)[:, None]
        return np.c_[np.sin(twice_theta)[:, None] * across, -np.cos(twice_theta)]

    def record(self, still, rays, error_px):
        for number, panel in enumerate(self.panels):
            frame = np.array([panel["fast_axis"], panel["slow_axis"], panel["origin"]])
            along = rays @ np.linalg.inv(frame)
            places = along[:, :2] / along[:, 2:] / 0.1
            places += self.random.normal(0, error_px, places.shape)
            is_on = ((places > 0) & (places < panel["image_size"][0])).all(axis=1)
            self.rows += [(still, number, *place) for place in places[is_on]]

    def write(self, stem="given", detector=None):
        """Returns the names of the list and of its spots."""
        count = len(self.truths)
        listed = {
            "__id__": "ExperimentList",
            "experiment": [
                {"beam": 0, "detector": 0, "imageset": n} for n in range(count)
            ],
            "imageset": [
                {"__id__": "ImageSet", "images": [f"{n}.cbf"]} for n in range(count)
            ],
            "beam": [{"direction": [0, 0, 1], "wavelength": 1.0}],
            "detector": [detector or {"panels": self.panels}],
        }
        Path(stem + ".expt").write_text(json.dumps(listed))
        rows = np.reshape(self.rows, (-1, 4))
        write_refl(
            stem + ".refl",
            {
                "id": ("int", rows[:, 0].astype("<i4")),
                "panel": ("std::size_t", rows[:, 1].astype("<u8")),
                "xyzobs.px.value": (
                    "vec3<double>",
                    np.c_[rows[:, 2:], np.full(len(rows), 0.5)],
                ),
            },
        )
        return stem + ".expt", stem + ".refl"


def write_refl(name, columns):
    data = {
        key: [kind, [len(array), array.tobytes()]]
        for key, (kind, array) in columns.items()
    }
    table = {"identifiers": {}, "nrows": len(columns["id"][1]), "data": data}
    Path(name).write_bytes(msgpack.packb(["dials::af::reflection_table", 1, table]))


def read_refl(name, column, kind):
    table = msgpack.unpackb(Path(name).read_bytes(), strict_map_key=False)[2]
    return np.frombuffer(table["data"][column][1][1], kind)


def write_mini_cbf(name, pixels, lines):
    """Each step has the escapes of four bytes, as the byte-offset compression allows."""
    steps = np.empty(pixels.size, [("escape", "S3"), ("step", "<i4")])
    steps["escape"], steps["step"] = b"\x80\x00\x80", np.diff(pixels.ravel(), prepend=0)
    comments = "".join(
        f"# {key} {value}\r\n" for key, value in lines.items() if value is not None
    )
    Path(name).write_bytes(
        (
            f"###CBF: VERSION 1.5\r\ndata_a\r\n_array_data.header_contents\r\n;\r\n{comments};\r\n"
            "_array_data.data\r\n;\r\n--CIF-BINARY-FORMAT-SECTION--\r\n"
            'Content-Type: application/octet-stream; conversions="x-CBF_BYTE_OFFSET"\r\n'
            f'X-Binary-Size: {steps.nbytes}\r\nX-Binary-Element-Type: "signed 32-bit integer"\r\n'
            f"X-Binary-Number-of-Elements: {pixels.size}\r\n"
            f"X-Binary-Size-Fastest-Dimension: {pixels.shape[1]}\r\n"
            f"X-Binary-Size-Second-Dimension: {pixels.shape[0]}\r\n\r\n"
        ).encode()
        + b"\x0c\x1a\x04\xd5"
        + steps.tobytes()
        + b"\r\n--CIF-BINARY-FORMAT-SECTION----\r\n;\r\n"
    )
