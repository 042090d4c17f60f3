"""`serve`: its answers, its guards and its limits."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import eiger
import h5py
import numpy as np
import pytest
from serving import Service

SHAPE = (259, 261)
COUNTS = [40, 25, 3, 31, 0]


def write_frames(name, counts=COUNTS, **more):
    random = np.random.default_rng(1)
    frames = [eiger.spotted_frame(random, SHAPE, count) for count in counts]
    chunks = [eiger.chunk_of(pixels) for pixels, _ in frames]
    eiger.write_master(name, chunks, SHAPE, **more)
    return chunks, [places for _, places in frames]


@pytest.fixture
def root():
    Path("root").mkdir()
    write_frames("root/a.h5", per_file=2)
    return Path("root").resolve()


@pytest.fixture
def service(root):
    with Service(
        "serve", "--root", root, "--port", "openmp", "--workers", 2
    ) as running:
        yield running


@pytest.fixture
def lone(root):
    """With one worker, which a test can hold up."""
    options = "--port openmp --workers 1 --queue 1 --max-upload 1".split()
    return lambda *more: Service("serve", "--root", root, *options, *more)


def totals(frames):
    return [frame.get("n_spots_total") for frame in frames]


def test_finds_the_planted_spots_in_a_file_a_range_and_an_upload(service, root):
    _, planted = write_frames(root / "b c&d.h5")
    frames = service.frames(file="b c&d.h5")
    assert totals(frames) == COUNTS
    for frame, places in zip(frames, planted, strict=True):
        found = np.c_[frame["spots"]["x"], frame["spots"]["y"]]
        assert all(abs(found - place).max(axis=1).min() < 0.1 for place in places)
    # The beam of 1 angstrom hits the middle, from 0.06 mm for each pixel of the longer side.
    spots = frames[0]["spots"]
    radii_mm = 0.075 * np.hypot(
        np.array(spots["x"]) - 130.5, np.array(spots["y"]) - 129.5
    )
    np.testing.assert_allclose(
        spots["d"], 0.5 / np.sin(np.arctan(radii_mm / 15.66) / 2), rtol=0.01
    )
    assert frames[2]["estimated_d_min"] == -1 < frames[0]["d_min_distl_method_1"]
    assert service.frames(file=root / "a.h5", first=2, last=4) == frames[1:4]
    assert service.frames(body=(root / "b c&d.h5").read_bytes()) == frames
    assert "spots" not in service.frames(file="a.h5", spots="false")[0]


def test_answers_as_dials_does(service, root):
    answer = service.get(f"{root}/a.h5;spotfinder.scan_range=2,2;min_spot_size=3")
    assert (answer["image"], answer["n_spots_total"]) == (f"{root}/a.h5", 25)
    inner = service.get(f"{root}/a.h5;scan_range=2,2;d_min=4")
    assert 0 < inner["n_spots_total"] == answer["n_spots_4A"] < 25
    failure = service.get(f"{root}/a.h5;sigma_strnog=3", 500)
    assert failure["image"] == f"{root}/a.h5"
    assert "sigma_strnog" in failure["error"] and "sigma_strong" in failure["error"]
    assert "SIGTERM" in service.refusal(403, "/Ctrl-C")
    assert b"<html" in service.get("/")


@pytest.mark.parametrize(
    "name, value",
    [
        ("d_min", "x"),
        ("gain", "0"),
        ("first", "0"),
        ("kernel_size", "3"),
        ("algorithm", "radial_profile"),
        ("colour", "1"),
    ],
)
def test_refuses_a_bad_parameter_by_name(service, name, value):
    assert name in service.refusal(400, file="a.h5", **{name: value})


def test_describes_and_counts_itself(service):
    described = service.get("/openapi.json")
    score = service.frames(file="a.h5")[0]
    assert set(score) <= set(described["components"]["schemas"]["Score"]["properties"])
    assert set(described["paths"]) == {
        "/api/spots",
        "/api/scores",
        "/health",
        "/metrics",
    }
    assert service.get("/health")["status"] == "ok"
    assert service.metric('frames_total{outcome="scored"}') == len(COUNTS)
    scores = service.get("/api/scores")["scores"]
    assert [
        one["spots"] for one in sorted(scores, key=lambda one: one["frame"])
    ] == COUNTS


def test_damage_costs_only_its_frame(service, root):
    chunks, _ = write_frames(root / "b.h5")
    chunks[1], chunks[3] = chunks[1][:-100], None
    eiger.write_master(root / "b.h5", chunks, SHAPE)
    frames = service.frames(file="b.h5")
    assert totals(frames) == [40, None, 3, None, 0]
    assert "corrupt" in frames[1]["error"] and "never written" in frames[3]["error"]
    (root / "half.h5").write_bytes((root / "b.h5").read_bytes()[:20000])
    assert "still being written" in service.refusal(422, file="half.h5")
    assert "no frame 9" in service.refusal(422, file="a.h5", first=9)
    service.refusal(404, file="none.h5")
    service.refusal(422, body=b"not a frame")


def test_sees_files_that_come_or_change_while_it_runs(service, root):
    os.rename(root / "a_data_000002.h5", "late.h5")
    assert totals(service.frames(file="a.h5")) == [40, 25, None, None, 0]
    os.rename("late.h5", root / "a_data_000002.h5")
    assert totals(service.frames(file="a.h5")) == COUNTS
    write_frames(root / "a.h5", [7, 8, 9, 10, 11, 12], per_file=2)
    assert totals(service.frames(file="a.h5")) == [7, 8, 9, 10, 11, 12]


@pytest.mark.parametrize(
    "way", ["dots", "symbolic", "external", "chain", "virtual", "storage", "list"]
)
def test_reads_nothing_outside_its_root(service, root, workspace, way):
    write_frames("secret.h5")
    secret, name = root.parent / "secret.h5", "b.h5"
    if way == "dots":
        name = "../secret.h5"
    elif way == "symbolic":
        (root / name).symlink_to(secret)
    elif way == "list":
        name = "b.expt"
        workspace.run("spots secret.h5 --out root/b.expt")
    else:
        write_frames(root / name)
        with (
            h5py.File(root / "hop.h5", "w") as hop,
            h5py.File(root / name, "r+") as file,
        ):
            hop["out"] = h5py.ExternalLink(secret, "/entry/data")
            data = file["entry/data"]
            del data["data"]
            if way == "external":
                data["data"] = h5py.ExternalLink("../secret.h5", "/entry/data/data")
            elif way == "chain":
                data["data"] = h5py.ExternalLink("hop.h5", "/out/data")
            elif way == "storage":
                data.create_dataset(
                    "data", (1, *SHAPE), "u1", external=[(secret, 0, 10**6)]
                )
            else:
                layout = h5py.VirtualLayout((5, *SHAPE), "u2")
                layout[:] = h5py.VirtualSource(secret, "/entry/data/data", (5, *SHAPE))
                data.create_virtual_dataset("data", layout)
    assert "folder that is served" in service.refusal(403, file=name)
    service.refusal(403, f"{root}/{name}")
    service.refusal(
        403, "/api/view/tile", file=name, frame=1, panel=0, level=0, column=0, row=0
    )
    if way in ["external", "chain", "virtual"]:
        workspace.run("spots root/b.h5 --out sound.tsv")
    if way == "virtual":
        service.refusal(403, body=(root / name).read_bytes())


def test_keeps_other_sites_out(service):
    for headers in [
        {"Origin": "http://other.example"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Host": "other.example"},
    ]:
        service.refusal(403, file="a.h5", headers=headers)
    assert service.frames(
        file="a.h5", headers={"Origin": f"http://127.0.0.1:{service.port}"}
    )


def test_demands_a_token_beyond_loopback(root):
    with Service("serve", "--root", root, listen="0.0.0.0:0") as service:
        token = service.url.partition("#token=")[2]
        assert len(token) == 32
        service.refusal(401, file="a.h5")
        service.refusal(401, "/metrics", token=token[:-1])
        assert service.frames(file="a.h5", headers={"Authorization": f"Bearer {token}"})
        assert service.get(f"{root}/a.h5;token={token}")["n_spots_total"] == sum(COUNTS)
    with Service("serve", "--root", root, "--no-token", listen="0.0.0.0:0") as service:
        assert service.frames(file="a.h5")


def test_refuses_past_its_limits_and_finishes_the_rest_at_sigterm(lone):
    with lone() as service, ThreadPoolExecutor() as threads:
        assert "1 MiB" in service.refusal(413, body=bytes(2**20 + 1))
        service.refusal(413, file="a.h5", last=30000)
        (worker,) = service.workers()
        os.kill(worker, signal.SIGSTOP)
        waiting = [threads.submit(service.frames, file="a.h5") for _ in range(2)]
        service.await_requests(2)
        assert "queue" in service.refusal(503, file="a.h5")
        service.process.terminate()
        os.kill(worker, signal.SIGCONT)
        assert [totals(one.result()) for one in waiting] == [COUNTS, COUNTS]
        assert service.process.wait() == 0


def test_a_crash_costs_only_its_request(lone):
    with lone() as service, ThreadPoolExecutor() as threads:
        (worker,) = service.workers()
        os.kill(worker, signal.SIGSTOP)
        doomed = threads.submit(service.refusal, 500, file="a.h5")
        service.await_requests(1)
        os.kill(worker, signal.SIGKILL)
        assert "crashed" in doomed.result()
        assert totals(service.frames(file="a.h5")) == COUNTS
        assert service.metric("lost_workers_total") == 1


def test_a_hang_costs_only_its_request(lone):
    with lone("--timeout", 3) as service:
        os.kill(service.workers()[0], signal.SIGSTOP)
        assert "3 s" in service.refusal(504, file="a.h5")
        assert totals(service.frames(file="a.h5")) == COUNTS


def test_the_viewer_gives_pixels_and_tables(workspace):
    pixels = eiger.spotted_frame(np.random.default_rng(1), SHAPE, 9)[0]
    pixels[5, 7], pixels[6, 7] = 65535, 40000
    eiger.write_master("a.h5", [eiger.chunk_of(pixels)] * 2, SHAPE)
    workspace.write("mine.csv", "note,y,x,frame\nbright,2.5,4,2\n")
    with Service("view", "a.h5", "mine.csv") as viewer:

        def tile(level, column):
            dots = viewer.get(
                "/api/view/tile", frame=2, panel=0, level=level, column=column, row=0
            )
            return np.frombuffer(dots, np.float32)

        expected = pixels.astype(np.float32)
        expected[5, 7], expected[6, 7] = np.nan, np.inf
        np.testing.assert_array_equal(tile(0, 0), expected[:256, :256].ravel())
        np.testing.assert_array_equal(tile(0, 1), expected[:256, 256:].ravel())
        padded = np.pad(expected, [(0, 1), (0, 1)]).reshape(130, 2, 131, 2)
        np.testing.assert_array_equal(
            tile(1, 0), np.nanmax(padded, axis=(1, 3)).ravel()
        )
        assert (
            viewer.get("/api/view/pixel", frame=1, panel=0, x=9, y=3)["counts"]
            == pixels[3, 9]
        )
        marks = [
            viewer.get("/api/view/table", frame=frame, number=0) for frame in (1, 2)
        ]
        assert marks == [[], [[0, 4, 2.5]]]
        viewer.refusal(403, file="mine.csv")


def test_scores_a_file_that_its_writer_still_has_open(service, root):
    chunks, _ = write_frames(root / "b.h5", per_file=5)
    with h5py.File(root / "b_data_000001.h5", "w", libver="v110") as file:
        eiger.write_chunks(file, "data", [None] * 5, SHAPE, np.uint16)
        file.swmr_mode = True
        for frame in range(2):
            file["data"].id.write_direct_chunk((frame, 0, 0), chunks[frame])
            file["data"].flush()
            assert totals(service.frames(file="b.h5")) == COUNTS[: frame + 1] + [
                None
            ] * (4 - frame)


def test_does_not_number_frames_by_a_short_last_file(service, root):
    for part in (1, 2):
        (root / f"a_data_00000{part}.h5").unlink()
    assert "cannot be numbered" in service.refusal(422, file="a.h5")
