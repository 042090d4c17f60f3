#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/output_names.hpp"
#include "support/input_error.hpp"
#include "validate/cases.hpp"
#include "validate/problem_file.hpp"

namespace braggbench::app {

int export_case(const ExportArguments& arguments) {
  const std::filesystem::path file = arguments.problem_file;
  if (file.empty()) reject("--out: the name is empty");
  claim_outputs({file});
  require_ending("--out", file, {".h5", ".hdf5"});
  const Case source = find_case(arguments.case_name);
  const BuiltCase built = build_case(source);
  say_warnings(built.warnings);
  write_file(file, encode_problem(*built.problem, {source.kernel, source.suites, {}, {}}));
  return kSuccess;
}

}  // namespace braggbench::app
