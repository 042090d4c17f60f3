// CBF frames. The panels are the sections that _array_structure_list_section cuts from the arrays,
// or else the arrays themselves.
#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <utility>

#include "formats/images/cbf_arrays.hpp"
#include "formats/images/frame_source.hpp"
#include "formats/text/cif_blocks.hpp"
#include "formats/text/text_table.hpp"
#include "support/limits.hpp"

namespace braggbench {
namespace {

constexpr const char* kSections = "_array_structure_list_section.";

auto cif_columns(const std::string& text) {
  try {
    return parse_cif(text, "its header").at(0).columns;
  } catch (const std::exception& error) {
    reject("it is damaged: {}", error.what());
  }
}

struct Section {
  std::size_t array = 0;
  Box box;
};

// A row gives one axis of a section: index 1 is the fastest, and pixels count from 1.
std::vector<Section> listed_sections(const cbf::Parts& parts) {
  auto columns = cif_columns(parts.text);
  const std::vector<std::string>& array_ids = columns["_array_data_array_id"];
  const std::vector<std::string>& ids = columns["_array_structure_list_section_id"];
  if (ids.empty()) reject("it is damaged: {}id is missing", kSections);
  std::vector<Section> sections;
  std::map<std::string_view, std::size_t> places;
  for (std::size_t row = 0; row < ids.size(); ++row) {
    const auto word = [&](const char* name) {
      const auto column = columns.find(std::string("_array_structure_list_section_") + name);
      if (column == columns.end() || column->second.size() != ids.size()) {
        reject("it is damaged: {}{} lacks values", kSections, name);
      }
      return column->second[row];
    };
    const auto whole_number = [&](const char* name, double least, double most) {
      const double number = parse_number(word(name)).value_or(0);
      if (!(number >= least && number <= most) || number != std::floor(number)) {
        reject("its section {} has no valid {}", ids[row], name);
      }
      return static_cast<std::uint64_t>(number);
    };
    const std::string array_id = word("array_id");
    const std::size_t array =
        std::find(array_ids.begin(), array_ids.end(), array_id) - array_ids.begin();
    if (array >= std::min(array_ids.size(), parts.arrays.size())) {
      reject("it is cut short or damaged: the array {} is missing", array_id);
    }
    const auto [place, is_new] = places.emplace(ids[row], sections.size());
    if (is_new) sections.push_back({array, {{}, {1, 1, 1}}});
    Section& section = sections[place->second];
    const std::size_t axis = 3 - whole_number("index", 1, 3);
    const std::uint64_t start = whole_number("start", 1, limits::kPixels);
    section.box.start[axis] = start - 1;
    section.box.size[axis] = whole_number("end", start, limits::kPixels) - start + 1;
    if (!section.box.lies_within(parts.arrays[section.array].extent)) {
      reject("its section {} lies outside the array {}", ids[row], array_id);
    }
  }
  if (array_ids.size() != parts.arrays.size()) {
    reject("it is damaged: _array_data does not name its {} arrays", parts.arrays.size());
  }
  return sections;
}

std::vector<Section> sections_of(const cbf::Parts& parts) {
  if (parts.text.find(kSections) != std::string::npos) return listed_sections(parts);
  std::vector<Section> whole_arrays;
  whole_arrays.reserve(parts.arrays.size());
  for (const cbf::Array& array : parts.arrays) {
    whole_arrays.push_back({whole_arrays.size(), {{}, array.extent}});
  }
  return whole_arrays;
}

class CbfFrame {
 public:
  explicit CbfFrame(std::string content)
      : content_(std::move(content)), parts_(cbf::split(content_)), sections_(sections_of(parts_)) {
    extent_ = {0, sections_[0].box.size[1], sections_[0].box.size[2]};
    for (const Section& section : sections_) {
      if (section.box.size[1] != extent_[1] || section.box.size[2] != extent_[2] ||
          parts_.arrays[section.array].is_unsigned != is_unsigned() ||
          parts_.arrays[section.array].is_real != is_real()) {
        reject("its panels differ in size or type, and only equal ones are read");
      }
      extent_[0] += section.box.size[0];
    }
  }

  [[nodiscard]] const Extent& extent() const { return extent_; }
  [[nodiscard]] bool is_unsigned() const { return parts_.arrays[0].is_unsigned; }
  [[nodiscard]] bool is_real() const { return parts_.arrays[0].is_real; }
  [[nodiscard]] std::string_view text() const { return parts_.text; }

  void read(std::span<std::int32_t> pixels) const {
    const cbf::Array& first = parts_.arrays[sections_[0].array];
    if (sections_.size() == 1 && first.extent == extent_) return first.decode(pixels);
    std::vector<std::vector<std::int32_t>> decoded(parts_.arrays.size());
    Corner<std::int32_t> next{pixels.data(), extent_};
    for (const Section& section : sections_) {
      const cbf::Array& array = parts_.arrays[section.array];
      std::vector<std::int32_t>& values = decoded[section.array];
      if (values.empty()) {
        values.resize(volume_of(array.extent));
        array.decode(values);
      }
      copy_box({values.data(), array.extent, section.box.start}, section.box.size, next);
      next.start[0] += section.box.size[0];
    }
  }

 private:
  std::string content_;
  cbf::Parts parts_;
  std::vector<Section> sections_;
  Extent extent_{};
};

}  // namespace

bool is_cbf(std::string_view content) {
  return content.starts_with("###CBF") || content.find(cbf::kOpening) != std::string_view::npos;
}

FrameSource open_cbf(std::string content) {
  const auto frame = std::make_shared<const CbfFrame>(std::move(content));
  FrameSource source;
  source.shape = checked_shape(frame->extent());
  source.read = [frame](std::uint32_t, std::span<std::int32_t> pixels) { frame->read(pixels); };
  source.is_unsigned = frame->is_unsigned();
  source.is_real = frame->is_real();
  source.cif_header = frame->text();
  const double cutoff = parse_number(cbf::value_after(frame->text(), "Count_cutoff")).value_or(0);
  source.most_trusted = as_most_trusted(cutoff - 1);
  return source;
}

}  // namespace braggbench
