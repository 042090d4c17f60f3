// A sweep as one NeXus (NXmx) file, which is written a frame at a time.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <type_traits>

#include "experiment/nanobragg/sweep.hpp"
#include "formats/hdf5/staged_hdf5.hpp"

namespace braggbench {

// Pixel is double for photons and std::uint32_t for counts. The exposure must outlive the file.
template <class Pixel>
class SweepFile {
 public:
  SweepFile(const std::filesystem::path& path, const Exposure& exposure, const SweepPlan& plan);

  void write(std::uint32_t frame, std::span<const Pixel> pixels);
  // After the last frame. It still leaves what lies at `path` untouched, until `commit`.
  void close();
  void commit() { file_.commit(target_); }

 private:
  using Stored = std::conditional_t<std::is_integral_v<Pixel>, std::int32_t, Pixel>;

  const Exposure& exposure_;
  SweepPlan plan_;
  std::filesystem::path target_;
  StagedHdf5 file_;
  std::optional<ImageTable<Stored>> pixels_;
  std::optional<ImageTable<double>> orientations_;
};

}  // namespace braggbench
