"""`index` and `metrology`, on lists of spots."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from planted import PRIMITIVE, Stills, axes_of, is_same_lattice, panel_at, read_refl

import braggbench

LYSOZYME = (79, 79, 38, 90, 90, 90)
BRAVAIS = {
    "aP": (47, 62, 74, 81, 76, 70),
    "mP": (47, 62, 74, 90, 104, 90),
    "mC": (95, 62, 51, 90, 103, 90),
    "oP": (47, 62, 74, 90, 90, 90),
    "oC": (55, 110, 74, 90, 90, 90),
    "oI": (60, 79, 101, 90, 90, 90),
    "oF": (70, 101, 133, 90, 90, 90),
    "tP": LYSOZYME,
    "tI": (70, 70, 122, 90, 90, 90),
    "hR": (88, 88, 130, 90, 90, 120),
    "hP": (62, 62, 85, 90, 90, 120),
    "cP": (66, 66, 66, 90, 90, 90),
    "cI": (78, 78, 78, 90, 90, 90),
    "cF": (110, 110, 110, 90, 90, 90),
}


def stills_of(symbol, count=3):
    stills = Stills()
    for _ in range(count):
        stills.add([PRIMITIVE[symbol[1]] @ axes_of(BRAVAIS[symbol])], spots=120)
    return stills


def test_each_of_several_crystals_is_found_once():
    stills = Stills()
    for count in [1, 2, 3, 0, 3]:
        stills.add([axes_of(LYSOZYME)] * count)
    found = braggbench.index(
        *stills.write(), cell=LYSOZYME, space_group=96, out="out.refl"
    )
    truths = sum(stills.truths, [])
    matches = [
        [is_same_lattice(one.cell_A, true) for true in truths] for one in found.lattices
    ]
    assert (
        np.sum(matches, axis=0).tolist() == np.sum(matches, axis=1).tolist() == [1] * 9
    )
    assert "4 of 5 stills indexed, with 9 lattice(s) in P 43 21 2" in found.summary
    for one in found.lattices:
        assert (
            one.cell == pytest.approx(LYSOZYME, abs=0.2)
            and np.linalg.det(one.cell_A) > 0
        )
        assert one.cell[0] == pytest.approx(one.cell[1], abs=1e-9)
    table = found.table
    assert np.std(table["x"] - table["x_predicted"]) == pytest.approx(0.36, abs=0.04)
    assert (
        np.count_nonzero(read_refl("out.refl", "id", "<i4") >= 0)
        == len(table)
        > 0.9 * 9 * 80
    )


@pytest.mark.parametrize("symbol", BRAVAIS)
def test_a_cell_is_found_and_its_bravais_lattice_proposed(symbol):
    stills = stills_of(symbol)
    files = stills.write()
    found = braggbench.index(*files)
    assert len(found.lattices) == 3
    for one, (true,) in zip(found.lattices, stills.truths):
        assert is_same_lattice(one.cell_A, true)
    (best,) = (
        line.split() for line in found.summary.splitlines() if line.startswith("*")
    )
    assert best[1] == symbol
    cell = [float(number) for number in best[-1].split(",")]
    assert cell == pytest.approx(BRAVAIS[symbol], abs=0.4)

    again = braggbench.index(*files, cell=cell, space_group=best[-3])
    for one, (true,) in zip(again.lattices, stills.truths, strict=True):
        assert is_same_lattice(PRIMITIVE[symbol[1]] @ one.cell_A, true)


@pytest.mark.parametrize(
    "symbol, group, cell",
    [
        ("tP", "P 43 21 2", LYSOZYME),
        ("tP", "P212121", (38, 79, 79, 90, 90, 90)),
        ("mP", "P 1 1 21", (47, 74, 62, 90, 90, None)),
        ("hR", "H32", BRAVAIS["hR"]),
        ("hR", "R 3:R", (66.8, 66.8, 66.8, 82.4, 82.4, 82.4)),
        ("cI", "I213", BRAVAIS["cI"]),
    ],
)
def test_a_space_group_alone_chooses_the_setting(symbol, group, cell):
    found = (
        braggbench.index(*stills_of(symbol, 1).write(), space_group=group)
        .lattices[0]
        .cell
    )
    assert found[:5] == pytest.approx(cell[:5], abs=0.4)


def test_a_cell_that_is_two_percent_off_still_serves():
    stills = stills_of("tP")
    found = braggbench.index(
        *stills.write(), cell=(80.5, 80.5, 38.7, 90, 90, 90), space_group="P4"
    )
    assert [one.cell for one in found.lattices] == [
        pytest.approx(LYSOZYME, abs=0.2)
    ] * 3


@pytest.mark.parametrize("crystal", ["", "--cell 79,79,38,90,90,90"])
def test_noise_and_blank_frames_give_no_lattice(workspace, crystal):
    stills = Stills()
    for count in [0, 1, 9, 30, 100, 400]:
        stills.add([], false_spots=count)
    # A clump of false spots, as beside a beamstop.
    stills.rows += [(3, 0, 1100 + n % 6, 900 + n // 6) for n in range(36)]
    workspace.run(f"index {crystal} --out none.expt", *stills.write(), status=3)
    assert workspace.out == "No lattice was found among the 576 spots of 6 stills\n"
    assert json.loads(Path("none.expt").read_text())["experiment"] == []


def test_another_cell_is_not_forced_on_the_spots():
    with pytest.warns(match="another cell than the given one: hP 62.0"):
        assert not braggbench.index(*stills_of("hP").write(), cell=LYSOZYME).lattices


@pytest.mark.parametrize(
    "options, complaint",
    [
        ("--cell 79,79,38", "six numbers"),
        ("--cell 79,79,38,90,90,nan", "six numbers"),
        ("--cell 79,79,38,10,10,90", "impossible"),
        (
            "--cell 79,60,38,90,90,90 --space-group P4",
            "does not have the symmetry of P 4",
        ),
        ("--cell 2,79,380,90,90,90", "longest axis over its shortest"),
        ("--space-group Q9", "not a space group"),
        ("--space-group P6", "cannot have the symmetry of P 6"),
        ("--max-lattices 9", "--max-lattices"),
        ("given.refl", "one .refl file"),
        ("--out given.refl", "given.refl"),
    ],
)
def test_a_wrong_option_is_named_and_nothing_is_written(workspace, options, complaint):
    files = stills_of("tP", 1).write()
    workspace.run(f"index --out out.expt {options}", *files, status=2)
    assert complaint in workspace.err and not Path("out.expt").exists()


def test_spots_of_other_frames_or_of_a_damaged_file_are_refused():
    stills = stills_of("tP", 1)
    listed, spots = stills.write()
    Path("cut.refl").write_bytes(Path(spots).read_bytes()[:-9])
    stills.rows.append((0, 0, 5000, 5))
    for name, complaint in [
        ("cut.refl", "cut short"),
        (stills.write("far")[1], "other frames"),
    ]:
        with pytest.raises(braggbench.InputError, match=complaint):
            braggbench.index(listed, name, cell=LYSOZYME)


def test_the_kernel_takes_arrays_and_keeps_the_setting():
    stills = Stills()
    axes = (
        axes_of((79, 120, 38, 90, 90, 130))
        @ np.linalg.qr(np.arange(9.0).reshape(3, 3) ** 2)[0]
    )
    rays = stills.lit_rays(axes, 70)
    found = braggbench.find_lattices(
        [rays + [0, 0, 1], np.empty((0, 3))], axes, max_lattices=2
    )
    assert [len(lattices) for lattices in found] == [1, 0]
    assert is_same_lattice(found[0][0], axes)
    assert np.linalg.norm(found[0][0], axis=1) == pytest.approx(
        [79, 120, 38], rel=0.005
    )
    with pytest.raises(braggbench.InputError, match="volume"):
        braggbench.find_lattices([rays], np.ones((3, 3)))


@pytest.fixture
def displaced():
    """Indexed stills on four tiles that are not where the list says, and on one far outside."""
    origins = [[-81, 81], [1, 81], [-81, -1], [1, -1], [300, 300]]
    shifts_mm = np.array(
        [[0.1, -0.05], [-0.08, 0.02], [0.0, 0.1], [0.05, 0.05], [0, 0]]
    )
    drawn = [panel_at([*origin, -200], 800) for origin in origins]
    stills = Stills([panel_at([*origin, -200], 800) for origin in origins + shifts_mm])
    for _ in range(40):
        stills.add([axes_of(LYSOZYME)], error_px=0.2)
    for panel in drawn:
        panel["name"] = "<b>tile</b>"
    files = stills.write(detector={"panels": drawn})
    braggbench.index(*files, cell=LYSOZYME, space_group="P4", out=["a.expt", "a.refl"])
    return shifts_mm


def distances_between(points):
    return np.linalg.norm(points[:4, None] - points[None, :4], axis=2)


def test_metrology_finds_each_tiles_shift_within_its_error(displaced):
    refined = braggbench.metrology("a.expt", "a.refl", level=1, out="a.svg")
    table = refined.table
    assert (
        table["refined"].tolist() == [1, 1, 1, 1, 0] and "left alone" in refined.summary
    )
    # The tiles may turn together about the beam, which changes no distance between them.
    before = json.loads(Path("a.expt").read_text())["detector"][0]["panels"]
    drawn = np.array([panel["origin"][:2] for panel in before]) + [40, -40]
    found = drawn + np.c_[table["x_mm"], table["y_mm"]]
    error_mm = table["error_x_mm"][:4].max()
    assert 0.0005 < error_mm < 0.02
    assert (
        abs(distances_between(found) - distances_between(drawn + displaced)).max()
        < 4 * error_mm
    )

    after = refined.experiments["detector"][0]["panels"]
    assert after[4] == before[4]
    for panel, centre in zip(after, found):
        middle = 40 * np.add(panel["fast_axis"], panel["slow_axis"]) + panel["origin"]
        assert middle == pytest.approx([*centre, -200], abs=1e-5)
    titles = ElementTree.parse("a.svg").iter("{http://www.w3.org/2000/svg}title")
    assert [title.text.split(":")[0] for title in titles] == ["<b>tile</b>"] * 10


def test_metrology_at_level_0_finds_the_distance_and_the_beam_centre():
    stills = Stills([panel_at([-100.1, 100.08, -201], 2000)])
    for _ in range(40):
        stills.add([axes_of(LYSOZYME)], error_px=0.1)
    files = stills.write(detector={"panels": [panel_at([-100, 100, -200], 2000)]})
    braggbench.index(*files, cell=LYSOZYME, space_group="P4", out=["a.expt", "a.refl"])
    refined = braggbench.metrology("a.expt", "a.refl")
    (panel,) = refined.experiments["detector"][0]["panels"]
    middle = 100 * np.add(panel["fast_axis"], panel["slow_axis"]) + panel["origin"]
    assert middle == pytest.approx([-0.1, 0.08, -201], abs=0.08)
    assert middle[:2] == pytest.approx([-0.1, 0.08], abs=0.005)
    assert refined.lattices[0].cell == pytest.approx(LYSOZYME, abs=0.05)


def test_metrology_names_what_it_cannot_use(displaced):
    with pytest.raises(braggbench.InputError, match="no level 2"):
        braggbench.metrology("a.expt", "a.refl", level=2)
    with pytest.raises(braggbench.InputError, match="has no indices"):
        braggbench.metrology("a.expt", "given.refl")
    with pytest.raises(braggbench.InputError, match="index it first"):
        braggbench.metrology("given.expt", "a.refl")


def test_a_cell_that_is_further_off_fits_no_part_of_the_true_lattices():
    stills = Stills()
    for _ in range(12):
        stills.add([axes_of((70, 55, 40, 90, 90, 90))], spots=50, false_share=0)
    with pytest.warns(match="another cell than the given one: oP"):
        found = braggbench.index(*stills.write(), cell=(74, 55, 40, 90, 90, 90))
    assert not found.lattices


@pytest.mark.parametrize("cell", [LYSOZYME, None])
@pytest.mark.parametrize("error_mm", [0.35, 1.1, 3.5])
def test_a_wrong_beam_centre_is_mended_and_gives_no_larger_cell(cell, error_mm):
    stills = stills_of("tP", count=4)
    wrong = {"panels": [panel_at([error_mm - 100, 100.1, -200], 2000)]}
    with pytest.warns(match="moved by"):
        found = braggbench.index(*stills.write(detector=wrong), cell=cell)
    for one, (true,) in zip(found.lattices, stills.truths, strict=True):
        assert is_same_lattice(one.cell_A, true)
    origin_mm = found.experiments["detector"][0]["panels"][0]["origin"]
    assert origin_mm == pytest.approx([-100, 100, -200], abs=0.1)


def test_metrology_takes_back_the_spots_that_the_old_geometry_rejected():
    stills = Stills()
    for _ in range(20):
        stills.add([axes_of(LYSOZYME)], false_share=0)
    near = {"panels": [panel_at([-100.15, 100, -200], 2000)]}
    found = braggbench.index(
        *stills.write(detector=near), cell=LYSOZYME, out=["a.expt", "a.refl"]
    )
    refined = braggbench.metrology("a.expt", "a.refl")
    assert refined.table["spots"][0] > len(found.table)
