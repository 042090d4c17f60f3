// The little of HDF5's C interface that we use, with ownership and errors.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <vector>

namespace braggbench::hdf5 {

struct Failure : std::runtime_error {
  Failure() : std::runtime_error("an HDF5 call failed") {}
};

template <class Result>
Result checked(Result result) {
  if (result < 0) throw Failure();
  return result;
}

class LibraryMutex {
 public:
  void lock();
  void unlock();

 private:
  std::recursive_mutex mutex_;
};

// Code that may run on several threads holds this while it calls the library, since not every
// build of it is thread-safe.
[[nodiscard]] std::unique_lock<LibraryMutex> hold_library();

// An identifier that closes itself.
class Handle {
 public:
  explicit Handle(std::int64_t id);
  [[nodiscard]] std::int64_t id() const { return *id_; }

 private:
  std::shared_ptr<const std::int64_t> id_;
};

using Shape = std::vector<std::uint64_t>;  // empty for a scalar

// For double, and for std::uint8_t and the integers of 32 and 64 bits.
template <class T>
std::int64_t type_of();

// Also true of one that is damaged further on.
bool is_hdf5_file(const std::filesystem::path& path);
Handle open_file(const std::filesystem::path& path);
// Of every link that can be reached from the root without leaving the file.
std::vector<std::string> paths_in(const Handle& file);
Shape shape_of(const Handle& dataset);
std::uint64_t element_count(const Shape& shape);
// Negative if the library fails.
std::int64_t element_count(const Handle& dataset);
Handle dataspace(const Shape& shape);

// A group or dataset that is being written. T is a type of `type_of`.
class Node {
 public:
  explicit Node(Handle handle) : handle_(std::move(handle)) {}

  [[nodiscard]] Node add_group(const std::string& name) const;
  Node add(const std::string& name, const std::string& text) const;
  // HDF5 can crash or hang on a damaged string of variable length, which `add` writes.
  void add_fixed_text(const std::string& name, const std::string& text) const;
  Node add(const std::string& name, double number) const { return add(name, &number, {}); }
  // Arrays of two or more axes are compressed with deflate, which every reader has.
  template <class T>
  Node add(const std::string& name, const T* values, const Shape& shape) const;

  const Node& set(const std::string& attribute, const std::string& text) const;
  const Node& set_texts(const std::string& attribute, const std::vector<std::string>& texts) const;
  template <class T>
  const Node& set(const std::string& attribute, const T* values, const Shape& shape) const;

 protected:
  [[nodiscard]] std::int64_t id() const { return handle_.id(); }

 private:
  Handle handle_;
};

// A file in memory, so that it can be written whole or not at all.
class MemoryFile : public Node {
 public:
  MemoryFile();
  [[nodiscard]] std::string bytes() const;
};

struct FloatDataset {
  std::string path;
  Shape shape;
  bool is_float32 = false;
};

class Reader {
 public:
  explicit Reader(const std::filesystem::path& path);

  [[nodiscard]] std::vector<FloatDataset> float_datasets() const;
  [[nodiscard]] std::vector<double> read(const FloatDataset& dataset) const;
  // An integer attribute of the root group.
  [[nodiscard]] int attribute_or(const std::string& name, int fallback) const;

 private:
  std::string name_;
  Handle file_;
};

}  // namespace braggbench::hdf5
