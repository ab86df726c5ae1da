#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>
#include <string_view>

#include "support.hpp"

namespace scatter::test {
namespace {

std::string content_of(std::FILE* file) {
  std::string text(static_cast<std::size_t>(lseek(fileno(file), 0, SEEK_END)), '\0');
  std::fseek(file, 0, SEEK_SET);
  text.resize(std::fread(text.data(), 1, text.size(), file));
  return text;
}

}  // namespace

std::filesystem::path source_folder() { return SCATTER_SOURCE; }
bool has_mpi() { return !std::string_view(SCATTER_MPIEXEC).empty(); }

Process::Process(const std::filesystem::path& folder, const Words& arguments, int ranks, const Words& environment)
    : out_(std::tmpfile()), err_(std::tmpfile()) {
  Words words{"env"};
  words.insert(words.end(), environment.begin(), environment.end());
  if (ranks > 0) {
    // Open MPI must be told that root, and more ranks than cores, are meant. It leaks at exit.
    words.insert(words.end(),
                 {"LSAN_OPTIONS=detect_leaks=0", "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
                  "OMPI_MCA_rmaps_base_oversubscribe=1", "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe",
                  SCATTER_MPIEXEC, "-n", std::to_string(ranks)});
  }
  words.emplace_back(SCATTER_APP);
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", 0, 0);
  posix_spawn_file_actions_adddup2(&actions, fileno(out_), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(err_), STDERR_FILENO);
  const int failure = posix_spawnp(&id_, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw std::runtime_error("cannot start " SCATTER_APP);
}

Process::~Process() {
  if (id_ > 0) {
    signal(SIGKILL);
    waitpid(id_, nullptr, 0);
  }
  std::fclose(out_);
  std::fclose(err_);
}

void Process::signal(int number) const {
  if (id_ > 0) kill(id_, number);
}

bool Process::running() const {
  siginfo_t ended{};
  return id_ > 0 && waitid(P_PID, static_cast<id_t>(id_), &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
         ended.si_pid == 0;
}

Outcome Process::wait() {
  int status = 0;
  rusage usage{};
  wait4(id_, &status, 0, &usage);
  id_ = 0;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), content_of(out_), content_of(err_),
          usage.ru_maxrss * kKiB};
}

}  // namespace scatter::test
