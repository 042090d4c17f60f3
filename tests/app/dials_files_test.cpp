// The .refl and .expt files of `integrate`. tests/dials/check_outputs.py gives them to DIALS
// itself.
#include <cstring>

#include <gmock/gmock.h>
#include <msgpack.hpp>

#include "experiment/nanobragg/flags.hpp"
#include "tests/app/drawn_experiment.hpp"

namespace braggbench::test {
namespace {

class ReflTable {
 public:
  explicit ReflTable(const std::string& bytes)
      : handle_(msgpack::unpack(bytes.data(), bytes.size())) {
    const auto [tag, version, body] = handle_->as<std::tuple<std::string, int, Members>>();
    EXPECT_EQ(tag, "dials::af::reflection_table");
    EXPECT_EQ(version, 1);
    body.at("identifiers").convert(identifiers);
    body.at("nrows").convert(row_count);
    body.at("data").convert(columns_);
  }

  template <class Value>
  [[nodiscard]] Value at(const std::string& name, const std::string& type, std::size_t row) const {
    const auto [stored_type, column] =
        columns_.at(name).as<std::pair<std::string, std::pair<std::size_t, std::string>>>();
    EXPECT_EQ(stored_type, type) << name;
    EXPECT_EQ(column.first, row_count) << name;
    EXPECT_EQ(column.second.size(), row_count * sizeof(Value)) << name;
    Value value{};
    std::memcpy(&value, &column.second.at(row * sizeof value), sizeof value);
    return value;
  }
  [[nodiscard]] double number(const std::string& name, std::size_t row) const {
    return at<double>(name, "double", row);
  }
  [[nodiscard]] std::array<double, 3> vector(const std::string& name, std::size_t row) const {
    return at<std::array<double, 3>>(name, "vec3<double>", row);
  }

  std::map<int, std::string> identifiers;
  std::size_t row_count = 0;

 private:
  using Members = std::map<std::string, msgpack::object>;
  msgpack::object_handle handle_;
  Members columns_;
};

class DialsFiles : public DrawnExperiment {
 protected:
  // Writes out/r.refl and out/r.expt, and returns the rows that were summed.
  NamedRows write_both(const std::string& options = "") {
    std::filesystem::create_directory(workspace.path("out"));
    NamedRows rows = table("--out out/r.refl --out out/r.expt " + options);
    std::erase_if(rows, [](const NamedRow& row) { return !row.is_ok(); });
    written = json::parse(workspace.read("out/r.expt"));
    return rows;
  }

  [[nodiscard]] ReflTable refl() const { return ReflTable(workspace.read("out/r.refl")); }

  void expect_same_table_from_written_list(const std::string& options = "") const {
    const Outcome outcome = workspace.run("integrate out/r.expt --out again.tsv " + options);
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(workspace.read("again.tsv"), workspace.read("r.tsv"));
  }

  json written;
};

TEST_F(DialsFiles, ASweepsTableHoldsTheSummedReflectionsInPhotons) {
  draw_sweep();
  list["scan"][0]["image_range"] = {3, kFrames};
  json& starts = list["scan"][0]["properties"]["oscillation"];
  starts.erase(starts.begin(), starts.begin() + 2);
  panel()["gain"] = 4;
  panel()["mask"] = {{0, 0, 60, 60}};
  const NamedRows rows = write_both();
  ASSERT_GT(rows.size(), 20U);
  ASSERT_LT(rows.size(), table().size());
  const ReflTable stored = refl();
  ASSERT_EQ(stored.row_count, rows.size());
  for (std::size_t n = 0; n < rows.size(); ++n) {
    const NamedRow& row = rows[n];
    const auto close_to = [](double value) {
      return testing::DoubleNear(value, 1e-8 * (1 + std::abs(value)));
    };
    EXPECT_EQ(stored.at<std::uint64_t>("flags", "std::size_t", n), 257U);
    EXPECT_EQ(stored.at<std::uint64_t>("partial_id", "std::size_t", n), n);
    EXPECT_THAT((stored.at<std::array<int, 3>>("miller_index", "cctbx::miller::index<>", n)),
                testing::ElementsAre(row["h"], row["k"], row["l"]));
    EXPECT_EQ(stored.at<bool>("entering", "bool", n), row["entering"] == 1);
    EXPECT_THAT(stored.number("intensity.sum.value", n), close_to(row["intensity"] / 4));
    EXPECT_THAT(stored.number("intensity.sum.variance", n), close_to(row["variance"] / 16));
    EXPECT_THAT(stored.number("background.mean", n), close_to(kBackground / 4.0));
    for (const char* name : {"d", "lp", "qe", "partiality", "zeta"})
      EXPECT_THAT(stored.number(name, n), close_to(row[name])) << name;
    EXPECT_THAT(stored.vector("xyzcal.px", n),
                testing::ElementsAre(close_to(row["x"]), close_to(row["y"]), close_to(row["z"])));
    EXPECT_THAT(stored.vector("xyzcal.mm", n),
                testing::ElementsAre(close_to(row["x"] / 2), close_to(row["y"] / 2),
                                     close_to(row["phi_deg"] / kDegreesPerRadian)));
    EXPECT_THAT(stored.vector("xyzobs.px.value", n)[2],
                testing::AllOf(testing::Gt(row["z0"]), testing::Lt(row["z1"])));
    EXPECT_THAT(
        (stored.at<std::array<int, 6>>("bbox", "int6", n)),
        testing::ElementsAre(testing::Lt(row["x"]), testing::Gt(row["x"]), testing::Lt(row["y"]),
                             testing::Gt(row["y"]), row["z0"], row["z1"]));
  }
}

TEST_F(DialsFiles, TheListOfASweepRepeatsTheRunWithoutItsOptions) {
  draw_sweep();
  list["experiment"][0].erase("profile");
  list["experiment"][0]["scaling_model"] = 0;
  list["scaling_model"][0]["__id__"] = "physical";
  const NamedRows rows = write_both("--sigma-m 0.5 --gain 2");
  EXPECT_FALSE(written["experiment"][0].contains("scaling_model"));
  const json& profile = written["profile"][0];
  EXPECT_EQ(profile["__id__"], "gaussian_rs");
  EXPECT_DOUBLE_EQ(profile["sigma_m"], 0.5);
  // Near the beam, a pixel is 0.5 mm wide at 100 mm.
  const double radius_px = 3 * profile["sigma_b"].get<double>() / kDegreesPerRadian * 200;
  EXPECT_NEAR(3.14 * radius_px * radius_px / rows.at(0)["mask_pixels"], 1, 0.4);
  expect_same_table_from_written_list(kProfileAlone);
}

TEST_F(DialsFiles, TheListHasTheEstimatedOrVaryingRockingWidth) {
  draw_sweep();
  list["profile"][0]["sigma_m"] = std::vector<double>(kFrames, 0.6);
  list["profile"][0]["sigma_m"][5] = 0.7;
  write_both();
  EXPECT_EQ(written["profile"][0]["sigma_m"], list["profile"][0]["sigma_m"]);
  EXPECT_EQ(written["profile"][0]["sigma_b"].size(), std::size_t{kFrames});

  list["experiment"][0].erase("profile");
  const Outcome outcome = run("--out r.expt");
  ASSERT_EQ(outcome.status, 0) << outcome;
  const double sigma_m_deg = json::parse(workspace.read("r.expt"))["profile"][0]["sigma_m"];
  EXPECT_THAT(outcome.err, testing::HasSubstr(fmt::format("sigma_m is {:.4g} ", sigma_m_deg)));
}

TEST_F(DialsFiles, TheListOfStillsRepeatsTheRunWithoutItsOptions) {
  draw_still(2);
  write_both("--half-mosaicity 0.125 --domain-size 100");
  EXPECT_EQ(written["profile"][1]["sigma_m"], 0);
  expect_same_table_from_written_list();
}

TEST_F(DialsFiles, EachListedLatticeHasReflectionsAndAnIdentifierOfItsOwn) {
  draw_still(2);
  const json first = list["experiment"][0];
  const json second = list["experiment"][1];
  json unindexed = first;
  unindexed.erase("crystal");
  json unseen = first;  // its cell is so small that nothing is predicted
  unseen["crystal"] = 2;
  list["crystal"][2] = crystal_of(cell_A(0) / 20);
  list["experiment"] = {unindexed, first, unseen, second};
  for (json& entry : list["experiment"]) entry["identifier"] = "same";
  const NamedRows rows = write_both();

  ASSERT_EQ(written["experiment"].size(), 2U);
  ASSERT_EQ(written["crystal"].size(), 2U);
  EXPECT_EQ(written["detector"].size(), 1U);
  const ReflTable stored = refl();
  EXPECT_EQ(stored.identifiers.at(0), "same");
  EXPECT_NE(stored.identifiers.at(1), "same");
  for (const int id : {0, 1}) {
    const json& entry = written["experiment"][id];
    EXPECT_EQ(entry["identifier"], stored.identifiers.at(id));
    EXPECT_EQ(written["crystal"][entry["crystal"].get<int>()]["real_space_a"],
              list["crystal"][id]["real_space_a"]);
  }
  ASSERT_EQ(stored.row_count, rows.size());
  for (std::size_t n = 0; n < rows.size(); ++n) {
    EXPECT_EQ(stored.at<int>("id", "int", n), rows[n]["lattice"] == 1 ? 0 : 1);
    EXPECT_EQ(stored.at<int>("imageset_id", "int", n), 0);
    EXPECT_NEAR(stored.number("delpsical.rad", n) * kDegreesPerRadian, rows[n]["delta_psi_deg"],
                1e-8);
  }

  ASSERT_EQ(run("--out alone.refl").status, 0);
  EXPECT_EQ(workspace.read("alone.refl"), workspace.read("out/r.refl"));
}

TEST_F(DialsFiles, WithNothingSummedTheTableIsEmptyAndTheListIsWhole) {
  draw_still(1);
  panel()["mask"] = {{0, 0, kWidth, kHeight}};
  ASSERT_THAT(write_both(), testing::IsEmpty());
  EXPECT_EQ(refl().row_count, 0U);
  EXPECT_GT(written["profile"][0]["sigma_b"], 0);
  expect_same_table_from_written_list();
}

TEST_F(DialsFiles, AMemberThatIsNotANumberIsLeftOut) {
  draw_still(1);
  list["crystal"][0]["B_covariance"] = {1, "@"};
  std::string text = list.dump();
  workspace.write("nan.expt", text.replace(text.find("\"@\""), 3, "NaN"));
  ASSERT_EQ(workspace.run("integrate nan.expt --out r.expt").status, 0);
  EXPECT_FALSE(json::parse(workspace.read("r.expt"))["crystal"][0].contains("B_covariance"));
}

TEST_F(DialsFiles, AListThatCannotBeWrittenIsRefusedBeforeAnyWork) {
  draw_still(1);
  list["experiment"][0]["goniometer"] = 3;
  const Outcome outcome = run("--out r.expt");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, testing::HasSubstr("goniometer"));
  EXPECT_THAT(outcome.err, testing::Not(testing::HasSubstr("using")));
  EXPECT_THAT(run("--out a.expt").err, testing::HasSubstr("would overwrite an input"));
}

}  // namespace
}  // namespace braggbench::test
