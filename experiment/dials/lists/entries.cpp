#include "experiment/dials/lists/entries.hpp"

#include <algorithm>

#include "support/units.hpp"

namespace braggbench::expt {
namespace {

std::string dumped(const Json& value, int indent) {
  try {
    return value.dump(indent, ' ', true);
  } catch (const Json::type_error&) {
    reject("an experiment list cannot name the frames: their file's or folder's name is not UTF-8");
  }
}

}  // namespace

void Entry::rename(const std::string& new_identifier) {
  const std::string old = std::exchange(identifier, new_identifier);
  if (!has("scan")) return;
  Json scan = (*this)["scan"];
  Json& ranges = scan["valid_image_ranges"];
  if (!ranges.contains(old)) return;
  ranges[identifier] = ranges[old];
  set("scan", std::move(scan));
}

std::vector<Entry> entries_of(const InputFile& list) {
  const JsonNode root(list);
  std::map<std::pair<std::string, std::int64_t>, std::shared_ptr<const Json>> models;
  std::vector<Entry> entries;
  for (const JsonNode& listed : root["experiment"].items()) {
    Entry& entry = entries.emplace_back();
    if (listed.has("identifier")) entry.identifier = listed["identifier"].text();
    for (const std::string kind :
         {"beam", "detector", "goniometer", "scan", "crystal", "profile", "imageset"}) {
      if (!listed.has(kind)) continue;
      const std::int64_t place = listed[kind].integer(0, INT32_MAX);
      std::shared_ptr<const Json>& shared = models[{kind, place}];
      if (!shared) {
        Json model = root[kind].item(place).json();
        if (kind == "imageset") {
          make_names_absolute(model, list.path.parent_path());
        } else {
          drop_non_numbers(model);
        }
        shared = std::make_shared<const Json>(std::move(model));
      }
      entry.models[kind] = shared;
    }
  }
  return entries;
}

Experiment experiment_of(const Entry& entry, const std::filesystem::path& source) {
  ListBuilder list;
  list.add(entry);
  InputContext context;
  return read_without_crystals({source.string() + "'s header", list.text()}, context).front();
}

ListBuilder::Place ListBuilder::add(const Entry& entry) {
  Json experiment{{"__id__", "Experiment"}, {"identifier", entry.identifier}};
  for (const auto& [name, model] : entry.models) {
    Kind& kind = kinds_[name];
    if (model != kind.last) {
      Json& listed = list_[name];
      const auto [found, is_new] =
          kind.places.try_emplace(hash_of(dumped(*model, -1)), listed.size());
      if (is_new) listed.push_back(*model);
      kind.last = model;
      kind.last_place = found->second;
    }
    experiment[name] = kind.last_place;
  }
  list_["experiment"].push_back(experiment);
  return {static_cast<std::int32_t>(list_["experiment"].size() - 1),
          experiment.value("imageset", 0)};
}

std::string ListBuilder::text() const { return text_of_list(list_); }

Json json_of(const Vector3d& vector) { return {vector.x(), vector.y(), vector.z()}; }

Json json_of(const Crystal& crystal) {
  Json model{{"__id__", "crystal"}, {"space_group_hall_symbol", crystal.hall_symbol}};
  for (int row = 0; row < 3; ++row)
    model[std::string("real_space_") + "abc"[row]] = json_of(Vector3d(crystal.direct_A.row(row)));
  if (std::isnan(crystal.half_mosaicity_rad + crystal.domain_size_A)) return model;
  model["ML_half_mosaicity_deg"] = kDegreesPerRadian * crystal.half_mosaicity_rad;
  model["ML_domain_size_ang"] = crystal.domain_size_A;
  return model;
}

void drop_non_numbers(Json& value) {
  if (value.is_object()) {
    std::erase_if(value.get_ref<Json::object_t&>(), [](const auto& member) {
      const Json& held = member.second;
      return held.is_null() ||
             (held.is_array() && std::find(held.begin(), held.end(), nullptr) != held.end());
    });
  }
  if (!value.is_structured()) return;
  for (Json& inner : value) drop_non_numbers(inner);
}

std::filesystem::path absolute_image_name(const std::filesystem::path& path) {
  const std::filesystem::path whole = std::filesystem::absolute(path);
  return identity_of(whole.parent_path()) / whole.filename();
}

void make_names_absolute(Json& imageset, const std::filesystem::path& folder) {
  const auto resolve = [&](Json& name) {
    if (!name.is_string() || name.get_ref<const std::string&>().empty()) return;
    name = absolute_image_name(folder / name.get<std::string>()).string();
  };
  for (const char* key : {"template", "mask", "gain", "pedestal", "dx", "dy"}) {
    if (imageset.contains(key)) resolve(imageset[key]);
  }
  if (!imageset.contains("images")) return;
  for (Json& name : imageset["images"]) resolve(name);
}

std::string text_of_list(const Json& list) { return dumped(list, 2) + '\n'; }

}  // namespace braggbench::expt
