"""The kernels, on one port and one device."""

import os
from collections.abc import Callable, Sequence
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _core, _hdf5_trial
from ._arguments import FileName, positive, real, text, whole
from ._supervisor import Supervisor
from .catalogue import Case
from .errors import InputError
from .exposure import Exposure, flags_from
from .frames import as_frames
from .results import REFLECTION, SPOT, ReciprocalMap

Description = str | Exposure | Case


class Engine:
    """Runs one port on one device, and keeps its tables there between calls.

    Other threads run while it works, and Ctrl-C stops it. Threads that share an engine take
    turns. Its warnings are Python's, and its notes go to the logger "braggbench".

    Args:
        port: `NAME_OR_PATH[:VARIANT]`, such as "cuda:mixed". By default the fastest available.
            It is opened at its first use, so call `variant_for` to learn whether it is there.
        device: Which GPU, from 0.
        threads: Those of a CPU port. By default all.
        progress: Whether long work shows its progress on standard error. A function is called
            with the share that is done instead.
    """

    def __init__(
        self,
        port: FileName = "",
        *,
        device: int = 0,
        threads: int | None = None,
        progress: bool | Callable[[float], None] = True,
    ) -> None:
        self._core = _core.Engine(
            text("port", port),
            whole("device", device, 0, 1023),
            0 if threads is None else whole("threads", threads, 1, 4096),
        )
        supervisor = Supervisor(self._core, progress)
        self._run, self._run_briefly = supervisor.run, supervisor.run_briefly

    def variant_for(self, kernel: str) -> str:
        """The `PORT:VARIANT` that runs a kernel, such as "simulation"."""
        return self._run(self._core.variant_for, text("kernel", kernel))

    def exposure(
        self,
        flags: str = "",
        *,
        model: str = "physical",
        structure: FileName | None = None,
        background: str | Sequence[str] = (),
        **keywords: Any,
    ) -> Exposure:
        """Describes an image, and reads the files that it needs.

        Args:
            flags: nanoBragg's, as one string.
            model: "physical", "nanobragg" or "cctbx".
            structure: A PDB or CIF file, in place of -hkl and -cell.
            background: Layers such as "water:0.1", with their thickness in mm.
            **keywords: Further flags, such as `N=8`, `misset=(10, 20, 30)` or
                `gauss_xtal=True`. `wavelength` stands for -lambda. False or None leaves a flag out.
        """
        core = self._run(
            self._core.exposure,
            os.fsencode(f"{text('flags', flags)} {flags_from(keywords)}"),
            _arguments.one_of("model", model, ["physical", "nanobragg", "cctbx"]),
            None if structure is None else text("structure", structure),
            _arguments.texts("background", background),
        )
        return Exposure(core)

    @overload
    def simulate(
        self, exposure: Description = "", *, on_device: Literal[True], **keywords: Any
    ) -> Any: ...
    @overload
    def simulate(self, exposure: Description = "", **keywords: Any) -> NDArray[Any]: ...
    def simulate(
        self,
        exposure: Description = "",
        *,
        noise_seed: int | None = None,
        noise_image: int = 0,
        on_device: bool = False,
        **keywords: Any,
    ) -> Any:
        """Simulates an image.

        Args:
            exposure: nanoBragg's flags, an `Exposure`, or a `Case` that makes an image.
            noise_seed: If given, the result is Poisson counts as uint32.
            noise_image: Each number gives other noise for one seed.
            on_device: Leaves the result on the port's device, as a DLPack tensor for
                `cupy.from_dlpack`, `torch.from_dlpack` and their like.
            **keywords: With flags, those of `exposure`.

        Returns:
            The photons of each pixel as float64, in rows and columns.
        """
        if isinstance(exposure, str):
            exposure = self.exposure(exposure, **keywords)
        elif not isinstance(exposure, (Exposure, Case)):
            kind = type(exposure).__name__
            raise TypeError(
                f"exposure must be flags, an Exposure or a Case, not {kind}"
            )
        elif keywords:
            raise TypeError(f"{min(keywords)} can only stand beside flags")
        ready = exposure.exposure if isinstance(exposure, Case) else exposure
        return self._run(
            self._core.shoot,
            ready._core,
            ready._cell_A,
            None
            if noise_seed is None
            else whole("noise_seed", noise_seed, 0, 2**64 - 1),
            whole("noise_image", noise_image, 0, 2**32 - 1),
            bool(on_device),
        )

    def structure_factors(
        self, structure: FileName, indices: ArrayLike, *, energy_eV: float | None = None
    ) -> NDArray[np.complex128]:
        """Structure factors in electrons, one for each row of indices.

        Args:
            structure: A PDB, mmCIF or small-molecule CIF file.
            indices: Rows of h, k and l, which may be fractional.
            energy_eV: That of the photons, for f' and f''. By default there are none.
        """
        rows = _arguments.triples("indices", indices)
        if len(rows) == 0:
            return np.empty(0, np.complex128)
        return self._sum(structure, rows, None, energy_eV)[1]

    def reflections(
        self, structure: FileName, dmin_A: float, *, energy_eV: float | None = None
    ) -> tuple[NDArray[np.int32], NDArray[np.complex128]]:
        """The indices to a resolution, and their structure factors, as `sfcalc --dmin` has them."""
        indices, factors = self._sum(
            structure, np.empty((0, 3)), real("dmin_A", dmin_A), energy_eV
        )
        return indices.astype(np.int32), factors

    def _sum(
        self,
        structure: FileName,
        indices: NDArray[np.float64],
        dmin_A: float | None,
        energy_eV: float | None,
    ) -> tuple[NDArray[np.float64], NDArray[np.complex128]]:
        used, pairs = self._run(
            self._core.structure_factors,
            text("structure", structure),
            indices,
            dmin_A,
            positive("energy_eV", energy_eV),
        )
        return used, pairs.view(np.complex128)[:, 0]

    def find_spots(
        self,
        pixels: ArrayLike,
        *,
        mask: ArrayLike | None = None,
        is_sweep: bool = False,
        least_trusted: int = 0,
        most_trusted: int = 2**31 - 1,
        gain: float = 1,
        background_sigmas: float = 6,
        strong_sigmas: float = 3,
        global_threshold: float = 0,
        half_width: int = 3,
        min_count: int = 2,
        min_spot_size: int = 3,
        max_spot_size: int = 1000,
    ) -> NDArray[np.void]:
        """Finds spots by the dispersion threshold, whose defaults are those of DIALS.

        Args:
            pixels: Integers in rows and columns. Frames may come before those, and panels
                between the two.
            mask: False or 0 where a pixel is to be ignored.
            is_sweep: Whether a spot may reach over consecutive frames.
            least_trusted: A pixel below it is ignored.
            most_trusted: A pixel above it is ignored.
            gain: The detector's units for one photon.
            background_sigmas: How far a window must vary beyond Poisson's law.
            strong_sigmas: How far a pixel must stand above its window's mean.
            global_threshold: A strong pixel is above it.
            half_width: The window reaches so many pixels to each side.
            min_count: The fewest valid pixels of a window.
            min_spot_size: The fewest pixels of a spot.
            max_spot_size: The most pixels of a spot.

        Returns:
            A row for each spot, with the columns panel, x, y, z, pixel_count and counts.
        """
        criteria = _core.SpotCriteria(
            real("gain", gain),
            real("background_sigmas", background_sigmas),
            real("strong_sigmas", strong_sigmas),
            real("global_threshold", global_threshold),
            whole("half_width", half_width, 1, 6),
            whole("min_count", min_count, 2),
            whole("min_spot_size", min_spot_size),
            whole("max_spot_size", max_spot_size, 0, 32768),
        )
        least = whole("least_trusted", least_trusted, -(2**24))
        trusted = least, whole("most_trusted", most_trusted, least)
        frames = as_frames(pixels, mask)
        rows = self._run(
            self._core.find_spots, frames, bool(is_sweep), trusted, criteria
        )
        return rows.reshape(-1).view(SPOT)

    def find_lattices(
        self, frames: Sequence[ArrayLike], cell_A: ArrayLike, *, max_lattices: int = 1
    ) -> list[NDArray[np.float64]]:
        """Finds the orientations of a known cell among spots, by the kernel "indexing".

        Args:
            frames: For each frame, a row of x, y and z for each spot's scattering vector, in
                1 / angstrom. A frame may have up to 4096.
            cell_A: The axes of a primitive cell, as rows, in any orientation.
            max_lattices: The most that one frame may have, up to 8.

        Returns:
            For each frame, an array of the shape (lattices, 3, 3), with the axes of each.
        """
        axes_A = _arguments.triples("cell_A", cell_A, 3)
        most = whole("max_lattices", max_lattices, 1, 8)
        spots = [_arguments.rows_of_three("each of frames", frame) for frame in frames]
        if not spots:
            return []
        # The library refuses a spot that is not finite.
        rows, ends = (self._run if len(spots) > 1 else self._run_briefly)(
            self._core.find_lattices,
            np.concatenate(spots, dtype=np.float64),
            list(map(len, spots)),
            axes_A,
            most,
        )
        lattices = rows.reshape(-1, 3, 3)
        return [lattices[first:end] for first, end in zip([0, *ends], ends)]

    def integrate(
        self,
        experiments: FileName,
        *,
        dmin_A: float | None = None,
        gain: float | None = None,
        sigma_m_deg: float | None = None,
        half_mosaicity_deg: float | None = None,
        domain_size_A: float | None = None,
    ) -> NDArray[np.void]:
        """Integrates the stills or sweeps of a DIALS experiment list.

        The options are those of the command `integrate`, and by default come from the list.

        Returns:
            A row for each prediction, with the columns lattice, h, k, l, status, intensity,
            variance, correction, partiality, d_A, panel, x, y and z. The intensity and its
            variance are NaN unless the status is "ok".
        """
        widths = (
            positive("sigma_m_deg", sigma_m_deg),
            positive("half_mosaicity_deg", half_mosaicity_deg),
            positive("domain_size_A", domain_size_A),
        )
        limits = positive("dmin_A", dmin_A), positive("gain", gain)
        rows = self._run(self._core.integrate, _list_file(experiments), *limits, widths)
        table = np.empty(len(rows), REFLECTION)
        statuses = np.array(_core.REFLECTION_STATUSES)
        for name, column in zip(REFLECTION.names or (), rows.T):
            table[name] = statuses[column.astype(int)] if name == "status" else column
        return table

    def map(
        self,
        experiments: FileName,
        *,
        lattice: int | None = None,
        size: tuple[int, int, int] | None = None,
        voxels_per_index: int = 4,
    ) -> ReciprocalMap:
        """Maps the frames of a DIALS experiment list into reciprocal space.

        Args:
            experiments: The list's file.
            lattice: Which experiment, from 0. By default the first.
            size: The voxels along a*, b* and c*. By default enough for the whole detector.
            voxels_per_index: The voxels from one reflection to the next.
        """
        if size is not None and np.shape(size) != (3,):
            raise InputError(f"size must be three numbers, not {size!r}")
        voxels, transform, cell_A = self._run(
            self._core.map,
            _list_file(experiments),
            None if lattice is None else whole("lattice", lattice),
            None
            if size is None
            else [whole("size", length, 2, 2048) for length in size],
            whole("voxels_per_index", voxels_per_index, 1, 128),
        )
        return ReciprocalMap(
            voxels[..., 0],
            voxels[..., 1],
            transform.view(np.complex128)[..., 0],
            np.reshape(cell_A, (3, 3)),
            voxels_per_index,
        )


def _list_file(experiments: FileName) -> str:
    name = text("experiments", experiments)
    _hdf5_trial.require_harmless_images(name)
    return name
