// The library behind a C interface, so that Python can time it beside its peers on the same arrays.
#include <cstdio>
#include <cstring>
#include <numeric>
#include <optional>
#include <scatter/accumulator.hpp>

#include "core/runtime.hpp"
#include "core/schedule_model.hpp"

using namespace scatter;

/// Mirrored in ours.py.
struct Input {
  const void* data;
  i64 rows, components, type;

  [[nodiscard]] Column column() const {
    return data != nullptr ? Column(data, static_cast<Type>(type), rows, static_cast<int>(components)) : Column();
  }
};

struct Request {
  i64 kind, strategy, threads, dtype, size, shape, op;
  Input keys[3], payload;
  /// A histogram's axes all have these edges.
  const double* edges;
};

namespace {

std::optional<Runtime> runtime;

Result compute(const Request& request) {
  Rows rows;
  for (const Input& key : request.keys) {
    if (key.data != nullptr) rows.keys.push_back(key.column());
  }
  const auto dtype = static_cast<Type>(request.dtype);
  const Column payload = request.payload.column();
  Workload workload;
  if (request.kind == 0) {
    workload = ScatterOptions{request.size, static_cast<Op>(request.op), dtype, payload.components};
    rows.values = payload;
  } else if (request.kind == 1) {
    const Axis axis{.edges = {request.edges, request.edges + request.size + 1}};
    workload = HistogramOptions{std::vector(rows.keys.size(), axis), payload.present()};
    rows.weights = payload;
  } else {
    workload = DepositOptions{std::vector<GridAxis>(3, {request.size, 0, 1}), static_cast<Shape>(request.shape),
                              Centering::node, dtype};
    rows.weights = payload;
  }
  Accumulator accumulator(
      workload, {.strategy = static_cast<Strategy>(request.strategy), .threads = static_cast<int>(request.threads)});
  accumulator.add(rows);
  return accumulator.take();
}

}  // namespace

extern "C" {

void bench_start(int threads) { runtime.emplace(threads, 0); }
void bench_stop() { runtime.reset(); }

/// Everything from the columns to the finished array, allocation included. Null on failure.
Array* bench_run(const Request* request) {
  try {
    return new Array(compute(*request).values);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return nullptr;
  }
}

/// The same under a ScheduleModel. Its task time, loop time and loop count go to `figures`.
Array* bench_model(const Request* request, double* figures) {
  ScheduleModel model{static_cast<int>(request->threads)};
  schedule_model = &model;
  Array* const array = bench_run(request);
  schedule_model = nullptr;
  figures[0] = model.task_seconds, figures[1] = model.loop_seconds, figures[2] = static_cast<double>(model.loops);
  return array;
}

void bench_copy(const Array* array, void* target) {
  std::memcpy(target, to_host(*array).data.get(), static_cast<std::size_t>(array->size() * size_of(array->type)));
}
void bench_free(Array* array) { delete array; }

/// Reads host memory once on all threads: what no tool can avoid.
u32 bench_read(const u32* words, i64 count) {
  std::vector<u32> sums(static_cast<std::size_t>(host_threads()));
  on_host_threads(std::ssize(sums), [&](i64 part) {
    sums[static_cast<std::size_t>(part)] =
        std::accumulate(words + part_start(count, std::ssize(sums), part),
                        words + part_start(count, std::ssize(sums), part + 1), u32{0});
  });
  return std::accumulate(sums.begin(), sums.end(), u32{0});
}
}
