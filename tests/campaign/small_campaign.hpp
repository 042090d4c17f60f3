// A small campaign, and what it leaves in its folder.
#pragma once

#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <hdf5.h>

#include "formats/hdf5/hdf5.hpp"
#include "reports/result_reader.hpp"
#include "tests/helpers/program.hpp"

namespace braggbench::test {

inline constexpr const char* kSmallCase = R"(
flags = """-cell 30 35 40 90 100 90 -N 6 -gauss_xtal -mosaic 0.2 -mosaic_domains 2 -nointerpolate
-lambda 1.3 -dispersion 1 -dispsteps 4 -flux 1e12 -exposure 1 -beamsize 0.003
-detpixels_f 24 -detpixels_s 20 -pixel 1.5 -distance 100 -oversample 1"""
spot_scale = 1e4
structure_factors = {per_wavelength = true}
pulses = {bandwidth_eV = 60, jitter_eV = 10}
background = [{material = "water", thickness_mm = 0.001}]
)";

// By HDF5 itself, with its own filters.
template <class T>
std::vector<T> dataset_in(const std::filesystem::path& path, const std::string& name) {
  const hdf5::Handle file = hdf5::open_file(path);
  const hdf5::Handle dataset(H5Dopen2(file.id(), name.c_str(), H5P_DEFAULT));
  const hdf5::Shape shape = hdf5::shape_of(dataset);
  std::vector<T> values(std::accumulate(shape.begin(), shape.end(), 1UL, std::multiplies()));
  hdf5::checked(
      H5Dread(dataset.id(), hdf5::type_of<T>(), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  return values;
}

class SmallCampaign : public testing::Test {
 protected:
  SmallCampaign() {
    workspace.write("small.toml", kSmallCase);
    workspace.link("mishap.so", installation_root() / "test-ports/mishap.so");
    workspace.environment = {
        {"MISHAP_PORT", installation_root() / "lib/braggbench/braggbench-port-openmp.so"}};
  }

  // Later options replace these.
  static std::string command(const std::string& folder, const std::string& options) {
    return "campaign --case small.toml --images 11 --port ./mishap.so --out " + folder + " " +
           options;
  }

  [[nodiscard]] Outcome alone(const std::string& folder, const std::string& options = "") const {
    return workspace.run(command(folder, options));
  }

  void plan_mishap(const std::string& mishap, int image = 0) {
    workspace.environment["MISHAP"] = mishap;
    workspace.environment["MISHAP_IMAGE"] = std::to_string(image);
  }

  template <class T>
  [[nodiscard]] std::vector<T> stored(const std::string& folder, const std::string& name) const {
    return dataset_in<T>(workspace.path(folder) / "master.h5", "/entry/" + name);
  }

  [[nodiscard]] Result result_in(const std::string& folder) const {
    return read_result(read_file(workspace.path(folder) / "result.json")).results.at(0);
  }

  [[nodiscard]] Words parts_in(const std::string& folder) const {
    Words names = workspace.file_names();
    std::erase_if(names, [&](const auto& name) { return !name.starts_with(folder + "/images_"); });
    return names;
  }

  // As those of a campaign that one process made without a break.
  void expect_plain_images_in(const std::string& folder) {
    plan_mishap("");
    ASSERT_EQ(alone("plain").status, 0);
    EXPECT_EQ(stored<std::int32_t>(folder, "data/data"),
              stored<std::int32_t>("plain", "data/data"));
    EXPECT_EQ(stored<double>(folder, "sample/ub_matrix"),
              stored<double>("plain", "sample/ub_matrix"));
    EXPECT_EQ(stored<std::uint64_t>(folder, "campaign/checksum"),
              stored<std::uint64_t>("plain", "campaign/checksum"));
  }

  Workspace workspace;
};

}  // namespace braggbench::test
