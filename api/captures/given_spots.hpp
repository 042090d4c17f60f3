// The spots of a .refl file, by capture.
#pragma once

#include "api/captures/crew.hpp"

namespace braggbench {

class GivenSpots {
 public:
  GivenSpots(const InputFile& file, const expt::Captures& captures, const Log& log);

  // Nothing if the capture is damaged, and has been skipped.
  std::optional<expt::Spotted> spotted(Crew& crew, std::size_t number, Crew::Worker& worker) const;
  // Bare frames have no identifiers, so it looks whether the first and the last show their spots.
  void require_on_frames(Crew& crew) const;

 private:
  ReflTable table_;
  std::vector<std::vector<std::uint64_t>> rows_;
};

}  // namespace braggbench
