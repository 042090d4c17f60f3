#include "experiment/dials/outputs/written_list.hpp"

#include <algorithm>
#include <numbers>
#include <set>

#include "experiment/dials/lists/entries.hpp"
#include "support/units.hpp"

namespace braggbench::expt {
namespace {

constexpr double kProfileSigmas = 3;

// Omega = A cos(incidence) / distance^2
double pixel_solid_angle_sr(const Panel& panel, const Vector3d& ray) {
  const Vector3d normal = panel.fast.cross(panel.slow);
  return panel.pixel_mm.prod() * std::pow(std::abs(ray.normalized().dot(normal)), 3) /
         std::pow(panel.origin_mm.dot(normal), 2);
}

// DIALS's masks are cones of half-angle 3 sigma_b. These would be as large as our median mask.
double sigma_b_deg(const Experiment& experiment, std::vector<double> masks_sr) {
  if (masks_sr.empty()) {
    const Panel& panel = experiment.detector->panels().front();
    masks_sr.push_back(pixel_solid_angle_sr(panel, panel.origin_mm));
  }
  const auto median = masks_sr.begin() + std::ssize(masks_sr) / 2;
  std::nth_element(masks_sr.begin(), median, masks_sr.end());
  return kDegreesPerRadian * std::sqrt(*median / std::numbers::pi) / kProfileSigmas;
}

class ListWriter {
 public:
  ListWriter(const InputFile& list, std::optional<double> gain)
      : root_(list), file_(list.path), hash_(hash_of(list.content)), gain_(gain) {
    written_["__id__"] = "ExperimentList";
    if (root_.has("history")) written_["history"] = root_["history"].json();
  }

  // A scaling model is not carried over, since it belongs to other intensities.
  ListedLattice add(const Experiment& experiment, const std::vector<double>& masks_sr) {
    const JsonNode entry = root_["experiment"].item(experiment.lattice);
    Json added{{"__id__", "Experiment"}};
    for (const char* kind : {"beam", "detector", "goniometer", "scan", "crystal", "imageset"}) {
      if (entry.has(kind)) added[kind] = carry_over(entry, kind);
    }
    added["profile"] = written_["profile"].size();
    written_["profile"].push_back(profile_of(entry, experiment, masks_sr));
    if (!experiment.scan) {
      Json& crystal = written_["crystal"][added["crystal"].get<std::size_t>()];
      crystal["ML_half_mosaicity_deg"] = kDegreesPerRadian * experiment.crystal.half_mosaicity_rad;
      crystal["ML_domain_size_ang"] = experiment.crystal.domain_size_A;
    }
    const std::string identifier = identify(entry, experiment.lattice, added);
    written_["experiment"].push_back(added);
    return {static_cast<std::int32_t>(written_["experiment"].size() - 1),
            added["imageset"].get<std::int32_t>(), identifier};
  }

  [[nodiscard]] std::string text() const { return text_of_list(written_); }

 private:
  [[nodiscard]] JsonNode model_of(const JsonNode& entry, const std::string& kind) const {
    return root_[kind].item(entry[kind].integer(0, INT32_MAX));
  }

  // Returns the model's new position. Models that were shared stay so.
  std::size_t carry_over(const JsonNode& entry, const std::string& kind) {
    const auto [position, is_new] =
        positions_.try_emplace({kind, entry[kind].integer(0, INT32_MAX)}, written_[kind].size());
    if (!is_new) return position->second;
    Json& model = written_[kind].emplace_back(model_of(entry, kind).json());
    if (kind == "imageset") {
      if (gain_) model["gain"] = nullptr;
      make_names_absolute(model, file_.parent_path());
    } else {
      drop_non_numbers(model);
    }
    if (kind == "detector" && gain_) {
      for (Json& panel : model["panels"]) panel["gain"] = *gain_;
    }
    return position->second;
  }

  [[nodiscard]] Json profile_of(const JsonNode& entry, const Experiment& experiment,
                                const std::vector<double>& masks_sr) const {
    Json given = entry.has("profile") ? model_of(entry, "profile").json() : Json();
    if (!given.is_object()) given = Json::object();
    if (!experiment.scan && given.contains("__id__") && given["__id__"] != "gaussian_rs")
      return given;
    const bool has_sigma_b = given["sigma_b"].is_number() && given["sigma_b"].get<double>() > 0;
    Json sigma_b = has_sigma_b ? given["sigma_b"] : Json(sigma_b_deg(experiment, masks_sr));
    Json sigma_m = experiment.scan ? kDegreesPerRadian * experiment.scan->sigma_m_rad : 0.0;
    if (experiment.scan && !experiment.scan->sigma_m_by_frame_rad.empty()) {
      sigma_m = given["sigma_m"];  // then DIALS wants both for each frame
      sigma_b = given["sigma_b"].size() == sigma_m.size() ? given["sigma_b"]
                                                          : Json(sigma_m.size(), sigma_b);
    }
    return {{"__id__", "gaussian_rs"},
            {"n_sigma", kProfileSigmas},
            {"sigma_b", sigma_b},
            {"sigma_m", sigma_m}};
  }

  // DIALS needs one that is unique. A new one depends on the input alone, so that the files of two
  // runs fit together.
  std::string identify(const JsonNode& entry, std::uint32_t lattice, Json& added) {
    const std::string given = entry.has("identifier") ? entry["identifier"].text() : "";
    std::string identifier = given;
    if (given.empty() || !identifiers_.insert(given).second)
      identifier = fmt::format("{}-{}", hash_, lattice);
    added["identifier"] = identifier;
    if (identifier != given && added.contains("scan")) {
      Json& ranges = written_["scan"][added["scan"].get<std::size_t>()]["valid_image_ranges"];
      if (!ranges.is_object()) ranges = Json::object();
      if (ranges.contains(given)) ranges[identifier] = ranges[given];
    }
    return identifier;
  }

  JsonNode root_;
  std::filesystem::path file_;
  std::string hash_;
  std::optional<double> gain_;
  Json written_;
  std::map<std::pair<std::string, std::int64_t>, std::size_t> positions_;
  std::set<std::string> identifiers_;
};

}  // namespace

WrittenList make_written_list(const InputFile& list, std::span<const Experiment> experiments,
                              std::span<const Integrated> reflections, std::optional<double> gain) {
  std::map<const Experiment*, std::vector<double>> masks_sr;
  for (const Integrated& row : reflections) {
    if (!row.is_summed()) continue;
    masks_sr[row.experiment].push_back(row.sums.signal_pixels *
                                       pixel_solid_angle_sr(row.panel(), row.prediction.s1_per_A));
  }
  const bool keeps_all = masks_sr.empty();
  ListWriter writer(list, gain);
  WrittenList result;
  for (const Experiment& experiment : experiments) {
    if (keeps_all || masks_sr.contains(&experiment))
      result.lattices[&experiment] = writer.add(experiment, masks_sr[&experiment]);
  }
  result.json = writer.text();
  return result;
}

}  // namespace braggbench::expt
