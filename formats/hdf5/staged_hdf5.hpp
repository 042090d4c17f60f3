// An HDF5 file that is too large for memory, and still appears whole or not at all.
#pragma once

#include <cerrno>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "formats/hdf5/hdf5.hpp"

namespace braggbench {

inline constexpr std::string_view kUnfinishedEnding = ".unfinished";

class StagedHdf5 {
 public:
  // The file grows under this name with kUnfinishedEnding, and is removed unless it is committed.
  explicit StagedHdf5(std::filesystem::path name);
  StagedHdf5(const StagedHdf5&) = delete;
  StagedHdf5& operator=(const StagedHdf5&) = delete;
  ~StagedHdf5();

  // Calls change(file), and names the file and the system's reason if that fails.
  template <class Change>
  void write(Change change) const {
    const auto lock = hdf5::hold_library();
    errno = 0;
    try {
      change(*file_);
    } catch (const hdf5::Failure&) {
      reject_writing();
    }
  }

  // Waits until it is on the disk. No handle into the file may be left.
  void close();
  // Closes it if need be, and gives it its name.
  void commit(const std::filesystem::path& target);

  // With the reason in errno.
  [[noreturn]] void reject_writing() const;

 private:
  std::filesystem::path path_;
  std::optional<hdf5::Handle> file_;
};

// A dataspace of that shape, with `count` entries along the first axis selected.
hdf5::Handle rows_of(const hdf5::Shape& shape, std::uint64_t first, std::uint64_t count);

enum class Packing { plain, deflated_frames };

// A dataset with an entry for each image, which is filled a few entries at a time.
template <class T>
class ImageTable {
 public:
  ImageTable(const hdf5::Handle& file, const std::string& path, hdf5::Shape shape,
             Packing packing = Packing::plain);

  void set_units(const std::string& units) const { hdf5::Node(dataset_).set("units", units); }
  void write(std::uint64_t first_image, std::span<const T> values) const;

 private:
  hdf5::Shape shape_;
  hdf5::Handle dataset_;
};

}  // namespace braggbench
