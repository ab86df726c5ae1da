#include "output/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <scatter/error.hpp>
#include <vector>

#include "hdf5/file.hpp"

namespace scatter {
namespace {

namespace fs = std::filesystem;

/// Keeps a temporary name within the 255 bytes that file systems allow.
constexpr std::size_t kLongestStem = 140;

/// The names of the temporary files that exist now, in a form that a signal handler may read.
std::array<std::atomic<const char*>, 64> live_files{};

void remove_and_die(int signal) {
  remove_temporary_files();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void catch_fatal_signals() {
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGPIPE, SIGALRM, SIGXCPU, SIGXFSZ,
                           SIGABRT, SIGSEGV, SIGBUS}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_DFL) continue;
    // Ignored, the limit on file size becomes an error of the write that passes it.
    action.sa_handler = signal == SIGXFSZ ? SIG_IGN : remove_and_die;
    sigaction(signal, &action, nullptr);
  }
}

[[noreturn]] void fail_to_write(const fs::path& target, const std::string& cause = std::strerror(errno)) {
  throw Error(fmt::format("cannot write {}: {}", target.string(), cause));
}

/// The start of the temporary names for `target` on this machine. The process number follows it.
std::string temporary_prefix(const fs::path& target) {
  std::array<char, 65> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format(".{}.scatter-{}-", target.filename().string().substr(0, kLongestStem), host.data());
}

/// SIGKILL leaves a temporary file behind, so the next writer of the same target removes it.
void remove_orphans(const fs::path& folder, const std::string& prefix) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(prefix) || !name.ends_with(".tmp")) continue;
    char* end = nullptr;
    const auto process = static_cast<pid_t>(std::strtol(name.c_str() + prefix.size(), &end, 10));
    if (*end == '+' && process > 0 && kill(process, 0) != 0 && errno == ESRCH) fs::remove(entry.path(), ignored);
  }
}

bool reaches_disk(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool done = fsync(descriptor) == 0;
  return close(descriptor) == 0 && done;
}

/// As far as the user and the file system allow.
void copy_permissions(const fs::path& from, const fs::path& to) {
  struct stat status{};
  if (stat(from.c_str(), &status) != 0) return;
  const bool same_group = chown(to.c_str(), status.st_uid, status.st_gid) == 0 ||
                          chown(to.c_str(), static_cast<uid_t>(-1), status.st_gid) == 0;
  // Another group gets no more than everyone had.
  const mode_t group_bits = same_group ? S_IRWXG : (status.st_mode & S_IRWXO) << 3;
  chmod(to.c_str(), status.st_mode & (S_IRWXU | group_bits | S_IRWXO));
  constexpr const char* kAccessList = "system.posix_acl_access";
  std::vector<char> list(XATTR_SIZE_MAX);
  const ssize_t size = getxattr(from.c_str(), kAccessList, list.data(), list.size());
  if (size > 0 && same_group)
    setxattr(to.c_str(), kAccessList, list.data(), static_cast<std::size_t>(size), 0);
  else
    removexattr(to.c_str(), kAccessList);
}

}  // namespace

void remove_temporary_files() noexcept {
  for (const auto& slot : live_files) {
    if (const char* name = slot.load()) unlink(name);
  }
}

AtomicFile::AtomicFile(const fs::path& target) {
  // Through a symbolic link, the file that it points to is replaced.
  std::error_code error;
  target_ = fs::weakly_canonical(fs::absolute(target), error);
  if (!error) fs::create_directories(target_.parent_path(), error);
  if (error) fail_to_write(target, error.message());

  const std::string prefix = temporary_prefix(target_);
  remove_orphans(target_.parent_path(), prefix);
  const auto unique = std::chrono::steady_clock::now().time_since_epoch().count();
  temporary_ = target_.parent_path() / fmt::format("{}{}+{:x}.tmp", prefix, getpid(), unique);
  hdf5::show_file_as(temporary_, target_);

  catch_fatal_signals();
  for (; slot_ < live_files.size(); ++slot_) {
    const char* vacant = nullptr;
    if (live_files[slot_].compare_exchange_strong(vacant, temporary_.c_str())) break;
  }
  // What replaces a private file must not be readable by others while it is written, either.
  if (fs::exists(target_, error)) ::close(open(temporary_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
}

AtomicFile::~AtomicFile() {
  unlink(temporary_.c_str());
  hdf5::show_file_as(temporary_, "");
  if (slot_ < live_files.size()) live_files[slot_] = nullptr;
}

void AtomicFile::write(std::string_view text) {
  std::ofstream stream(temporary_, std::ios::binary);
  stream << text;
  stream.close();
  if (!stream) fail_to_write(target_);
}

void AtomicFile::commit(Durable durable) {
  if (durable == Durable::yes && !reaches_disk(temporary_)) fail_to_write(target_);
  copy_permissions(target_, temporary_);
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail_to_write(target_);
  // Some file systems cannot sync a folder, and the file is in place either way.
  if (durable == Durable::yes) reaches_disk(target_.parent_path());
}

AtomicHdf5File::AtomicHdf5File(const fs::path& target) : file_(target), id_(hdf5::create_file(file_.temporary())) {}

void AtomicHdf5File::close() {
  if (!id_.valid()) return;
  const std::string what = "cannot write " + file_.target().string();
  hdf5::check(H5Fflush(id_, H5F_SCOPE_LOCAL), what);
  id_.close();
}

void AtomicHdf5File::commit(Durable durable) {
  close();
  file_.commit(durable);
}

}  // namespace scatter
