#include "output/overwrite.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "hdf5/attribute.hpp"
#include "hdf5/file.hpp"
#include "output/contents.hpp"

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

bool is_page(const fs::path& path) {
  std::string start(kReportStart.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == kReportStart;
}

}  // namespace

std::string reason_to_keep(const fs::path& path, const std::string& replaceable_role) {
  constexpr const char* kForeign = "exists and was not written by scatter-app";
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return kForeign;
  if (!is_page(path)) {
    try {
      const hdf5::Handle file = hdf5::open_file(path);
      if (!hdf5::has_attribute(file, kFormatAttribute)) return kForeign;
      if (hdf5::has_attribute(file, "scatter_state")) {
        if (const std::string role = hdf5::read_string(file, "role"); role != replaceable_role) return "is a " + role;
      } else if (const auto addition = find_addition(file)) {
        return fmt::format("holds {}, which scatter-app did not write", *addition);
      }
    } catch (const Error&) {
      return kForeign;
    }
  }
  // Root may write to any file, so the permissions are asked too.
  const bool may_write = (fs::status(path, ignored).permissions() & fs::perms::owner_write) != fs::perms::none;
  return may_write && access(path.c_str(), W_OK) == 0 ? "" : "is read-only";
}

void check_overwrite(const fs::path& target, const std::vector<fs::path>& inputs, bool force,
                     const std::string& replaceable_role) {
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
  if (const std::string reason = force ? "" : reason_to_keep(target, replaceable_role); !reason.empty())
    throw Error(fmt::format("{} {}; choose another name, or pass --force", target.string(), reason));
}

void check_page_overwrite(const fs::path& target, const std::vector<fs::path>& inputs, bool force) {
  check_overwrite(target, inputs, force);
  if (!force && fs::exists(target) && !is_page(target))
    throw Error(target.string() + " is a result, which a page would replace; choose another name, or pass --force");
}

void check_overwrite(const Job& job, const std::vector<fs::path>& inputs, bool force) {
  check_overwrite(job.output, inputs, force);
  if (job.report) check_page_overwrite(*job.report, inputs, force);
}

}  // namespace scatter
