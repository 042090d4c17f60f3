// Experiments as DIALS's JSON, taken out of lists and put into new ones.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "experiment/dials/expt_file.hpp"

namespace braggbench::expt {

using Json = nlohmann::json;

// One experiment with its models, which it may share with others. Its file names are absolute.
struct Entry {
  [[nodiscard]] bool has(const std::string& kind) const { return models.contains(kind); }
  [[nodiscard]] const Json& operator[](const std::string& kind) const { return *models.at(kind); }
  void set(const std::string& kind, Json model) {
    models[kind] = std::make_shared<const Json>(std::move(model));
  }
  // A scan's excluded images go by the identifier, and follow it.
  void rename(const std::string& new_identifier);

  std::string identifier;
  std::map<std::string, std::shared_ptr<const Json>> models;  // such as "beam"
};

// Of a list that has been read without an error. Scaling models are left out.
std::vector<Entry> entries_of(const InputFile& list);

// Its experiment, as `read_without_crystals` gives it. Errors name `source`.
Experiment experiment_of(const Entry& entry, const std::filesystem::path& source);

// Equal models are written once.
class ListBuilder {
 public:
  struct Place {
    std::int32_t id;  // of the experiment
    std::int32_t imageset_id;
  };

  Place add(const Entry& entry);
  [[nodiscard]] std::string text() const;

 private:
  struct Kind {
    std::map<std::string, std::int32_t> places;  // by the hash of a model's text
    std::shared_ptr<const Json> last;
    std::int32_t last_place = 0;
  };

  Json list_{{"__id__", "ExperimentList"}, {"experiment", Json::array()}};
  std::map<std::string, Kind> kinds_;
};

Json json_of(const Vector3d& vector);
// With the axes as a list holds them: of a sweep's crystal, with the whole goniometer at 0.
Json json_of(const Crystal& crystal);

// JsonNode reads Python's NaN as null, on which DIALS would fail. It can do without the member.
void drop_non_numbers(Json& value);
// Links are followed in the folder only: DIALS numbers images by their own names.
std::filesystem::path absolute_image_name(const std::filesystem::path& path);
void make_names_absolute(Json& imageset, const std::filesystem::path& folder);
std::string text_of_list(const Json& list);

}  // namespace braggbench::expt
