"""Judging arrays: `check` on NumPy's files, the reference's bounds, and the assertion."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import braggbench


@pytest.fixture(scope="module")
def image():
    return braggbench.simulate(braggbench.case("square"))


@pytest.mark.parametrize(
    "saved_as",
    [
        np.asarray,
        np.ravel,
        np.asfortranarray,
        lambda a: a.astype(">f8"),
        lambda a: a.astype("f4"),
    ],
)
def test_an_image_passes_however_numpy_saves_it(workspace, image, saved_as):
    np.save("image.npy", saved_as(image))
    workspace.run("check image.npy --case square --precision fp64")


def test_a_transposed_image_is_named_as_such(workspace, image):
    np.save("image.npy", image.T)
    workspace.run("check image.npy --case square", status=2)
    assert f"the detector has {len(image)} rows" in workspace.err
    with pytest.raises(braggbench.InputError, match="^output is"):
        braggbench.check(image.T, "square")


def test_a_failure_is_in_the_result_file_and_in_junit(workspace, image):
    np.save("<a&b>.npy", 2 * image)
    (result,) = workspace.results(
        "check --case square --junit a.xml <a&b>.npy", status=1
    )
    assert (result["case"], result["status"]) == ("square", "fail")
    assert any(
        "constant factor" in line or "2 times" in line for line in result["diagnosis"]
    )
    case = ElementTree.parse("a.xml").find(".//testcase")
    assert (
        case.get("classname") == "<a&b>.npy:file" and case.find("failure") is not None
    )
    workspace.run("report result.json --out page.html")


def test_a_report_never_replaces_what_it_is_about(workspace, image):
    with open("image", "wb") as file:
        np.save(file, image)
    before = Path("image").read_bytes()
    workspace.run("check image --case square --json image", status=2)
    assert Path("image").read_bytes() == before


def test_the_assertion_fails_with_the_diagnosis(image):
    braggbench.assert_matches(image, "square", "fp64")
    wrong = image.copy()
    wrong[3, 5] *= 1.001
    with pytest.raises(
        AssertionError, match=r"1 of \d+ elements.*pixel \(5, 3\)(.|\n)*worst"
    ):
        braggbench.assert_matches(wrong, "square", "fp64")


def test_the_bounds_hold_a_right_image_and_widen_with_the_class(image):
    case = braggbench.case("square")
    exact, rough = case.reference("fp64"), case.reference("mixed")
    assert np.all((exact.low <= image.ravel()) & (image.ravel() <= exact.high))
    assert np.all(rough.high - rough.low > exact.high - exact.low)
    assert list(case.reference(elements=[7, 2]).value) == [
        exact.value[7],
        exact.value[2],
    ]
    with pytest.raises(braggbench.InputError, match="elements"):
        case.reference(elements=[-1])


def test_several_outputs_and_complex_ones():
    spots = braggbench.case("spots-gain")
    pixels, table = (spots.reference(output=n) for n in range(2))
    assert table.value.shape[1] == len(table.columns) == 6
    assert braggbench.check((pixels.value, table.value), spots, "fp64")
    assert not braggbench.check((pixels.value, table.value[:-1]), spots, "fp64")
    pairs = braggbench.case("sum-urea").reference().value.ravel()
    assert braggbench.check(pairs[::2] + 1j * pairs[1::2], "sum-urea", "fp64")
