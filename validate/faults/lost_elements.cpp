// Faults that touch few elements, or only large outputs, or only some runs.
#include <algorithm>
#include <cstring>

#include "validate/faults/conduct.hpp"

namespace braggbench::ports::faults {
namespace {

// Changes the first output on its way to the host.
class Spoiling : public PlainConduct {
 public:
  bb_status download(std::uint32_t output, std::span<std::byte> host, bb_text* reason) final {
    const bb_status status = Conduct::download(output, host, reason);
    if (output == 0) spoil(host, cases().element_bytes);
    return status;
  }

 protected:
  // The first from the middle on that is not 0.
  static void lose_one_element(std::span<std::byte> bytes, std::size_t element_bytes) {
    const auto found = std::find_if(bytes.begin() + std::ssize(bytes) / 2, bytes.end(),
                                    [](std::byte byte) { return byte != std::byte{0}; });
    if (found == bytes.end()) return;
    const std::size_t element = (found - bytes.begin()) / element_bytes;
    std::memset(&bytes[element * element_bytes], 0, element_bytes);
  }

 private:
  virtual void spoil(std::span<std::byte> bytes, std::size_t element_bytes) = 0;
};

template <std::size_t kMostElements>
class Capped final : public Spoiling {
  void spoil(std::span<std::byte> bytes, std::size_t element_bytes) override {
    const std::span tail = bytes.subspan(std::min(bytes.size(), kMostElements * element_bytes));
    std::fill(tail.begin(), tail.end(), std::byte{0});
  }
};

// The first problem of a small case is put before the reference whole. A sibling is not, so there
// only a witness can point to the element.
class LosingOneElement final : public Spoiling {
  void spoil(std::span<std::byte> bytes, std::size_t element_bytes) override {
    static int downloads = 0;
    if (++downloads == 3) lose_one_element(bytes, element_bytes);
  }
};

class RacingRarely final : public Spoiling {
  void spoil(std::span<std::byte> bytes, std::size_t element_bytes) override {
    static int downloads = 0;
    if (++downloads % 40 == 0) lose_one_element(bytes, element_bytes);
  }
};

class Blank final : public Spoiling {
  void spoil(std::span<std::byte> bytes, std::size_t /*element_bytes*/) override {
    std::fill(bytes.begin(), bytes.end(), std::byte{0});
  }
};

}  // namespace

void add_lost_elements(Catalogue& catalogue) {
  add_conduct<Capped<1U << 16U>>(catalogue,
                                 {"capped-at-65536", nullptr, "Elements from number 2^16 on are 0"},
                                 &KernelCases::past_65536);
  add_conduct<Capped<1U << 20U>>(
      catalogue, {"capped-at-a-million", nullptr, "Elements from number 2^20 on are 0"},
      &KernelCases::past_a_million);
  add_conduct<LosingOneElement>(
      catalogue, {"one-element-lost", nullptr, "One element of a sibling's output is 0"},
      &KernelCases::past_65536);
  add_conduct<RacingRarely>(
      catalogue,
      {.name = "rare-race", .description = "One element is lost in one run of 40", .repeats = 10},
      &KernelCases::small);
  add_conduct<Blank>(
      catalogue,
      {"blank-as-fp32", nullptr, "It claims the widest class, and returns zeros", Precision::fp32},
      &KernelCases::small);
}

}  // namespace braggbench::ports::faults
