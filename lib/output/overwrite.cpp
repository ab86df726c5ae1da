#include "output/overwrite.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "hdf5/attribute.hpp"
#include "hdf5/file.hpp"

namespace scatter {
namespace {

namespace fs = std::filesystem;

/// Finds out before the work what would otherwise fail after it.
void check_folder(const fs::path& target) {
  std::error_code ignored;
  fs::path folder = fs::absolute(target).parent_path();
  while (!fs::exists(folder, ignored) && folder.has_relative_path()) folder = folder.parent_path();
  if (!fs::is_directory(folder, ignored)) {
    throw Error(fmt::format("cannot write {}: {} is not a folder", target.string(), folder.string()));
  }
  if (access(folder.c_str(), W_OK | X_OK) != 0) {
    throw Error(fmt::format("cannot write {}: {}: {}", target.string(), folder.string(), std::strerror(errno)));
  }
}

}  // namespace

bool is_own_file(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return false;
  std::string start(kReportStart.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  if (start == kReportStart) return true;
  try {
    return hdf5::has_attribute(hdf5::open_file(path), kFormatAttribute);
  } catch (const Error&) {
    return false;
  }
}

void check_overwrite(const fs::path& target, const std::vector<fs::path>& inputs, bool force) {
  std::error_code error;
  const fs::file_status status = fs::status(target, error);
  if (!fs::status_known(status)) throw Error(fmt::format("cannot write {}: {}", target.string(), error.message()));
  check_folder(fs::exists(status) ? fs::canonical(target) : target);
  if (!fs::exists(status)) return;
  if (!fs::is_regular_file(status)) throw Error(target.string() + " is not a plain file, so it cannot be replaced");
  for (const fs::path& input : inputs) {
    if (fs::equivalent(target, input, error)) {
      throw Error(target.string() + " is one of the inputs, which are never replaced; choose another name");
    }
  }
  if (!force && !is_own_file(target)) {
    throw Error(target.string() + " exists and was not written by scatter-app; choose another name, or pass --force");
  }
}

void check_overwrite(const Job& job, const std::vector<fs::path>& inputs, bool force) {
  check_overwrite(job.output, inputs, force);
  if (job.report) check_overwrite(*job.report, inputs, force);
}

}  // namespace scatter
