"""NXmx files with chunks of bitshuffle and LZ4, as an EIGER writes them. It shares no code with braggbench."""

import ctypes
import struct
from pathlib import Path

import h5py
import numpy as np

LZ4 = ctypes.CDLL("liblz4.so.1")


def chunk_of(pixels, block_bytes=8192):
    values = pixels.ravel()
    whole, step = values.size // 8 * 8, block_bytes // values.itemsize
    parts = [struct.pack(">QI", values.nbytes, block_bytes)]
    room = ctypes.create_string_buffer(2 * block_bytes + 64)
    for start in range(0, whole, step):
        block = values[start : min(start + step, whole)]
        bits = np.unpackbits(
            block.view(np.uint8).reshape(block.size, -1), axis=1, bitorder="little"
        )
        rows = np.packbits(np.ascontiguousarray(bits.T), bitorder="little").tobytes()
        size = LZ4.LZ4_compress_default(rows, room, len(rows), len(room))
        parts += [struct.pack(">I", size), room.raw[:size]]
    return b"".join(parts) + values[whole:].tobytes()


def spotted_frame(random, shape, spots, mean=3, kind=np.uint16):
    """Returns the pixels, and the centre (x, y) of each spot."""
    pixels = random.poisson(mean, shape).astype(kind)
    cells = random.choice(
        (shape[0] // 16 - 2) * (shape[1] // 16 - 2), spots, replace=False
    )
    rows, columns = (
        16 * (part + 1) + 8 for part in np.divmod(cells, shape[1] // 16 - 2)
    )
    for y, x in zip(rows, columns, strict=True):
        pixels[y - 1 : y + 2, x - 1 : x + 2] = [
            [30, 50, 30],
            [50, 100, 50],
            [30, 50, 30],
        ]
    return pixels, np.c_[columns, rows] + 0.5


def write_chunks(group, name, chunks, shape, kind):
    size = np.dtype(kind).itemsize
    stored = group.create_dataset(
        name, (len(chunks), *shape), kind, chunks=(1, *shape),
        compression=32008, compression_opts=(0, 4, size, 0, 2), allow_unknown_filter=True,
    )  # fmt: skip
    for frame, chunk in enumerate(chunks):
        if chunk is not None:
            stored.id.write_direct_chunk((frame, 0, 0), chunk)


def write_master(
    name, chunks, shape, kind=np.uint16, mask=None, per_file=None, step_deg=0
):
    """With `per_file`, the frames are in data files beside it."""

    def group(parent, part, nx_class):
        made = parent.create_group(part)
        made.attrs["NX_class"] = nx_class
        return made

    def axis(parent, part, value, vector, after=".", kind="translation", **more):
        parent[part] = value
        units = "mm" if kind == "translation" else "deg"
        parent[part].attrs.update(
            units=units,
            vector=vector,
            depends_on=after,
            transformation_type=kind,
            **more,
        )
        return parent[part].name

    with h5py.File(name, "w") as file:
        entry = group(file, "entry", "NXentry")
        entry["definition"] = "NXmx"
        instrument = group(entry, "instrument", "NXinstrument")
        beam = group(instrument, "beam", "NXbeam")
        beam["incident_wavelength"] = 1.0
        beam["incident_wavelength"].attrs["units"] = "angstrom"
        sample = group(entry, "sample", "NXsample")
        angles_deg = step_deg * np.arange(len(chunks), dtype=float)
        sample["depends_on"] = (
            axis(sample, "omega", angles_deg, [-1.0, 0, 0], kind="rotation")
            if step_deg
            else "."
        )
        detector = group(instrument, "detector", "NXdetector")
        detector["bit_depth_readout"] = 8 * np.dtype(kind).itemsize
        detector["saturation_value"] = np.iinfo(kind).max // 2
        detector["sensor_material"], detector["sensor_thickness"] = "Si", 0.45
        detector["sensor_thickness"].attrs["units"] = "mm"
        if mask is not None:
            detector.create_dataset(
                "pixel_mask", data=mask.astype("u4"), compression="gzip"
            )
        detector["depends_on"] = distance = axis(
            detector, "distance_z", 0.06 * max(shape), [0, 0, 1.0]
        )
        module = group(detector, "module", "NXdetector_module")
        module["data_origin"], module["data_size"] = [0, 0], shape
        corner_mm = [0.0375 * shape[1], 0.0375 * shape[0], 0]
        origin = axis(
            module,
            "module_offset",
            0.0,
            [1.0, 0, 0],
            distance,
            offset=corner_mm,
            offset_units="mm",
        )
        axis(module, "fast_pixel_direction", 0.075, [-1.0, 0, 0], origin)
        axis(module, "slow_pixel_direction", 0.075, [0, -1.0, 0], origin)
        data = group(entry, "data", "NXdata")
        if not per_file:
            return write_chunks(data, "data", chunks, shape, kind)
        for number, first in enumerate(range(0, len(chunks), per_file), 1):
            part = Path(name).with_name(f"{Path(name).stem}_data_{number:06}.h5")
            with h5py.File(part, "w") as stored:
                write_chunks(
                    stored, "data", chunks[first : first + per_file], shape, kind
                )
            data[f"data_{number:06}"] = h5py.ExternalLink(part.name, "/data")
