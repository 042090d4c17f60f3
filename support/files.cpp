#include "support/files.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <random>

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>
#include <xxhash.h>

#include "support/file_guard.hpp"
#include "support/limits.hpp"
#include "support/unfinished_files.hpp"

namespace braggbench {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void reject_file(std::string_view action, const fs::path& path) {
  reject("cannot {} {}: {}", action, path.string(), std::strerror(errno));
}

bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored) || path.string().starts_with("/dev/std") ||
         path.string().starts_with("/dev/fd/");
}

// Follows links, so that the file behind a link is replaced and the link stays.
fs::path target_of(const fs::path& path) {
  std::error_code error;
  fs::path target = fs::weakly_canonical(fs::absolute(path), error);
  if (error) reject("cannot write {}: {}", path.string(), error.message());
  return target;
}

std::FILE* create_unfinished(const fs::path& path) {
  UnfinishedFiles unfinished;
  unfinished.add(path);
  return std::fopen(path.c_str(), "wbx");
}

bool write_and_close(std::FILE* file, std::string_view content) {
  if (file == nullptr) return false;
  const bool written = std::fwrite(content.data(), 1, content.size(), file) == content.size();
  return std::fclose(file) == 0 && written;
}

// This code lies in the library, in lib/braggbench/, or else in a program in bin/.
fs::path find_installation_root() {
  Dl_info ignored{};
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&find_installation_root), &ignored,
          reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  if (object->l_name[0] == '\0') return program_path().parent_path().parent_path();
  // The C++ library and the Python module lie at different depths.
  fs::path root = fs::canonical(object->l_name).parent_path();
  while (root.has_relative_path() && !fs::is_directory(root / "share/braggbench"))
    root = root.parent_path();
  return root;
}

// The library may have been named from a working folder that changes later.
[[maybe_unused]] const fs::path kRootOnLoading = installation_root();

}  // namespace

InputFile read_file(const fs::path& path) {
  note_input(path);
  const auto close = [](std::FILE* open_file) { std::fclose(open_file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"), close);
  if (!file) reject_file("read", path);
  const bool may_be_endless = is_stream(path);
  InputFile input{path, {}};
  std::error_code has_no_size;
  const std::uintmax_t size_bytes = fs::file_size(path, has_no_size);
  if (!has_no_size) input.content.reserve(size_bytes);
  std::array<char, 1 << 16> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    if (may_be_endless) {
      limits::require(static_cast<double>(input.content.size()), limits::kStreamBytes,
                      "bytes from " + path.string());
    }
    input.content.append(block.data(), count);
  }
  if (std::ferror(file.get()) != 0) reject_file("read", path);
  return input;
}

std::string hash_of(std::string_view bytes) {
  return fmt::format("{:016x}", XXH3_64bits(bytes.data(), bytes.size()));
}

fs::path program_path() { return fs::read_symlink("/proc/self/exe"); }

fs::path installation_root() {
  static const fs::path root = find_installation_root();
  return root;
}

fs::path identity_of(const fs::path& path) {
  std::error_code error;  // as for a pipe behind /dev/stdout
  const fs::path target = fs::weakly_canonical(fs::absolute(path), error);
  return error ? path : target;
}

void require_writable(const fs::path& path) {
  if (path.empty()) reject("the name of an output file is empty");
  if (is_stream(path)) return;
  refuse_to_replace_input(path);
  const fs::path target = target_of(path);
  if (fs::is_directory(target)) reject("cannot write {}: it is a folder", path.string());
  if (access((target.parent_path() / ".").c_str(), W_OK) != 0) reject_file("write", path);
  if (fs::exists(target) && access(target.c_str(), W_OK) != 0) reject_file("write", path);
}

OutputFiles::~OutputFiles() {
  for (const Staged& file : staged_) {
    std::remove(file.temporary.c_str());
    UnfinishedFiles().forget(file.temporary);
  }
}

void OutputFiles::add(const fs::path& path, std::string_view content) {
  if (is_stream(path)) {
    if (!write_and_close(std::fopen(path.c_str(), "ab"), content)) reject_file("write", path);
    return;
  }
  require_writable(path);
  const fs::path target = target_of(path);
  const fs::path temporary =
      target.parent_path() / fmt::format(".braggbench-{}-{:08x}", getpid(), std::random_device()());
  staged_.push_back({temporary, target});
  if (!write_and_close(create_unfinished(temporary), content)) reject_file("write", path);
}

void OutputFiles::commit() {
  UnfinishedFiles unfinished;
  for (const Staged& file : staged_) {
    if (std::rename(file.temporary.c_str(), file.target.c_str()) != 0) {
      reject_file("write", file.target);
    }
    unfinished.forget(file.temporary);
  }
  staged_.clear();
}

void write_file(const fs::path& path, std::string_view content) {
  OutputFiles files;
  files.add(path, content);
  files.commit();
}

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::absolute(fs::temp_directory_path() / "braggbench-XXXXXX");
  UnfinishedFiles unfinished;
  if (mkdtemp(name.data()) == nullptr) reject_file("create", name);
  path_ = name;
  unfinished.add(path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  UnfinishedFiles().forget(path_);
}

}  // namespace braggbench
