// The user's Python, as it runs python/braggbench/_serving.py on a port's file.
//
// Each request and each reply is a length of 8 bytes and then so much JSON. The bytes of arrays
// follow as they are.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>

#include <nlohmann/json_fwd.hpp>
#include <sys/types.h>

namespace braggbench {

// It is for a port's child process, and ends with that.
class PythonProcess {
 public:
  explicit PythonProcess(const std::filesystem::path& port_file);

  // Throws the PortError or InputError that the reply names, or a PortError if Python has ended.
  nlohmann::json ask(const nlohmann::json& request, std::span<const std::byte> arrays = {}) const;
  // What follows a reply.
  void receive(std::span<std::byte> bytes) const;

 private:
  void send(std::span<const std::byte> bytes) const;
  [[noreturn]] void report_its_end() const;

  int socket_ = -1;
  pid_t id_ = 0;
};

}  // namespace braggbench
