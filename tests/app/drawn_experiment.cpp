#include "tests/app/drawn_experiment.hpp"

#include "experiment/nanobragg/flags.hpp"
#include "formats/hdf5/hdf5.hpp"

namespace braggbench::test {
namespace {

constexpr double kStartDeg = 20;
constexpr double kStepDeg = 0.5;
constexpr double kNodeRadiusPerA = 0.009;

// The beam goes along -z, with a wavelength of 1 angstrom.
constexpr const char* kCommonModels = R"({
  "__id__": "ExperimentList",
  "beam": [{"direction": [0, 0, 1], "wavelength": 1, "polarization_normal": [0, 1, 0],
            "polarization_fraction": 0.9}],
  "detector": [{"panels": [{
      "fast_axis": [1, 0, 0], "slow_axis": [0, -1, 0], "origin": [-48, 41, -100],
      "image_size": [200, 160], "pixel_size": [0.5, 0.5], "trusted_range": [0, 60000],
      "thickness": 0.45, "mu": 2, "mask": [], "px_mm_strategy": {"type": "SimplePxMmStrategy"}}]}]
})";

}  // namespace

Matrix3d DrawnExperiment::cell_A(int lattice) {
  return Vector3d(11, 12, 13).asDiagonal() * turn_xyz({0.3 + lattice, 0.7, 1.1 - 2 * lattice});
}

json DrawnExperiment::crystal_of(const Matrix3d& cell) {
  json crystal{{"space_group_hall_symbol", " P 2 2"},
               {"ML_half_mosaicity_deg", 0.01},
               {"ML_domain_size_ang", 0.8 / kNodeRadiusPerA}};
  for (int row = 0; row < 3; ++row)
    crystal[std::string("real_space_") + "abc"[row]] = {cell(row, 0), cell(row, 1), cell(row, 2)};
  return crystal;
}

void DrawnExperiment::draw_frame(int lattice_count, double angle_deg) {
  const int frame = static_cast<int>(frames.size());
  frames.push_back(
      {kWidth, kHeight, {}, std::vector<std::uint16_t>(kWidth * kHeight, kBackground)});
  const Matrix3d turn_back = turn_about(Vector3d::UnitX(), -angle_deg / kDegreesPerRadian);
  for (int lattice = 0; lattice < lattice_count; ++lattice) {
    const Matrix3d to_index = cell_A(lattice) * turn_back;
    const Matrix3d from_index = to_index.inverse();
    for (std::uint32_t element = 0; element < kWidth * kHeight; ++element) {
      const std::uint32_t row = element / kWidth;
      const Vector3d place_mm(-48 + 0.5 * (element % kWidth + 0.5), 41 - 0.5 * (row + 0.5), -100);
      const Vector3d index = to_index * (place_mm.normalized() + Vector3d::UnitZ());
      const Vector3d node = index.array().round();
      const double distance = (from_index * (index - node)).norm() / kNodeRadiusPerA;
      if (distance >= 1 || node.isZero()) continue;
      const int counts = static_cast<int>(900 * (1 - distance));
      frames.back().pixels[element] += counts;
      drawn[{1.0 * lattice, node[0], node[1], node[2]}][frame] += counts;
    }
  }
}

void DrawnExperiment::draw_sweep() {
  list = json::parse(kCommonModels);
  for (const char* model :
       {"beam", "detector", "goniometer", "scan", "crystal", "profile", "imageset"})
    list["experiment"][0][model] = 0;
  list["imageset"][0]["template"] = "f_###.img";
  list["goniometer"][0] = json::parse(R"({"axes": [[1, 0, 0]], "angles": [0], "scan_axis": 0})");
  list["crystal"][0] = crystal_of(cell_A(0));
  list["profile"][0]["sigma_m"] = 0.6;
  list["scan"][0]["image_range"] = {1, kFrames};
  for (int frame = 0; frame < kFrames; ++frame) {
    list["scan"][0]["properties"]["oscillation"].push_back(kStartDeg + frame * kStepDeg);
    draw_frame(1, kStartDeg + (frame + 0.5) * kStepDeg);
  }
  write_frames();
}

void DrawnExperiment::draw_still(int lattice_count) {
  list = json::parse(kCommonModels);
  list["imageset"][0]["images"] = {"f_001.img"};
  for (int lattice = 0; lattice < lattice_count; ++lattice) {
    list["experiment"][lattice] = {
        {"beam", 0}, {"detector", 0}, {"crystal", lattice}, {"imageset", 0}};
    list["crystal"][lattice] = crystal_of(cell_A(lattice));
  }
  draw_frame(lattice_count, 0);
  write_frames();
}

void DrawnExperiment::write_frames() const {
  for (std::size_t frame = 0; frame < frames.size(); ++frame)
    workspace.write(fmt::format("f_{:03}.img", frame + 1), encode_smv(frames[frame]));
}

void DrawnExperiment::write_hdf5() const {
  std::vector<std::int32_t> pixels;
  for (const SmvImage& frame : frames)
    pixels.insert(pixels.end(), frame.pixels.begin(), frame.pixels.end());
  const hdf5::MemoryFile file;
  file.add_group("entry").add_group("data").add("data", pixels.data(),
                                                {frames.size(), kHeight, kWidth});
  workspace.write("frames.h5", file.bytes());
}

Outcome DrawnExperiment::run(const std::string& options) const {
  workspace.write("a.expt", list.dump());
  return workspace.run("integrate a.expt --out r.tsv " + options);
}

NamedRows DrawnExperiment::table(const std::string& options) const {
  const Outcome outcome = run(options);
  if (outcome.status != 0) throw std::runtime_error(outcome.err);
  return read_named_rows(workspace.path("r.tsv"));
}

double DrawnExperiment::drawn_counts(const NamedRow& row) const {
  const auto found = drawn.find(row.lattice_and_index());
  if (found == drawn.end()) return 0;
  double sum = 0;
  for (const auto& [frame, counts] : found->second)
    sum += frame >= row["z0"] && frame < row["z1"] ? counts : 0;
  return sum;
}

}  // namespace braggbench::test
