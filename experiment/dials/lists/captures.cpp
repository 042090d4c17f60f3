#include "experiment/dials/lists/captures.hpp"

#include <array>
#include <fstream>

#include "support/file_guard.hpp"

namespace braggbench::expt {

// An SMV file starts with a brace too, but no quote follows that.
bool is_list(const std::filesystem::path& file) {
  if (file.extension() == ".expt" || file.extension() == ".json") return true;
  std::array<char, 2> start{};
  std::ifstream(file) >> start[0] >> start[1];
  return start == std::array{'{', '"'};
}

std::vector<std::optional<std::size_t>> holders_of(const ReflTable& table,
                                                   std::span<const refl::Triple> points,
                                                   const Captures& captures) {
  const auto ids = table.values<std::int32_t>("id");
  const auto imagesets =
      table.columns.contains("imageset_id") ? table.values<std::int32_t>("imageset_id") : ids;
  // An unindexed spot has no id, but its imageset is that of others which have one.
  std::map<std::int32_t, std::int32_t> id_of_imageset;
  for (std::uint64_t row = 0; row < ids.size(); ++row) {
    if (ids[row] >= 0) id_of_imageset.emplace(imagesets[row], ids[row]);
  }
  std::vector<std::optional<std::size_t>> holders;
  for (std::uint64_t row = 0; row < ids.size(); ++row) {
    const std::int32_t id = ids[row] < 0 && id_of_imageset.contains(imagesets[row])
                                ? id_of_imageset[imagesets[row]]
                                : ids[row];
    const std::string identifier = table.identifiers.contains(id) ? table.identifiers.at(id) : "";
    holders.push_back(captures.holder_of(id, identifier, points[row][2]));
  }
  return holders;
}

std::unique_ptr<Captures> Captures::open(const std::vector<std::filesystem::path>& files,
                                         std::optional<double> gain, InputContext& context) {
  if (files.empty()) reject("no frames and no experiment list were given");
  for (const std::filesystem::path& file : files) {
    if (!std::filesystem::exists(file)) reject("{} does not exist", file.string());
    if (std::filesystem::is_directory(file))
      reject("{0} is a folder; name its frames, as in {0}/*.cbf", file.string());
    if (file.extension() == ".refl") reject("{} holds spots, and not frames", file.string());
    if (files.size() > 1 && file.extension() == ".expt")
      reject("give either frames or one experiment list, and not {} with other files",
             file.string());
    note_input(file);
  }
  if (files.size() == 1 && is_list(files[0]))
    return captures_in_list(read_file(files[0]), gain, context);
  return captures_in_files(files, gain);
}

Json scan_of(std::int64_t first_image, std::int64_t count, double start_deg, double step_deg) {
  Json properties{{"epochs", std::vector<double>(count)},
                  {"exposure_time", std::vector<double>(count)}};
  for (std::int64_t frame = 0; frame < count; ++frame)
    properties["oscillation"].push_back(start_deg + static_cast<double>(frame) * step_deg);
  if (count == 1) properties["oscillation_width"] = {step_deg};
  return {{"image_range", {first_image, first_image + count - 1}},
          {"batch_offset", 0},
          {"properties", properties},
          {"valid_image_ranges", Json::object()}};
}

}  // namespace braggbench::expt
