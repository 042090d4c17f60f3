// The stills and sweeps of an experiment list. Its crystals are ignored.
#include <set>

#include "experiment/dials/lists/captures.hpp"

namespace braggbench::expt {
namespace {

std::string with_gain(const InputFile& list, double gain) {
  Json root = JsonNode(list).json();
  for (Json& imageset : root["imageset"]) imageset["gain"] = nullptr;
  for (Json& detector : root["detector"]) {
    for (Json& panel : detector["panels"]) panel["gain"] = gain;
  }
  return root.dump();
}

void keep_static_models(Entry& entry) {
  entry.models.erase("crystal");
  entry.models.erase("profile");
  for (const auto& [kind, key] : {std::pair{"beam", "s0_at_scan_points"},
                                  {"goniometer", "setting_rotation_at_scan_points"}}) {
    if (!entry.has(kind) || !entry[kind].contains(key)) continue;
    Json model = entry[kind];
    model.erase(key);
    entry.set(kind, std::move(model));
  }
}

class CapturesInList final : public Captures {
 public:
  CapturesInList(const InputFile& list, InputContext& context)
      : name_(list.path),
        experiments_(read_without_crystals(list, context)),
        entries_(entries_of(list)) {
    if (experiments_.empty()) reject("{} has no experiment", name_);
    const std::string hash = hash_of(list.content);
    // Lattices on the same images are one capture.
    std::map<std::tuple<std::filesystem::path, std::uint32_t, std::size_t>, std::size_t> firsts;
    std::set<std::string> identifiers{""};
    for (std::size_t id = 0; id < entries_.size(); ++id) {
      Entry& entry = entries_[id];
      keep_static_models(entry);
      if (!entry.identifier.empty()) ids_.emplace(entry.identifier, id);
      if (!identifiers.insert(entry.identifier).second)
        entry.rename(fmt::format("{}-{}", hash, id));
      const std::vector<Image>& images = experiments_[id].images;
      const auto [first, is_new] =
          firsts.try_emplace({images[0].file, images[0].frame, images.size()}, places_.size());
      first_captures_.push_back(first->second);
      for (std::size_t frame = 0; is_new && frame < capture_count(id); ++frame)
        places_.push_back({id, frame});
    }
  }

  [[nodiscard]] std::size_t size() const override { return places_.size(); }
  [[nodiscard]] bool is_sweep(std::size_t number) const override {
    return experiments_[places_[number].id].scan.has_value();
  }

  [[nodiscard]] Capture at(std::size_t number, FrameCache& /*cache*/) const override {
    const auto [id, frame] = places_[number];
    const Experiment& listed = experiments_[id];
    const double first_z = first_z_of(id) + static_cast<double>(frame);
    if (capture_count(id) == 1)
      return {entries_[id], listed, static_cast<std::int32_t>(id), first_z,
              ids_.contains(entries_[id].identifier)};

    const Image& image = listed.images[frame];
    Entry entry = entries_[id];
    entry.identifier += fmt::format("-{}", frame);
    if (entry.has("scan")) {
      entry.set("scan", scan_of(std::llround(first_z) + 1, 1, 0, 0));
    } else {
      Json imageset = entry["imageset"];
      imageset["images"] = {imageset["images"][frame]};
      if (imageset.contains("single_file_indices")) imageset["single_file_indices"] = {image.frame};
      entry.set("imageset", std::move(imageset));
    }
    return {entry,
            {listed.lattice, listed.beam, listed.detector, listed.crystal, {}, {image}},
            static_cast<std::int32_t>(id),
            first_z};
  }

  [[nodiscard]] std::optional<std::size_t> holder_of(std::int32_t table_id,
                                                     const std::string& identifier,
                                                     double z) const override {
    // A spot that DIALS has left unindexed has the id -1.
    if (table_id < 0 && size() > capture_count(0)) return {};
    const bool is_named = ids_.contains(identifier);
    if (!is_named && !identifier.empty() && !ids_.empty()) return {};
    const std::size_t id = is_named ? ids_.at(identifier) : std::max(table_id, 0);
    if (id >= entries_.size()) return {};
    const double frame = capture_count(id) == 1 ? 0 : std::floor(z - first_z_of(id));
    if (!(frame >= 0 && frame < static_cast<double>(capture_count(id)))) return {};
    return first_captures_[id] + static_cast<std::size_t>(frame);
  }

 private:
  struct Place {
    std::size_t id;
    std::size_t frame;
  };

  [[nodiscard]] std::size_t capture_count(std::size_t id) const {
    return experiments_[id].scan ? 1 : experiments_[id].images.size();
  }
  [[nodiscard]] double first_z_of(std::size_t id) const {
    return entries_[id].has("scan") ? entries_[id]["scan"]["image_range"][0].get<double>() - 1 : 0;
  }

  std::string name_;
  std::vector<Experiment> experiments_;
  std::vector<Entry> entries_;
  std::map<std::string, std::size_t> ids_;   // by identifier
  std::vector<std::size_t> first_captures_;  // by id
  std::vector<Place> places_;
};

}  // namespace

std::unique_ptr<Captures> captures_in_list(const InputFile& list, std::optional<double> gain,
                                           InputContext& context) {
  auto captures = std::make_unique<CapturesInList>(list, context);  // which checks the list
  if (!gain) return captures;
  InputContext told_already;
  return std::make_unique<CapturesInList>(InputFile{list.path, with_gain(list, *gain)},
                                          told_already);
}

}  // namespace braggbench::expt
