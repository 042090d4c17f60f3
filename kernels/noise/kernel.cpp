// The kernel "noise". kernels/description.hpp says what each part is for.
#include "kernels/common/operation_counts.hpp"
#include "kernels/description.hpp"
#include "model/noise.hpp"
#include "reference/noise.hpp"
#include "support/seeded.hpp"

namespace braggbench {
namespace {

struct NoiseKernel {
  using Data = Noise;
  static constexpr KernelFacts kFacts{
      .number = 2, .has_named_parts = false, .is_flattered_by_cache = true};

  static Noise from_case(const Case& source, std::optional<Model> /*model*/,
                         InputContext& /*context*/) {
    const TomlSection& file = source.file;
    source.allow_only({"count", "mean_range", "zero_fraction", "seed", "image"});
    file.require({"count"});
    const std::vector<double> range = file.numbers("mean_range", 2);
    if (!(range[0] > 0 && range[0] <= range[1])) {
      file.reject_key("mean_range", "must be a least and a greatest mean, above 0");
    }
    const double zero_fraction = file.not_negative("zero_fraction").value_or(0);
    const NoiseStream stream{static_cast<std::uint64_t>(file.integer("seed", 1, 0)),
                             static_cast<std::uint32_t>(file.integer("image", 0, 0, UINT32_MAX))};

    std::vector<double> means(
        file.integer("count", 1, 1, static_cast<std::int64_t>(limits::kPixels)));
    for (std::size_t element = 0; element < means.size(); ++element) {
      if (seeded_uniform(stream.seed, element, 0) < zero_fraction) continue;
      means[element] =
          range[0] * std::pow(range[1] / range[0], seeded_uniform(stream.seed, element, 1));
    }
    return {std::move(means), stream};
  }

  static Noise draw(random::Draws& draws) {
    const auto word = [&] { return draws.one_of({0U, UINT32_MAX, draws.integer(0, UINT32_MAX)}); };
    const std::uint64_t high_word = word();
    Noise noise{{}, {high_word << 32U | word(), word()}};

    const double least = draws.magnitude(1e-6, 1e6);
    const double most = least * draws.magnitude(1, 1e9 / least);
    const double special_chance = draws.one_of({0.0, 0.02, 0.7});
    noise.means.resize(draws.count(20000));
    for (double& mean : noise.means) {
      // At 10 the method changes, and counts stop at 2^32 - 1.
      mean = draws.chance(special_chance)
                 ? draws.one_of({0.0, -0.0, -3.0, 1e-300, std::nextafter(10.0, 0.0), 10.0, 1e9,
                                 2.0 * UINT32_MAX, 1e30})
                 : draws.magnitude(least, most);
    }
    return noise;
  }

  template <class Fields>
  static void describe(const Fields& fields, Noise& noise) {
    fields.list("means", noise.means);
    fields.field("seed", noise.stream.seed);
    fields.field("image", noise.stream.image);
  }

  static void check_rules(const Noise& noise) {
    insist(!noise.means.empty(), "there must be a mean");
  }

  static Noise from_view(const bb_noise& view) {
    const auto* means = static_cast<const double*>(view.means.host);
    return {{means, means + view.count}, {view.seed, view.image}};
  }

  static void list_inputs(const bb_noise& problem, ProblemInputs& inputs) {
    inputs.add("bb_noise", &problem, 1, problem.means.host);
    inputs.add_image<double>("means", problem.means, problem.count);
  }

  static std::vector<Oracle> oracles(const bb_noise& view) {
    return {{evaluator_of<reference::Noise>(view),
             [&view](std::uint64_t) {
               return Elements{0, view.count - 1};
             },
             [](std::uint64_t element) { return fmt::format("element {}", element); }}};
  }

  static void vary(Noise& noise, const Variation& variation) {
    variation.shrink_each(noise.means, kSlightChange);
    noise.stream.seed ^= static_cast<std::uint32_t>(variation.bits(Draw::noise_seed));
    noise.stream.image ^= 1 + variation.bits(Draw::image_number) % 255;
  }

  static Simplifications<Noise> simplifications(const Noise& data) {
    Simplifications<Noise> ways;
    ways.list(
        "means", data, [](auto& in) -> auto& { return in.means; });
    ways.feature("a seed of over 32 bits", data.stream.seed > UINT32_MAX,
                 [](Noise& to) { to.stream.seed &= UINT32_MAX; });
    ways.feature("an image number", data.stream.image != 0, [](Noise& to) { to.stream.image = 0; });
    const auto drop_means = [&](const char* name, bool (*is_dropped)(double mean)) {
      ways.feature(
          name, std::any_of(data.means.begin(), data.means.end(), is_dropped),
          [=](Noise& to) { std::replace_if(to.means.begin(), to.means.end(), is_dropped, 0); });
    };
    drop_means("means of 10 or more", [](double mean) { return mean >= 10; });
    drop_means("means below 10", [](double mean) { return mean > 0 && mean < 10; });
    drop_means("negative means", [](double mean) { return mean < 0; });
    return ways;
  }

  static bb_operations least_work(const Noise& noise, const Method& /*method*/) {
    return bytes_moved(noise.work().count * (sizeof(double) + sizeof(std::uint32_t)));
  }

  // A mean of 0 needs no draw.
  static std::vector<Noise> lighter_pieces(const Noise& whole) {
    return {{std::vector<double>(whole.means.size()), whole.stream}};
  }
  static std::optional<Noise> heavier(const Noise& /*whole*/) { return {}; }
  static std::vector<Noise> with_empty_outputs(const Noise& /*whole*/) { return {}; }
};

}  // namespace

Kernel noise_kernel() { return kernel_from<NoiseKernel>(); }

}  // namespace braggbench
