// The NeXus files of a simulated sweep. Nothing of them is left unless they are committed.
#pragma once

#include <cstdint>
#include <future>
#include <optional>
#include <string>

#include "app/commands.hpp"
#include "experiment/nanobragg/sweep_file.hpp"
#include "formats/images/clipping.hpp"

namespace braggbench::app {

class SweepOutputs {
 public:
  // The exposure must outlive this object.
  SweepOutputs(const SimulateArguments& arguments, const Exposure& exposure);

  // Returns at once, so that the frame is compressed while the next is made. An error comes out of
  // the next call, or of `close`.
  void write(std::uint32_t frame, Image image);
  void close();
  void commit();

 private:
  std::string names_;
  std::string counts_name_;
  Clipping clipped_;
  std::optional<SweepFile<double>> photons_;
  std::optional<SweepFile<std::uint32_t>> counts_;
  std::future<void> writing_;  // last, so that it ends before the files do
};

}  // namespace braggbench::app
