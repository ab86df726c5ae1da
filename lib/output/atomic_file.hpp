// Files that appear whole or not at all.
#pragma once

#include <filesystem>
#include <string_view>

#include "hdf5/handle.hpp"

namespace scatter {

/// Whether a file must also survive a power cut, at the cost of waiting for the disk.
enum class Durable : bool { no, yes };

/// A temporary file beside `target`, which `commit` renames to it. Without a commit it is removed, also
/// when a signal ends the process; a program's own signal handlers are left alone. Missing folders are made.
/// A file that is replaced passes on its permissions.
class AtomicFile {
 public:
  explicit AtomicFile(const std::filesystem::path& target);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  [[nodiscard]] const std::filesystem::path& target() const { return target_; }
  [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_; }

  /// Makes `text` the temporary file's content.
  void write(std::string_view text);
  void commit(Durable durable = Durable::no);

 private:
  std::filesystem::path target_, temporary_;
  std::size_t slot_ = 0;
};

/// Removes this process's temporary files, for a caller that is about to end it without unwinding.
void remove_temporary_files() noexcept;

/// A new HDF5 file in an AtomicFile. Close all objects in it before `close` or `commit`.
class AtomicHdf5File {
 public:
  explicit AtomicHdf5File(const std::filesystem::path& target);

  [[nodiscard]] hid_t id() const { return id_; }
  [[nodiscard]] const AtomicFile& file() const { return file_; }

  /// Finishes the temporary file, so that it can be read. Throws if the disk is full.
  void close();
  void commit(Durable durable = Durable::no);

 private:
  AtomicFile file_;
  hdf5::Handle id_;
};

}  // namespace scatter
