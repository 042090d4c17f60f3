#include "campaign/files/folder.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <tuple>

#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <sys/file.h>
#include <unistd.h>

#include "campaign/files/part_joining.hpp"
#include "support/file_guard.hpp"
#include "support/files.hpp"
#include "support/input_error.hpp"

namespace braggbench {
namespace {

namespace fs = std::filesystem;

void remove_unfinished_parts(const fs::path& folder) {
  for (const fs::path& path : fs::directory_iterator(folder)) {
    const std::string name = path.filename();
    if (name.starts_with(kPartPrefix) && name.ends_with(kUnfinishedEnding)) fs::remove(path);
  }
}

}  // namespace

bool belongs_to_campaign(const fs::path& file) {
  const std::string name = file.filename();
  const bool has_its_name = name == "master.h5" || name == "result.json" || name == "campaign.id" ||
                            images_named_by(name);
  return has_its_name && fs::exists(file.parent_path() / "campaign.id");
}

CampaignFolder::~CampaignFolder() {
  if (lock_file_ >= 0) close(lock_file_);
}

CampaignIdentity CampaignFolder::claim(const PartStandard& wanted, std::uint32_t image_count) {
  if (path_.empty()) reject("--out: the name is empty");
  std::error_code error;
  fs::create_directories(path_, error);
  if (error) reject("--out: cannot make the folder {}: {}", path_.string(), error.message());
  if (!fs::exists(identity_file()) &&
      (fs::exists(master_file()) || fs::exists(result_file()) || !parts().empty())) {
    reject("--out: {} holds files that a campaign would replace, and no {}", path_.string(),
           identity_file().filename().string());
  }
  lock(LOCK_EX);

  PartStandard standard = wanted;
  if (parts_even_if_overlapping().empty() && !fs::exists(master_file())) {
    write_file(identity_file(), wanted.identity.json());
  } else {
    standard.identity = parse_identity(read_file(identity_file()).content, identity_file());
    if (const auto difference = standard.identity.difference_from(wanted.identity))
      reject("--out: {} holds a campaign whose {}; give another folder", path_.string(),
             *difference);
  }
  remove_joined_pieces(standard, parts_even_if_overlapping());
  if (const ImageRanges done = parts(); !done.empty() && done.back().end > image_count) {
    reject("--images {}: {} already holds image number {}", image_count, path_.string(),
           done.back().end - 1);
  }
  remove_unfinished_parts(path_);
  join();
  return standard.identity;
}

bool CampaignFolder::has_result_for(std::uint32_t image_count) const {
  if (!fs::exists(result_file())) return false;
  const InputFile file = read_file(result_file());
  forget_input(result_file());
  try {
    const nlohmann::json figures =
        nlohmann::json::parse(file.content).at("results").at(0).at("campaign");
    return figures.at("images").get<std::uint64_t>() +
               figures.at("earlier_images").get<std::uint64_t>() ==
           image_count;
  } catch (const nlohmann::json::exception&) {
    return false;
  }
}

void CampaignFolder::join() { lock(LOCK_SH); }

// A file system that has no locks is used without.
void CampaignFolder::lock(int kind) {
  const fs::path path = path_ / ".lock";
  if (lock_file_ < 0) lock_file_ = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (lock_file_ < 0) reject("--out: cannot write {}: {}", path.string(), std::strerror(errno));
  if (flock(lock_file_, kind | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    reject("--out: another campaign is running in {}", path_.string());
}

ImageRanges CampaignFolder::parts_even_if_overlapping() const {
  ImageRanges found;
  for (const fs::path& path : fs::directory_iterator(path_)) {
    if (const auto images = images_named_by(path.filename())) found.push_back(*images);
  }
  std::sort(found.begin(), found.end(), [](const ImageRange& a, const ImageRange& b) {
    return std::tie(a.first, b.end) < std::tie(b.first, a.end);
  });
  return found;
}

ImageRanges CampaignFolder::parts() const {
  ImageRanges found = parts_even_if_overlapping();
  for (std::size_t n = 1; n < found.size(); ++n) {
    if (found[n].first >= found[n - 1].end) continue;
    reject("{} and {} in {} hold the same images; remove one", part_name(found[n - 1]),
           part_name(found[n]), path_.string());
  }
  return found;
}

}  // namespace braggbench
