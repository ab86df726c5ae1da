#include "input/files.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <scatter/error.hpp>

namespace scatter::input {
namespace {

namespace fs = std::filesystem;

constexpr i64 kNanosecondsPerSecond = 1'000'000'000;

[[noreturn]] void fail_to_open(const fs::path& path) {
  throw Error(fmt::format("cannot open {}: {}", path.string(), std::generic_category().message(errno)));
}

struct stat status_of(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) fail_to_open(path);
  if (!S_ISREG(status.st_mode)) throw Error(path.string() + " is not a regular file");
  return status;
}

}  // namespace

FileIdentity identity_of(const fs::path& path) {
  const struct stat status = status_of(path);
  return {status.st_dev, status.st_ino};
}

OpenFile::OpenFile(const fs::path& path) : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (descriptor_ < 0) fail_to_open(path);
}

OpenFile::~OpenFile() { close(descriptor_); }

void require_no_writer(const fs::path& path) {
  // HDF5 holds an exclusive lock while a file is open for writing. Ours ends as the file is closed.
  if (flock(OpenFile(path).descriptor(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Error(path.string() +
                " is locked by a program that has it open for writing. Let that finish or close it, or read a copy");
  }
}

FileStamp::FileStamp(fs::path file) : path(std::move(file)) {
  // Opening comes first, because it makes NFS refresh what it knows of the file.
  require_no_writer(path);
  const struct stat status = status_of(path);
  identity = {status.st_dev, status.st_ino};
  bytes = status.st_size;
  modified = status.st_mtim.tv_sec * kNanosecondsPerSecond + status.st_mtim.tv_nsec;
}

void FileStamp::require_unchanged() const {
  const FileStamp now(path);
  if (now.identity == identity && now.bytes == bytes && now.modified == modified) return;
  throw Error(fmt::format("{} changed while the job was running. It was {}, and is now {}", path.string(), text(),
                          now.identity == identity ? now.text() : "another file"));
}

std::string FileStamp::text() const {
  return fmt::format("{} ({} bytes, modified {:%Y-%m-%d %H:%M:%S}.{:09} UTC)", path.filename().string(), bytes,
                     fmt::gmtime(static_cast<std::time_t>(modified / kNanosecondsPerSecond)),
                     modified % kNanosecondsPerSecond);
}

fs::path locate_file(const fs::path& referrer, const fs::path& name, const char* prefix_variable) {
  std::vector<fs::path> places;
  if (name.is_absolute()) places.push_back(name);
  const fs::path relative = name.is_absolute() ? name.filename() : name;
  const char* variable = std::getenv(prefix_variable);
  for (std::string_view rest = variable != nullptr ? variable : ""; !rest.empty();) {
    std::string prefix(rest.substr(0, rest.find(':')));
    rest.remove_prefix(std::min(rest.size(), prefix.size() + 1));
    constexpr std::string_view kOrigin = "${ORIGIN}";
    if (prefix.starts_with(kOrigin)) prefix.replace(0, kOrigin.size(), referrer.parent_path().string());
    places.push_back(prefix / relative);
  }
  std::error_code ignored;
  places.insert(places.end(), {referrer.parent_path() / relative, relative,
                               fs::canonical(referrer, ignored).parent_path() / relative});
  const auto found = std::ranges::find_if(places, [&](const fs::path& place) { return fs::exists(place, ignored); });
  return found == places.end() ? fs::path() : fs::absolute(*found);
}

}  // namespace scatter::input
