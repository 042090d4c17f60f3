"""The kernel `simulation` in JAX, for a square crystal and one flat panel."""

import jax
import jax.numpy as jnp
from plain_simulation import Array, tables_of

import braggbench


def intensities(
    index: Array, count: Array, box: Array, first: Array, default: Array
) -> Array:
    """F^2 L^2 at fractional indices, which are along the first axis."""
    nearest = jnp.ceil(index - 0.5)
    offset, count = index - nearest, count[:, None, None]
    lattice = jnp.prod(count * jnp.sinc(count * offset) / jnp.sinc(offset), axis=0)

    place = nearest.astype(int) - first[:, None, None]
    is_inside = jnp.all(
        (place >= 0) & (place < jnp.array(box.shape)[:, None, None]), axis=0
    )
    return (jnp.where(is_inside, box[tuple(place)], default) * lattice) ** 2


def times(matrix: Array, vectors: Array) -> Array:
    """Unlike a product of matrices, XLA fuses this with its neighbours."""
    return sum(matrix[:, axis, None, None] * vectors[axis] for axis in range(3))


def image_of(
    shape: tuple[int, int],
    n: int,
    panel: Array,
    sources: Array,
    cells: Array,
    *crystal: Array,
) -> Array:
    row, column = jnp.indices(shape, float)
    terms = (n, n, len(sources), len(cells))

    def add_term(number: Array, image: Array) -> Array:
        v, u, source, cell = jnp.unravel_index(number, terms)
        point = times(panel.T, (1.0, column + (u + 0.5) / n, row + (v + 0.5) / n))
        distance = jnp.sqrt(jnp.sum(point**2, axis=0))
        d = point / distance
        axes, (wavenumber, weight, kahn) = sources[source, :3], sources[source, 3]
        along_k, along_e, along_m = times(axes, d) ** 2
        polarisation = (1 + along_k - kahn * (along_e - along_m)) / 2
        index = times(cells[cell], wavenumber * (d - axes[0, :, None, None]))
        return image + weight * polarisation / distance**3 * intensities(
            index, *crystal
        )

    return jax.lax.fori_loop(
        0, n * n * len(sources) * len(cells), add_term, jnp.zeros(shape)
    )


# It is compiled once for each set of sizes. All other numbers are arguments.
compiled_image_of = jax.jit(image_of, static_argnums=(0, 1))


@braggbench.port("simulation", "fp64", library="jax")
def jit(problem: braggbench.Problem) -> Array:
    tables, crystal = tables_of(problem), problem.crystal
    table = crystal.tables[0]
    image = compiled_image_of(
        tables.shape,
        problem.detector.oversample,
        tables.panel,
        tables.sources,
        tables.cells,
        crystal.cell_count,
        table.amplitudes.reshape(table.host.count.tolist()),
        table.first,
        crystal.default_amplitude,
    )
    return tables.photon_scale * tables.facing_m3 * image
