// A small experiment list with its frames. The frames are drawn pixel by pixel, from the reciprocal
// lattice, so they owe nothing to the program's predictions.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "formats/images/smv.hpp"
#include "support/geometry.hpp"
#include "tests/helpers/named_columns.hpp"
#include "tests/helpers/program.hpp"

namespace braggbench::test {

using nlohmann::json;

class DrawnExperiment : public testing::Test {
 protected:
  static constexpr std::uint32_t kWidth = 200;
  static constexpr std::uint32_t kHeight = 160;
  static constexpr int kFrames = 24;
  static constexpr int kBackground = 10;
  // The drawn spots widen with d. With this option none is strong, so the profile is not widened.
  static constexpr const char* kProfileAlone = "--threshold 5000";

  // Each sets `list` and `frames`, and writes the frames as f_001.img and so on.
  void draw_sweep();
  void draw_still(int lattice_count);
  void write_frames() const;
  // All frames, as frames.h5.
  void write_hdf5() const;

  // Writes `list` as a.expt, and integrates it into r.tsv.
  [[nodiscard]] Outcome run(const std::string& options = "") const;
  [[nodiscard]] NamedRows table(const std::string& options = "") const;
  // The counts above the background that a row's reflection has on that row's frames.
  [[nodiscard]] double drawn_counts(const NamedRow& row) const;
  // Rows a, b, c of a lattice's cell.
  static Matrix3d cell_A(int lattice);
  static json crystal_of(const Matrix3d& cell);

  json& panel() { return list["detector"][0]["panels"][0]; }

  Workspace workspace;
  json list;
  std::vector<SmvImage> frames;
  std::map<std::array<double, 4>, std::map<int, double>> drawn;  // by lattice and index, and frame

 private:
  void draw_frame(int lattice_count, double angle_deg);
};

}  // namespace braggbench::test
