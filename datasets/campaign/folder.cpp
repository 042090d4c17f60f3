#include "datasets/campaign/folder.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>

#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <sys/file.h>
#include <unistd.h>

#include "datasets/campaign/part_file.hpp"
#include "datasets/files.hpp"
#include "datasets/input_error.hpp"

namespace braggbench {
namespace {

namespace fs = std::filesystem;

std::string identity_text(const CampaignIdentity& identity) {
  const nlohmann::json json{{"format_version", kCampaignFormatVersion}, {"identity", identity}};
  return json.dump(2, ' ', true, nlohmann::json::error_handler_t::replace) + "\n";
}

CampaignIdentity identity_in(const InputFile& file) {
  try {
    const nlohmann::json json = nlohmann::json::parse(file.content);
    if (json.at("format_version").get<int>() > kCampaignFormatVersion)
      reject("{} was written by a later braggbench", file.path.string());
    return json.at("identity");
  } catch (const nlohmann::json::exception& error) {
    reject("{} is damaged: {}", file.path.string(), error.what());
  }
}

void remove_unfinished_parts(const fs::path& folder) {
  for (const fs::path& path : fs::directory_iterator(folder)) {
    const std::string name = path.filename();
    if (name.starts_with(kPartPrefix) && name.ends_with(kUnfinishedEnding)) fs::remove(path);
  }
}

}  // namespace

CampaignFolder::~CampaignFolder() {
  if (lock_file_ >= 0) close(lock_file_);
}

ImageRanges CampaignFolder::claim(const CampaignIdentity& identity, std::uint32_t image_count) {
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

  const ImageRanges done = parts();
  if (done.empty() && !fs::exists(master_file())) {
    write_file(identity_file(), identity_text(identity));
  } else {
    require_identity(identity);
  }
  if (!done.empty() && done.back().end > image_count) {
    reject("--images {}: {} already holds image number {}", image_count, path_.string(),
           done.back().end - 1);
  }
  for (const ImageRange& part : done) read_columns(path_, part);  // damage shows before the work
  remove_unfinished_parts(path_);
  ImageRanges missing = gaps_between(done, image_count);
  if (!missing.empty()) fs::remove(master_file());  // it stands for a finished campaign
  join();
  return missing;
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

void CampaignFolder::require_identity(const CampaignIdentity& identity) const {
  CampaignIdentity stored = identity_in(read_file(identity_file()));
  // Through the same text, since that mends bytes that are not UTF-8.
  for (const auto& [what, value] : identity_in({{}, identity_text(identity)})) {
    if (stored[what] == value) continue;
    reject("--out: {} holds a campaign whose {} is {}, not {}; give another folder", path_.string(),
           what, stored[what], value);
  }
}

ImageRanges CampaignFolder::parts() const {
  ImageRanges found;
  for (const fs::path& path : fs::directory_iterator(path_)) {
    if (const auto images = images_named_by(path.filename())) found.push_back(*images);
  }
  std::sort(found.begin(), found.end(),
            [](const ImageRange& a, const ImageRange& b) { return a.first < b.first; });
  for (std::size_t n = 1; n < found.size(); ++n) {
    if (found[n].first >= found[n - 1].end) continue;
    reject("{} and {} in {} hold the same images; remove one", part_name(found[n - 1]),
           part_name(found[n]), path_.string());
  }
  return found;
}

}  // namespace braggbench
