#include "formats/images/nexus_groups.hpp"

#include <algorithm>
#include <cctype>

#include "support/input_error.hpp"

namespace braggbench {
namespace {

std::vector<std::string> groups_of_class(const hdf5::Contents& contents, const std::string& parent,
                                         std::string_view nx_class) {
  std::vector<std::string> groups = contents.members(parent);
  std::erase_if(groups, [&](const std::string& path) {
    return contents.text_attribute(path, "NX_class") != nx_class;
  });
  return groups;
}

std::string first_of_class(const hdf5::Contents& contents, const std::string& parent,
                           std::string_view nx_class, const char* usual_name) {
  const std::vector<std::string> groups = groups_of_class(contents, parent, nx_class);
  return groups.empty() ? parent + "/" + usual_name : groups.front();
}

std::vector<std::string> modules_in(const hdf5::Contents& contents, const std::string& detector) {
  std::vector<std::string> modules = groups_of_class(contents, detector, "NXdetector_module");
  if (modules.empty()) modules = contents.members(detector);
  std::erase_if(modules,
                [&](const std::string& path) { return !contents.has_link(path + "/data_origin"); });
  return modules;
}

bool mentions(std::string text, std::string_view lower_case_word) {
  for (char& letter : text) letter = std::tolower(static_cast<unsigned char>(letter));
  return text.find(lower_case_word) != std::string::npos;
}

// These are told apart as dxtbx's format classes do it.
void refuse_detectors_known_to_code(const hdf5::Contents& contents, const GroupPaths& groups) {
  const auto refuse = [](const char* detector, const char* what) {
    reject("it is from {}, whose {} only DIALS's code knows; that is not supported", detector,
           what);
  };
  const std::vector<std::string> roots = contents.members("");
  for (const std::string& root : roots) {
    if (root.starts_with("/tag-")) refuse("SACLA's MPCCD or Rayonix", "mask and layout");
  }
  if (roots.size() == 1) {
    for (const std::string& path : contents.members(roots[0] + "/instrument")) {
      if (mentions(path, "/jungfrau4m_rr") && path.ends_with("smx"))
        refuse("the ESRF's JUNGFRAU 4M", "mask and scale");
    }
  }
  const std::string name = groups.instrument + "/name";
  if (mentions(contents.text(groups.entry + "/source/probe"), "electron") &&
      mentions(contents.text(name) + contents.text_attribute(name, "short_name") +
                   contents.text_attribute(groups.instrument, "short_name"),
               "ebic")) {
    refuse("eBIC's SINGLA for electrons", "mask");
  }
}

}  // namespace

GroupPaths find_nexus_groups(const hdf5::Contents& contents) {
  const std::vector<std::string> entries = groups_of_class(contents, "", "NXentry");
  const auto is_nxmx = [&](const std::string& entry) {
    return contents.text(entry + "/definition") == "NXmx";
  };
  const auto nxmx = std::find_if(entries.begin(), entries.end(), is_nxmx);
  GroupPaths groups;
  groups.entry = nxmx != entries.end()                            ? *nxmx
                 : entries.empty() || contents.has_link("/entry") ? "/entry"
                                                                  : entries.front();
  groups.is_nxmx = is_nxmx(groups.entry);
  groups.data = first_of_class(contents, groups.entry, "NXdata", "data");
  groups.instrument = first_of_class(contents, groups.entry, "NXinstrument", "instrument");
  groups.detector = first_of_class(contents, groups.instrument, "NXdetector", "detector");
  groups.sample = first_of_class(contents, groups.entry, "NXsample", "sample");
  groups.beam = first_of_class(contents, groups.instrument, "NXbeam", "beam");
  if (!contents.has_link(groups.beam))
    groups.beam = first_of_class(contents, groups.sample, "NXbeam", "beam");
  groups.modules = modules_in(contents, groups.detector);
  refuse_detectors_known_to_code(contents, groups);
  return groups;
}

}  // namespace braggbench
