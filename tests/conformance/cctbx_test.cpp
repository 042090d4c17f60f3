// simtbx's images. Each case.json becomes a TOML case, which `simulate` writes in fp64.
#include <map>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "experiment/nanobragg/float_image.hpp"
#include "tests/conformance/golden_image.hpp"

namespace braggbench::test {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr Tolerance kCctbxTolerance{1e-9, 1e-11};
// A case has one fluence, so each channel's share of this goes into the weights of its sources.
constexpr double kFluencePerM2 = 1e24;

// JSON's numbers, strings and arrays are also TOML's.
std::string line(std::string_view key, const Json& value) {
  return fmt::format("{} = {}\n", key, value.dump());
}

std::string flag(std::string_view name, const Json& value) {
  std::string text(name);
  for (const Json& number : value.is_array() ? value : Json::array({value})) {
    text.append(" ").append(number.dump());
  }
  return text + " ";
}

double number(const Json& object, const char* key) { return object.at(key).get<double>(); }

std::string experiment_flags(const Json& source) {
  std::string flags =
      flag("-fluence", kFluencePerM2) + flag("-oversample", source.at("oversample")) +
      flag("-polar_vector", source.at("polar_vector")) + flag("-polar", source.at("kahn_factor"));
  if (source.at("nopolar").get<bool>()) flags += "-nopolar ";
  if (number(source, "thickness_mm") == 0) return flags;
  return flags + flag("-detector_thick", 1000 * number(source, "thickness_mm")) +
         flag("-detector_abs", 1000 * number(source, "attenuation_length_mm")) +
         flag("-thicksteps", source.at("thicksteps"));
}

std::string crystal_flags(const Json& source) {
  const std::map<std::string, std::string> shapes{{"square", "-square_xtal "},
                                                  {"round", "-round_xtal "},
                                                  {"gauss", "-gauss_xtal "},
                                                  {"gauss_argchk", "-gauss_xtal "},
                                                  {"tophat", "-tophat_spots "}};
  const Json& cells = source.at("ncells");
  return shapes.at(source.at("shape").get<std::string>()) + flag("-Na", cells.at(0)) +
         flag("-Nb", cells.at(1)) + flag("-Nc", cells.at(2)) +
         flag("-default_F", source.at("default_F")) +
         flag("-spindle_axis", source.at("spindle_axis")) + flag("-phi", source.at("phi_deg")) +
         flag("-phistep", source.at("phistep_deg")) + flag("-phisteps", source.at("phisteps")) +
         flag("-osc", number(source, "phistep_deg") * number(source, "phisteps")) +
         (source.at("interpolate").get<bool>() ? "-interpolate" : "-nointerpolate");
}

std::string source_tables(const Json& channel, const fs::path& folder) {
  std::string toml;
  for (const Json& source : channel.at("sources")) {
    toml += "[[sources]]\n" + line("direction", source.at("direction")) +
            line("wavelength_A", source.at("wavelength_A")) +
            line("weight", number(source, "weight") * number(channel, "fluence") / kFluencePerM2);
    if (channel.at("hkl").is_string()) {
      toml += line("hkl", (folder / channel.at("hkl").get<std::string>()).string());
    }
  }
  return toml;
}

std::string background_table(const Json& background, const fs::path& folder) {
  double volume_mm3 = 1;
  for (const Json& edge_mm : background.at("size_mm")) volume_mm3 *= edge_mm.get<double>();
  return "[[background]]\n" +
         line("material", (folder / background.at("stol").get<std::string>()).string()) +
         line("volume_mm3", volume_mm3) + line("density_g_cm3", background.at("density_gcm3")) +
         line("molecular_weight", background.at("molecular_weight"));
}

std::string toml_case(const Json& source, const fs::path& folder) {
  const bool has_spots = source.at("channels").at(0).at("hkl").is_string();
  std::string toml =
      line("model", "cctbx") +
      line("flags", experiment_flags(source) + (has_spots ? crystal_flags(source) : ""));
  if (has_spots) {
    for (const char* key : {"reciprocal_rows", "mosaic_matrices", "spot_scale"}) {
      toml += line(key, source.at(key));
    }
    toml += line("gauss_argchk", source.at("shape") == "gauss_argchk");
  }
  for (const Json& panel : source.at("panels")) {
    toml += "[[panels]]\n";
    for (const auto& entry : panel.items()) toml += line(entry.key(), entry.value());
  }
  for (const Json& channel : source.at("channels")) toml += source_tables(channel, folder);
  if (!source.at("background").is_null()) toml += background_table(source.at("background"), folder);
  return toml;
}

// The panels' sizes are all that reading an image needs.
Detector panel_sizes(const Json& source) {
  Detector detector;
  for (const Json& listed : source.at("panels")) {
    bb_panel panel{};
    listed.at("size").at(0).get_to(panel.fast_count);
    listed.at("size").at(1).get_to(panel.slow_count);
    detector.add_panel(panel);
  }
  return detector;
}

using CctbxImages = OnPortWithGoldenData;

TEST_P(CctbxImages, MatchInTheCctbxModel) {
  const std::vector<fs::path> cases = golden_cases("simulation-cctbx");
  ASSERT_EQ(cases.size(), 10U);
  for (const fs::path& golden_case : cases) {
    SCOPED_TRACE(golden_case.filename().string());
    const Json source = Json::parse(read_file(golden_case / "case.json").content);
    const Workspace workspace;
    workspace.write("case.toml", toml_case(source, golden_case));
    const Outcome outcome = workspace.run(
        "simulate --case case.toml --nexus image.nxs -nonoise -nopgm --port", {GetParam()});
    EXPECT_EQ(outcome.status, 0) << outcome;
    if (outcome.status != 0) continue;
    const fs::path expected =
        first_that_exists(golden_case / "corrected.f64", golden_case / "expected.f64");
    EXPECT_TRUE(agrees(read_stored_image(workspace.path("image.nxs"), panel_sizes(source)).values,
                       read_array<double>(expected), kCctbxTolerance));
  }
}

INSTANTIATE_TEST_SUITE_P(Ports, CctbxImages, fp64_ports(), port_label);

}  // namespace
}  // namespace braggbench::test
