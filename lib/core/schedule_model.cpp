#include "core/schedule_model.hpp"

#include <algorithm>
#include <chrono>
#include <vector>

namespace scatter {

ScheduleModel* schedule_model = nullptr;

void ScheduleModel::run(int loop_workers, i64 count, bool pinned, const std::function<void(int, i64)>& work) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> busy(static_cast<std::size_t>(loop_workers));
  for (i64 task = 0; task < count; ++task) {
    const auto worker = pinned ? busy.begin() + task : std::ranges::min_element(busy);
    const Clock::time_point start = Clock::now();
    work(static_cast<int>(worker - busy.begin()), task);
    const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
    *worker += seconds;
    task_seconds += seconds;
  }
  loop_seconds += std::ranges::max(busy);
  ++loops;
}

}  // namespace scatter
