// Cases, experiment lists, result files, PDB and CIF.
#include <fmt/ranges.h>

#include "datasets/case_recipe.hpp"
#include "datasets/frame_recipe.hpp"
#include "experiment/dials/expt_file.hpp"
#include "reports/result_reader.hpp"
#include "tests/fuzz/parsers.hpp"

namespace braggbench::test {
namespace {

constexpr const char* kSimulationCase = R"(format_version = 1
model = "cctbx"
flags = """
-cell 23.5 29 34 81 97 106 -misset 21 -33 48 -N 5 -lambda 1.25e+00
-hkl own.hkl -detpixels 4 -polar_vector 1 0 0"""
mosaic_matrices = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
spot_scale = 2.5
[structure_factors]
box = [-1, 1, -1, 1, -1, 1]
[[panels]]
origin_mm = [-21, 16, -44]
fast = [1, 0, 0]
slow = [0, -1, 0]
pixel_mm = 0.5
size = [37, 21]
[[sources]]
direction = [0, 0, -1]
wavelength_A = 1.66
[[background]]
material = "water"
thickness_mm = 0.1
[mask]
fraction = 0.1
)";

constexpr const char* kDirectSumCase = R"(kernel = "direct_sum"
block = [2, 3, 4]
cell_shifts = [[0, 0, 0.5]]
atoms = {cell = [23, 29, 34, 81, 97, 106], space_group = "P 1", count = 3}
random_indices = {count = 2, limit = 14}
)";

constexpr const char* kFramesCase = R"(kernel = "integration"
frames = 2
[detector]
size = [571, 431]
module_size = [187, 95]
module_gap = [7, 17]
hot_values = [14, 401]
trusted_range = [0, 400]
[lattices]
count = 2
spacing = 37
)";

constexpr const char* kExperimentList = R"json({"__id__": "ExperimentList",
"experiment": [
  {"beam": 0, "detector": 0, "crystal": 0, "imageset": 0, "scan": 0, "goniometer": 0, "profile": 0},
  {"beam": 0, "detector": 0, "crystal": 0, "imageset": 1}],
"imageset": [{"template": "f_###.img"}, {"images": ["a.h5"], "single_file_indices": [3]}],
"beam": [{"direction": [0, 0, 1], "wavelength": 1.25e+00, "polarization_fraction": 0.9}],
"detector": [{"panels": [{
  "fast_axis": [1, 0, 0], "slow_axis": [0, -1, 0], "origin": [-48.5, 41, -100],
  "image_size": [200, 160], "pixel_size": [0.5, 0.5], "trusted_range": [0, 60000],
  "thickness": 0.45, "mu": 2, "mask": [[0, 0, 5, 5]], "gain": 1, "raw_image_offset": [0, 0],
  "px_mm_strategy": {"type": "ParallaxCorrectedPxMmStrategy"}}],
  "hierarchy": {"fast_axis": [1, 0, 0], "slow_axis": [0, 1, 0], "origin": [0, 0, 0],
                "children": [{"panel": 0}]}}],
"goniometer": [{"axes": [[0, 1, 0], [1, 0, 0]], "angles": [5, 0], "scan_axis": 1}],
"scan": [{"image_range": [1, 3], "properties": {"oscillation": [20, 20.5, 21]}}],
"crystal": [{"real_space_a": [11.5, 0, 0], "real_space_b": [0, 12, 0], "real_space_c": [0, 0, 13],
  "space_group_hall_symbol": " P 2ac 2ab (x,y,z+1/4)", "mosaicity": NaN,
  "ML_half_mosaicity_deg": 0.01, "ML_domain_size_ang": 900}],
"profile": [{"sigma_m": 0.6}]}
)json";

constexpr const char* kResultFile = R"({"format_version": 1, "started": "2025-01-02T03:04:05Z",
"build": {"commit": "abc", "compiler": "12"}, "sample_seed": 1,
"machine": {"cpu": "C", "gpu": "G", "cores": 16, "cpu_mhz": 2.5e+03, "gpu_ceilings": {"fp32": 1}},
"ports": [{"name": "cuda", "processor": "gpu", "reason": null, "source_lines": 9, "threads": 12}],
"results": [{"case": "a", "kernel": "noise", "port": "cuda", "variant": "v", "precision": "mixed",
  "status": "pass", "suites": ["quick"], "elements": 18, "checked": 2, "wrong": 0, "rel_l2": 4.6e-09,
  "kernel_seconds": [0.005, 0.25], "end_to_end_seconds": [0.02, 0.5], "sample_process": [0, 1],
  "conditions": {"waiting_share": 0.5, "throttled": false}, "limit": "fp32", "limit_fraction": 0.5,
  "functions": [{"name": "f", "registers": 32, "local_bytes": 0, "shared_bytes": 8,
                 "block_threads": 128, "occupancy": 0.5}],
  "images_per_second": 48.5, "campaign": {"images": 200, "nodes": 1, "rank_seconds": [4.1],
    "rank_devices": [0], "stage_seconds": {"spots": 0.001}}}]}
)";

constexpr const char* kPdbFile =
    R"(CRYST1   20.500   30.000   40.000  90.00 100.50  90.00 P 1 21 1      2
SCALE1      0.048780  0.000000  0.009041        0.00000
SCALE2      0.000000  0.033333  0.000000        0.00000
SCALE3      0.000000  0.000000  0.025426        0.00000
MTRIX1   1 -1.000000  0.000000  0.000000        1.50000
MTRIX2   1  0.000000 -1.000000  0.000000        0.00000
MTRIX3   1  0.000000  0.000000  1.000000        0.00000
ATOM      1  N   LYS A   1       3.365-102.342-111.980  1.00122.28           N
ANISOU    1  N   LYS A   1     2406   1892   1614    198    519   -328       N
HETATM    2 CA    CA A   2     125.000   2.500   1.250  0.50 22.25          CA2+
END
)";

constexpr const char* kSmallMoleculeCif = R"(data_salt
_cell_length_a 5.64(1)
_cell_length_b 6.5
_cell_length_c 7.25
_cell_angle_beta 100.5
loop_
_symmetry_equiv_pos_as_xyz
x,y,z
'-x, 0.5+y, 1/2-z'
loop_
_atom_site_label
_atom_site_fract_x
_atom_site_fract_y
_atom_site_fract_z
_atom_site_U_iso_or_equiv
Na1 0 0 0 0.025(2)
Cl1 0.5 0.25 0.125 1.5e-02
)";

constexpr const char* kMmcifFile = R"(data_one
_cell.length_a 20.5
_cell.length_b 30
_cell.length_c 40
_space_group.name_Hall 'P 2yb'
loop_
_atom_site.id
_atom_site.type_symbol
_atom_site.Cartn_x
_atom_site.Cartn_y
_atom_site.Cartn_z
_atom_site.occupancy
1 Fe3+ 1.5 2.5 -3.25 0.5
loop_
_atom_site_anisotrop.id
_atom_site_anisotrop.B[1][1]
_atom_site_anisotrop.B[2][2]
_atom_site_anisotrop.B[3][3]
_atom_site_anisotrop.B[1][2]
_atom_site_anisotrop.B[1][3]
_atom_site_anisotrop.B[2][3]
1 12 13 14 1 2 -1
)";

// The problem is not built, since a short case may ask for much work.
std::string case_values(const std::filesystem::path& path) {
  const Case source = read_case(path);
  if (source.kernel == "direct_sum") {
    read_direct_sum_recipe(source);
  } else if (source.kernel == "simulation" || source.kernel == "background") {
    read_recipe(source);
  } else {
    read_frame_recipe(source.file);
  }
  return source.file.canonical_text({});
}

std::string expt_values(const std::filesystem::path& path) {
  InputContext context;
  std::string values;
  for (const expt::Experiment& experiment : expt::read_experiments(read_file(path), {}, context)) {
    values += fmt::format("{} {} {} {} {}\n", experiment.beam.s0_per_A.z(),
                          experiment.crystal.direct_A.determinant(),
                          experiment.detector->panels().front().origin_mm.x(),
                          experiment.scan ? experiment.scan->step_rad : 0,
                          experiment.images.back().file.filename().string());
  }
  return values;
}

std::string result_values(const std::filesystem::path& path) {
  const Run run = read_result(read_file(path));
  std::string values = fmt::format("{} {}\n", run.machine.label, run.machine.cpu_mhz);
  for (const Result& result : run.results)
    values += fmt::format("{} {}\n", result.case_name, result.timing.kernel_seconds);
  return values;
}

std::string pdb_values(const std::filesystem::path& path) {
  InputContext context;
  const AtomicModel model = read_model(read_file(path), "", context);
  return fmt::format("{} {} {} {} {}", model.cell, model.space_group,
                     hash_of(bytes_of(model.structure.atoms)),
                     hash_of(bytes_of(model.structure.copies)), context.warnings());
}

}  // namespace

std::vector<Parser> document_parsers() {
  constexpr auto kDocument = Parser::Format::document;
  return {{"case", kDocument, {kSimulationCase, kDirectSumCase, kFramesCase}, case_values},
          {"expt", kDocument, {kExperimentList}, expt_values},
          {"result", kDocument, {kResultFile}, result_values},
          {"pdb", kDocument, {kPdbFile}, pdb_values},
          {"cif", kDocument, {kSmallMoleculeCif, kMmcifFile}, pdb_values}};
}

}  // namespace braggbench::test
