// Predicts a run on more cores than the machine has, for benchmarks.
#pragma once

#include <functional>

#include "core/numbers.hpp"

namespace scatter {

/// While one is installed, accumulators plan for its `workers`, and their parallel loops run on the calling thread.
/// Each task is timed, and booked to the worker that would have taken it. Waits for memory or for locks are not seen.
struct ScheduleModel {
  int workers = 1;
  /// The time of all tasks, and that of the busiest worker of each loop.
  double task_seconds = 0, loop_seconds = 0;
  i64 loops = 0;

  /// With `pinned`, task k goes to worker k. Else each goes to the worker that is free first.
  void run(int loop_workers, i64 count, bool pinned, const std::function<void(int worker, i64 task)>& work);
};

/// Null unless a benchmark has set it.
extern ScheduleModel* schedule_model;

}  // namespace scatter
