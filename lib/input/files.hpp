// Input files as the operating system sees them: which file a name means, and whether it is being changed.
#pragma once

#include <filesystem>
#include <utility>

#include "core/numbers.hpp"

namespace scatter::input {

/// The device and the inode.
using FileIdentity = std::pair<u64, u64>;

/// Throws an Error unless `path` is a regular file.
FileIdentity identity_of(const std::filesystem::path& path);

/// A file that is open for reading.
class OpenFile {
 public:
  explicit OpenFile(const std::filesystem::path& path);
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile();

  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

/// Throws an Error if a program has locked the file to write it. Where a file system has no locks, none has.
void require_no_writer(const std::filesystem::path& path);

/// A file at one moment.
struct FileStamp {
  std::filesystem::path path{};
  FileIdentity identity{};
  i64 bytes = 0;
  /// Nanoseconds since 1970.
  i64 modified = 0;

  /// Throws an Error if the file is being written.
  explicit FileStamp(std::filesystem::path file);

  /// Throws an Error if the file is no longer as it was.
  void require_unchanged() const;
  /// Its name, size and time, which copies on other machines can have too.
  [[nodiscard]] std::string text() const;
};

/// A file that a job's numbers come from.
struct SourceFile {
  /// `linked` is the target of an external link or a source of a virtual dataset. `raw` is not HDF5.
  enum class Role : std::uint8_t { input, linked, raw };

  FileStamp stamp;
  Role role;
};

/// Finds a file that another refers to by `name`: under the folders in the environment variable, beside `referrer`,
/// then from the current folder. Empty if there is none.
std::filesystem::path locate_file(const std::filesystem::path& referrer, const std::filesystem::path& name,
                                  const char* prefix_variable);

}  // namespace scatter::input
