#include "datasets/cbflib.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <utility>

#include <cbf.h>
#include <cbf_codes.h>
#include <md5.h>

#include "datasets/limits.hpp"

namespace braggbench::cbflib {
namespace {

struct Array {
  Extent extent;
  std::vector<std::int32_t> pixels;
};

struct Section {
  std::string id;
  std::string array_id;
  Box box;
};

class Document {
 public:
  // The content must outlive it.
  explicit Document(std::string_view content) {
    cbf_handle made = nullptr;
    if (cbf_make_handle(&made) != 0) throw std::bad_alloc();
    handle_.reset(made);
    cbf_set_cbf_logfile(made, nullptr);
    // The handle closes it.
    std::FILE* stream = fmemopen(const_cast<char*>(content.data()), content.size(), "rb");
    if (stream == nullptr) throw std::bad_alloc();
    static std::mutex parser;  // CBFlib does not promise that it is re-entrant
    const std::lock_guard lock(parser);
    if (cbf_read_widefile(made, stream, MSG_NODIGEST) != 0) {
      reject("it is cut short or damaged: CBFlib cannot parse it");
    }
  }

  // Makes a category the current one, and counts its rows.
  unsigned select(const char* category) {
    unsigned rows = 0;
    if (cbf_find_category(handle_.get(), category) == 0) cbf_count_rows(handle_.get(), &rows);
    return rows;
  }

  // Empty if it is absent.
  std::string text(unsigned row, const char* column) {
    const char* value = nullptr;
    if (!go_to(row, column) || cbf_get_value(handle_.get(), &value) != 0) return {};
    return value == nullptr ? "" : value;
  }

  // 0 if it is absent.
  int integer(unsigned row, const char* column) {
    int value = 0;
    return go_to(row, column) && cbf_get_integervalue(handle_.get(), &value) == 0 ? value : 0;
  }

  std::vector<std::int32_t> pixels(unsigned row, std::size_t count, bool is_unsigned) {
    std::vector<std::int32_t> values(count);
    std::size_t decoded = 0;
    if (!go_to(row, "data") ||
        cbf_get_integerarray(handle_.get(), nullptr, values.data(), sizeof(std::int32_t),
                             is_unsigned ? 0 : 1, count, &decoded) != 0 ||
        decoded != count) {
      reject("CBFlib cannot decode array {}: it is corrupt, or its compression unknown", row + 1);
    }
    return values;
  }

 private:
  bool go_to(unsigned row, const char* column) {
    return cbf_find_column(handle_.get(), column) == 0 && cbf_select_row(handle_.get(), row) == 0;
  }

  std::unique_ptr<cbf_handle_struct, decltype(&cbf_free_handle)> handle_{nullptr, cbf_free_handle};
};

// A row gives one axis of a section: index 1 is the fastest, and pixels count from 1.
std::vector<Section> listed_sections(Document& document) {
  std::vector<Section> sections;
  std::map<std::string, std::size_t> places;
  const unsigned rows = document.select("array_structure_list_section");
  for (unsigned row = 0; row < rows; ++row) {
    const std::string id = document.text(row, "id");
    const auto [place, is_new] = places.emplace(id, sections.size());
    if (is_new) sections.push_back({id, document.text(row, "array_id"), {{}, {1, 1, 1}}});
    const int index = document.integer(row, "index");
    const int start = document.integer(row, "start");
    const int end = document.integer(row, "end");
    if (index < 1 || index > 3 || start < 1 || end < start) {
      reject("its section {} has no valid index, start and end", id);
    }
    Box& box = sections[place->second].box;
    box.start[3 - index] = start - 1;
    box.size[3 - index] = end - start + 1;
  }
  return sections;
}

FrameSource gather(const std::map<std::string, Array>& arrays,
                   const std::vector<Section>& sections) {
  Extent frame = sections.front().box.size;
  frame[0] = 0;
  for (const Section& section : sections) {
    const auto array = arrays.find(section.array_id);
    if (array == arrays.end()) reject("it is cut short: the array {} is missing", section.array_id);
    if (!section.box.lies_within(array->second.extent)) {
      reject("its section {} lies outside the array {}", section.id, section.array_id);
    }
    if (section.box.size[1] != frame[1] || section.box.size[2] != frame[2]) {
      reject("its panels differ in size, and only equal ones are read");
    }
    frame[0] += section.box.size[0];
  }
  const FrameShape shape = checked_shape(frame);
  std::vector<std::int32_t> pixels(shape.pixel_count());
  Corner<std::int32_t> next{pixels.data(), frame};
  for (const Section& section : sections) {
    const Array& array = arrays.at(section.array_id);
    copy_box({array.pixels.data(), array.extent, section.box.start}, section.box.size, next);
    next.start[0] += section.box.size[0];
  }
  return source_holding(shape, std::move(pixels));
}

}  // namespace

FrameSource decode(std::string_view content, const std::vector<Extent>& extents, bool is_unsigned) {
  double pixel_count = 0;
  for (const Extent& extent : extents) pixel_count += static_cast<double>(volume_of(extent));
  limits::require(pixel_count, limits::kPixels, "pixels in a frame");

  Document document(content);
  if (document.select("array_data") != extents.size()) {
    reject("_array_data does not list its {} binary sections", extents.size());
  }
  std::map<std::string, Array> arrays;
  std::vector<Section> whole_arrays;
  for (unsigned row = 0; row < extents.size(); ++row) {
    const std::string id = document.text(row, "array_id");
    if (arrays.contains(id)) reject("it holds the array {} twice, but one frame is read", id);
    arrays[id] = {extents[row], document.pixels(row, volume_of(extents[row]), is_unsigned)};
    whole_arrays.push_back({id, id, {{}, extents[row]}});
  }
  const std::vector<Section> listed = listed_sections(document);
  return gather(arrays, listed.empty() ? whole_arrays : listed);
}

std::string digest_of(std::string_view data) {
  limits::require(static_cast<double>(data.size()), limits::kUncompressedBytes, "bytes of data");
  MD5_CTX context;
  MD5Init(&context);
  MD5Update(&context, reinterpret_cast<unsigned char*>(const_cast<char*>(data.data())),
            static_cast<unsigned>(data.size()));
  std::array<unsigned char, 16> digest{};
  MD5Final(digest.data(), &context);
  std::array<char, 25> base64{};
  cbf_md5digest_to64(base64.data(), digest.data());
  return base64.data();
}

}  // namespace braggbench::cbflib
