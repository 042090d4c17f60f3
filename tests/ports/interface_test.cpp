// The optional parts of model/port.h, which the harness itself hardly uses.
#include <array>
#include <memory>
#include <optional>
#include <span>

#include <gmock/gmock.h>

#include "api/braggbench.hpp"
#include "support/seeded.hpp"
#include "tests/helpers/on_port.hpp"
#include "tests/helpers/problems.hpp"

namespace braggbench::test {
namespace {

const std::string kFlags =
    "-cell 23 29 34 81 97 106 -default_F 40 -N 6 -gauss_xtal -misset 21 -33 48 -lambda 1.6 "
    "-dispersion 2 -detpixels_f 37 -detpixels_s 23 -pixel 1 -distance 42 -oversample 1 "
    "-roi 1 35 0 20 -fluence 1e27 ";

SharedProblem spots(const std::string& more_flags = "", std::uint64_t table_seed = 1) {
  Simulation simulation = simulation_from(kFlags + more_flags);
  StructureFactors table{{-9, -9, -9}, {19, 19, 19}, std::vector<double>(19 * 19 * 19)};
  for (std::size_t n = 0; n < table.amplitudes.size(); ++n) {
    table.amplitudes[n] = 1000 * seeded_uniform(table_seed, n, 0);
  }
  simulation.crystal.tables = {table};
  return problem_from(simulation);
}

Background liquid(const std::string& more_flags = "", std::string_view layers = "water:0.1 air:9") {
  return *exposure_from(kFlags + more_flags, layers).background;
}

SharedProblem background(const std::string& more_flags = "",
                         std::string_view layers = "water:0.1 air:9") {
  return problem_from(liquid(more_flags, layers));
}

SharedProblem noise(double mean, NoiseStream stream) {
  return problem_from(braggbench::Noise{std::vector(301, mean), stream});
}

class Interface : public OnPort {
 protected:
  void SetUp() override {
    OnPort::SetUp();
    if (!IsSkipped()) reopen();
  }

  [[nodiscard]] const WorkingPort& port() const { return *port_; }
  [[nodiscard]] const PortSession& session() const { return port_->session(); }
  [[nodiscard]] const bb_variant& variant_for(const Problem& problem) const {
    return *port_->variant_for(problem.kernel());
  }

  [[nodiscard]] Verdict judged(const std::vector<const Problem*>& summands,
                               const std::vector<double>& image) const {
    const auto precision = static_cast<Precision>(variant_for(*summands.front()).precision);
    return Judge(summands, {})(as_candidate(image, precision));
  }

  // The old problem is freed before the run, as the interface allows.
  void expect_update(SharedProblem old, const Problem& next, std::uint64_t unchanged_parts) {
    const std::vector<double> expected = solve(port(), next);
    const PortJob job(session(), variant_for(next), old->c_struct());
    job.run();
    ASSERT_NE(download(job, 0, next.outputs().front()), expected);
    ASSERT_EQ(variant_for(next).update(job.get(), 0, next.c_struct(), unchanged_parts, &reason),
              BB_OK)
        << reason.text;
    old.reset();
    job.run();
    EXPECT_EQ(download(job, 0, next.outputs().front()), expected);
  }

  // A batch of two, whose second problem is then replaced.
  void expect_batch(const Problem& first, const Problem& second, const Problem& replacement) {
    const bb_variant& variant = variant_for(first);
    const std::array problems{first.c_struct(), second.c_struct()};
    bb_job* job = nullptr;
    ASSERT_EQ(variant.upload_batch(session().context(), problems.data(), 2, &job, &reason), BB_OK)
        << reason.text;
    const std::shared_ptr<bb_job> owner(job, variant.release);
    const auto expect_output = [&](std::uint32_t output, const Problem& problem) {
      std::uint64_t size_bytes = 0;
      ASSERT_EQ(variant.output_size(job, output, &size_bytes, &reason), BB_OK);
      ASSERT_EQ(size_bytes, problem.outputs().front().size_bytes());
      std::vector<std::byte> bytes(size_bytes);
      ASSERT_EQ(variant.download(job, output, bytes.data(), size_bytes, &reason), BB_OK);
      EXPECT_EQ(values_of({problem.outputs().front(), bytes.data()}), solve(port(), problem));
    };
    ASSERT_EQ(variant.run(job, &reason), BB_OK) << reason.text;
    expect_output(0, first);
    expect_output(1, second);
    ASSERT_EQ(variant.update(job, 1, replacement.c_struct(), 0, &reason), BB_OK) << reason.text;
    ASSERT_EQ(variant.run(job, &reason), BB_OK) << reason.text;
    expect_output(0, first);
    expect_output(1, replacement);
    std::uint64_t size_bytes = 0;
    EXPECT_EQ(variant.output_size(job, 2, &size_bytes, &reason), BB_ERROR);
  }

  void reopen() { port_.emplace(GetParam(), "simulation", DeviceChoice{}); }

  bb_text reason{};

 private:
  std::optional<WorkingPort> port_;
};

TEST_P(Interface, BuffersKeepWhatIsWrittenAndRefuseRangesPastTheirEnd) {
  const PortBuffer buffer(session(), 4 * sizeof(double));
  std::array<double, 4> values{1, 2, 3, 4};
  buffer.write(0, std::as_bytes(std::span(values)));
  buffer.write(2 * sizeof(double), std::as_bytes(std::span(values).first(1)));
  buffer.read(0, std::as_writable_bytes(std::span(values)));
  EXPECT_THAT(values, testing::ElementsAre(1, 2, 1, 4));
  EXPECT_THROW(buffer.write(8, std::as_bytes(std::span(values))), PortError);
  EXPECT_THROW(buffer.read(SIZE_MAX, std::as_writable_bytes(std::span(values))), PortError);
}

TEST_P(Interface, OpensAgainAfterClosingAndBesideAnotherContext) {
  const auto problem = spots();
  const std::vector<double> expected = solve(port(), *problem);
  reopen();
  EXPECT_EQ(solve(WorkingPort(GetParam(), "simulation", {}), *problem), expected);
  EXPECT_EQ(solve(port(), *problem), expected);
}

TEST_P(Interface, ABoundOutputGoesToItsOffsetAndNowhereElse) {
  constexpr std::size_t kMargin = 256 / sizeof(double);
  const auto problem = spots();
  std::vector<double> expected = solve(port(), *problem);
  expected.insert(expected.begin(), kMargin, -1);
  expected.insert(expected.end(), kMargin, -1);

  std::vector<double> found(expected.size(), -1);
  const PortBuffer buffer(session(), found.size() * sizeof(double));
  buffer.write(0, std::as_bytes(std::span(found)));
  const PortJob job(session(), variant_for(*problem), problem->c_struct());
  EXPECT_THROW(job.bind_output(0, buffer, 3 * 256), PortError);
  job.bind_output(0, buffer, 256);
  job.run();
  buffer.read(0, std::as_writable_bytes(std::span(found)));
  EXPECT_EQ(found, expected);
}

TEST_P(Interface, AddsABackgroundInTheBufferThatHoldsItsBase) {
  Background on_host = liquid();
  on_host.base = solve(port(), *spots());
  std::vector<double> image = on_host.base;
  const PortBuffer buffer(session(), image.size() * sizeof(double));
  buffer.write(0, std::as_bytes(std::span(image)));
  const auto problem = background();
  bb_background in_place = problem->view_as<Background>();
  in_place.base = {nullptr, buffer.get()};
  const PortJob job(session(), variant_for(*problem), &in_place);
  job.bind_output(0, buffer, 0);
  job.run();
  buffer.read(0, std::as_writable_bytes(std::span(image)));
  EXPECT_EQ(image, solve(port(), *problem_from(on_host)));
}

TEST_P(Interface, UpdatesASimulation) {
  expect_update(spots(), *spots("-misset 5 6 7 -mosaic 1 -mosaic_domains 3 -dispsteps 5"),
                BB_PART_DETECTOR | BB_PART_STRUCTURE_FACTORS);
  expect_update(spots(), *spots("", 2), BB_PART_DETECTOR);
  expect_update(spots(), *spots("-distance 50 -roi 4 30 2 22"), BB_PART_STRUCTURE_FACTORS);
  expect_update(spots(), *spots("-square_xtal -oversample 2 -detector_thick 300", 3), 0);
}

TEST_P(Interface, UpdatesABackground) {
  expect_update(background(), *background("-lambda 1.1 -dispsteps 5", "water:0.3 air:2"),
                BB_PART_DETECTOR | BB_PART_CURVES);
  expect_update(background(), *background("", "air:5"), BB_PART_DETECTOR);
  expect_update(background(), *background("-distance 50 -roi 4 30 2 22"), BB_PART_CURVES);
}

TEST_P(Interface, UpdatesNoise) { expect_update(noise(3, {1, 0}), *noise(70, {1, 1}), 0); }

TEST_P(Interface, RefusesAnUpdateThatChangesTheSize) {
  const auto small = spots();
  const auto large = spots("-detpixels_f 90");
  const PortJob job(session(), variant_for(*small), small->c_struct());
  EXPECT_EQ(variant_for(*small).update(job.get(), 0, large->c_struct(), 0, &reason), BB_ERROR);
  EXPECT_THAT(reason.text, testing::HasSubstr("size"));
}

TEST_P(Interface, BatchesGiveWhatSingleJobsGive) {
  expect_batch(*spots(), *spots("-detpixels_f 41", 2), *spots("-detpixels_f 41 -round_xtal", 3));
  expect_batch(*background(), *background("-lambda 1"), *background("", "air:5"));
  expect_batch(*noise(3, {1, 0}), *noise(3, {1, 1}), *noise(900, {2, 0}));
}

TEST_P(Interface, StagesChainedThroughBuffersEqualTheirParts) {
  const auto crystal = spots();
  ASSERT_TRUE(session().can_bind_outputs(variant_for(*crystal)));
  const NoiseStream stream{11, 2};
  const Image image =
      Engine({.port = GetParam()})
          .simulate({{}, liquid().detector, crystal->as<Simulation>(), liquid(), {}}, stream);

  Background on_host = liquid();
  on_host.base = solve(port(), *crystal);
  EXPECT_EQ(image.photons, solve(port(), *problem_from(on_host)));
  EXPECT_EQ(std::vector<double>(image.counts.begin(), image.counts.end()),
            solve(port(), *problem_from(braggbench::Noise{image.photons, stream})));
  const Verdict verdict = judged({crystal.get(), background().get()}, image.photons);
  EXPECT_EQ(verdict.status, Status::pass) << verdict.reason;
}

TEST_P(Interface, TakesAnyBackgroundTable) {
  // The detector reaches from 0 to 0.15 per angstrom, so past both ends of most of these.
  const std::vector<ScatteringCurve> curves{
      {{0.03, 0.08}, {2, -1}},
      {{0.02, 0.05, 0.11}, {-3, 4, 1}},
      {{0.01, 0.0101, 0.0102, 0.04, 0.0401, 0.09, 0.1, 0.13}, {2, 2.01, 2.03, -1, -1.02, 0, 5, 3}},
      {{0, 0.001, 0.002, 0.05, 0.06, 0.07, 40}, {1, 1.1, 1.15, 3, -2, 4, 0}},
      {{0.5, 0.6, 0.9, 1}, {3, 2, 1, 1}}};
  for (const ScatteringCurve& curve : curves) {
    Background custom = liquid();
    custom.scatterers = {{curve, 1e15}};
    const SharedProblem problem = problem_from(custom);
    const Verdict verdict = judged({problem.get()}, solve(port(), *problem));
    EXPECT_EQ(verdict.status, Status::pass)
        << curve.nodes_per_A.size() << " nodes: " << verdict.reason;
  }
}

INSTANTIATE_TEST_SUITE_P(Ports, Interface,
                         testing::Values("reference", "openmp:baseline", "openmp:tuned",
                                         "openmp:mixed", "cuda:baseline", "cuda:tuned",
                                         "cuda:mixed", "hip:tuned", "kokkos:tuned",
                                         "openmp-target:tuned", "sycl:tuned"),
                         port_label);

}  // namespace
}  // namespace braggbench::test
