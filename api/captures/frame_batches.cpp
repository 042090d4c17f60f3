#include "api/captures/frame_batches.hpp"

#include "api/solving.hpp"
#include "runtime/own_ports.hpp"

namespace braggbench {

bool allows_several_contexts(const WorkingPort& port) {
  const OwnPort* own = own_port_named(port.session().port().name);
  return own != nullptr && own->is_native;
}

bool prefers_batches(const WorkingPort& port) {
  return port.session().port().processor == BB_GPU || !allows_several_contexts(port);
}

bool are_read_alike(const expt::Experiment& one, const expt::Experiment& other) {
  const auto reading_of = [](const expt::Panel& panel) {
    return std::tie(panel.fast_count, panel.slow_count, panel.trusted_range, panel.masked,
                    panel.gain, panel.pedestal, panel.stored_at, panel.name);
  };
  return !one.scan && !other.scan && one.images[0].file == other.images[0].file &&
         one.images[0].pixel_files == other.images[0].pixel_files &&
         std::ranges::equal(one.detector->panels(), other.detector->panels(), {}, reading_of,
                            reading_of);
}

expt::RecordedFrames open_stills(const expt::Experiment& first,
                                 const std::vector<std::uint32_t>& frames_in_file,
                                 std::shared_ptr<expt::FrameCache> cache) {
  expt::Recording recording;
  for (const std::uint32_t frame : frames_in_file) {
    recording.lattices.push_back({&first, count_of(recording.images)});
    recording.images.push_back({first.images[0].file, frame, first.images[0].pixel_files});
  }
  return expt::open_frames(recording, {}, std::move(cache));
}

std::vector<FrameSpots> spots_by_frame(const WorkingPort& port, const Frames& frames,
                                       const expt::PixelUnit& unit, const SpotCriteria& criteria) {
  std::vector<FrameSpots> each(frames.layout.frame_count);
  SpotFinding search{frames, criteria};
  search.frames.layout.is_sweep = false;
  search.frames.reader = [&](std::uint32_t frame, std::span<std::int32_t> pixels) {
    try {
      frames.reader(frame, pixels);
    } catch (const InputError& error) {
      each[frame].damage = error.what();
      std::ranges::fill(pixels, BB_MASKED_PIXEL);
    }
  };
  FoundSpots all = find_spots(port, search);
  unit.restore(all.spots);

  std::vector<std::uint32_t> rows;  // of each spot, among those of its frame
  for (bb_spot spot : all.spots) {
    std::vector<bb_spot>& own = each.at(static_cast<std::size_t>(spot.z)).found.spots;
    rows.push_back(count_of(own));
    spot.z = 0.5;
    own.push_back(spot);
  }
  for (const bb_strong_pixel& pixel : all.pixels) {
    if (pixel.spot != BB_NO_SPOT)
      each.at(pixel.frame).found.pixels.push_back({0, pixel.element, rows.at(pixel.spot)});
  }
  return each;
}

}  // namespace braggbench
