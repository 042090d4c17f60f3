#include "app/sweep_outputs.hpp"

#include <utility>

#include "app/console.hpp"
#include "app/image_outputs.hpp"
#include "support/unfinished_files.hpp"

namespace braggbench::app {

SweepOutputs::SweepOutputs(const SimulateArguments& arguments, const Exposure& exposure)
    : counts_name_(arguments.nexus_noise_file) {
  const auto open = [&](auto& file, const std::string& path) {
    if (path.empty()) return;
    if (!is_discarded(path)) file.emplace(path, exposure, arguments.sweep);
    names_ += (names_.empty() ? "" : ", ") + path;
  };
  open(photons_, arguments.nexus_file);
  open(counts_, arguments.nexus_noise_file);
}

void SweepOutputs::write(std::uint32_t frame, Image image) {
  if (writing_.valid()) writing_.get();
  writing_ = std::async(std::launch::async, [this, frame, image = std::move(image)] {
    if (photons_) photons_->write(frame, image.photons);
    if (!counts_) return;
    counts_->write(frame, image.counts);
    clipped_.add_counts(image.counts, image.photons, INT32_MAX);
  });
}

void SweepOutputs::close() {
  if (writing_.valid()) writing_.get();
  if (photons_) photons_->close();
  if (counts_) counts_->close();
}

void SweepOutputs::commit() {
  {
    const UnfinishedFiles signals_wait;
    if (photons_) photons_->commit();
    if (counts_) counts_->commit();
  }
  say("wrote " + names_);
  if (clipped_.pixels > 0) say(clipped_.warning(counts_name_));
}

}  // namespace braggbench::app
