#include "run/feeder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "run/messages.hpp"
#include "run/naming.hpp"

namespace scatter {

Feeder::Feeder(const RunPlan& plan, const World& world, Input& input, Accumulators& accumulators, PreviousSink previous)
    : plan_(plan),
      world_(world),
      input_(input),
      accumulators_(accumulators),
      previous_(std::move(previous)),
      router_(world),
      wanted_(plan.results.size(), true) {}

void Feeder::start() {
  for (std::size_t k = 0; k < plan_.results.size(); ++k) {
    const ResultSpec& spec = plan_.job.results[k];
    if (!plan_.results[k].divided() && !world_.is_root()) continue;
    naming_result(spec, [&] {
      if (spec.initial.constant) accumulators_[k].start_from(*spec.initial.constant);
      const i64 step = ceil_div(kMiB / 8, std::max(spec.components, 1));
      for (i64 first = 0, rows = input_.initial_rows(k); first < rows; first += step) {
        const Rows slots{.values = input_.read_initial(k, first, std::min(step, rows - first))};
        accumulators_[k].start_from(uploader_.upload({slots})[0].values, first);
      }
    });
  }
}

void Feeder::naming_rows(const Chunk& chunk, std::size_t result, const std::function<void()>& work) const {
  naming_result(plan_.job.results[result], [&] {
    try {
      work();
    } catch (const RowError& error) {
      throw Error(fmt::format("{}, row {}: {}", input_.column_name(chunk.segment, result, error.column),
                              chunk.first + error.row, error.reason));
    }
  });
}

void Feeder::wait() {
  for (const std::size_t result : std::exchange(submitted_, {})) {
    naming_rows(submitted_chunk_, result, [&] { accumulators_[result].wait(); });
  }
}

bool Feeder::next_pass() {
  wait();
  for (std::size_t k = 0; k < plan_.results.size(); ++k) {
    bool again = false;
    if (wanted_[k]) naming_result(plan_.job.results[k], [&] { again = accumulators_[k].next_pass(); });
    wanted_[k] = world_.combined(again ? 1 : 0, Combine::max) == 1;
  }
  return std::ranges::count(wanted_, true) > 0;
}

void Feeder::feed(const Chunk& chunk) {
  // A CPU works on the reader's own buffers, and a bad row's message quotes from them.
  if (!runs_on_gpu()) wait();
  const std::vector<Segment::Use>& uses = input_.segments()[chunk.segment].uses;
  const bool is_wanted =
      chunk.count > 0 && std::ranges::any_of(uses, [&](const Segment::Use& use) { return wanted_[use.result]; });
  const std::vector<Rows> on_host =
      is_wanted ? input_.read(chunk.segment, chunk.first, chunk.count) : std::vector<Rows>();
  const std::vector<Rows> uploaded = uploader_.upload(on_host);
  wait();
  submitted_chunk_ = chunk;

  for (std::size_t k = 0; k < plan_.results.size(); ++k) {
    if (!wanted_[k]) continue;
    const auto use = static_cast<std::size_t>(std::ranges::find(uses, k, &Segment::Use::result) - uses.begin());
    const bool has_rows = use < on_host.size();
    const bool wants_previous = plan_.results[k].wants_previous();
    Accumulator& accumulator = accumulators_[k];
    Array previous;

    if (plan_.results[k].divided()) {
      Routes routes(static_cast<std::size_t>(world_.size()));
      if (has_rows) naming_rows(chunk, k, [&] { routes = accumulator.route(uploaded[use]); });
      router_.deliver(has_rows ? on_host[use] : Rows(), routes, accumulator);
      if (wants_previous)
        previous = router_.collect_previous(std::get<ScatterOptions>(plan_.results[k].workload), routes, chunk.count);
    } else if (has_rows && wants_previous) {
      naming_rows(chunk, k, [&] { previous = to_host(accumulator.add(uploaded[use])); });
    } else if (has_rows) {
      naming_rows(chunk, k, [&] { accumulator.submit(uploaded[use]); });
      submitted_.push_back(k);
    }

    if (!wants_previous) continue;
    world_.funnel(
        [&](const Consumer& send) {
          if (!has_rows) return;
          previous.first = uses[use].first_row + chunk.first;
          previous.whole = plan_.results[k].rows;
          send_slabs(send, {.array = previous});
        },
        [&](const Message& message) { previous_(k, slab_in(message).array); });
  }
}

Feeder::~Feeder() {
  // After a failure a GPU may still be reading the rows that the uploader is about to free.
  for (const std::size_t result : submitted_) {
    try {
      accumulators_[result].wait();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the first failure is already on its way
    }
  }
}

}  // namespace scatter
