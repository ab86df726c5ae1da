#include "run/signals.hpp"

#include <atomic>
#include <csignal>

#include "output/atomic_file.hpp"

namespace scatter {
namespace {

std::atomic<bool> requested = false;
std::atomic<bool> interrupted = false;

void on_signal(int number) {
  requested = true;
  if (number != SIGINT || !interrupted.exchange(true)) return;
  remove_temporary_files();
  std::signal(SIGINT, SIG_DFL);
  std::raise(SIGINT);
}

}  // namespace

void catch_stop_signals() {
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGTERM, SIGINT, SIGUSR1}) sigaction(number, &action, nullptr);
}

bool stop_requested() { return requested; }

}  // namespace scatter
