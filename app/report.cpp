#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/result_commands.hpp"
#include "datasets/input_error.hpp"
#include "reports/formats.hpp"
#include "reports/result_reader.hpp"

namespace braggbench::app {

int report(const ReportArguments& arguments) {
  const std::filesystem::path page = arguments.page_file;
  if (page.empty()) reject("--out: the name is empty");
  if (page.extension() == ".json") reject("--out: {} would not be a result file", page.string());
  for (const std::string& result : arguments.results) {
    if (identity_of(result) == identity_of(page)) reject("--out would replace {}", result);
  }
  require_writable(page);
  write_file(page,
             html_page(read_results({arguments.results.begin(), arguments.results.end()}, say)));
  return kSuccess;
}

}  // namespace braggbench::app
