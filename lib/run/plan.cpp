#include "run/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "core/runtime.hpp"
#include "output/compression.hpp"
#include "run/packing.hpp"

namespace scatter {
namespace {

constexpr i64 kSmallestChunk = 4096;
/// Rows are routed by 32-bit numbers.
constexpr i64 kLargestChunk = i64{1} << 31;
/// Sums of bytes are held here, where they cannot overflow.
constexpr i64 kBeyondAnyMachine = i64{1} << 61;

i64 capped_product(i64 a, i64 b) { return b > 0 && a > kBeyondAnyMachine / b ? kBeyondAnyMachine : a * b; }

/// The most that any segment asks for, and the rows of the largest step.
struct Reading {
  i64 rows = 0, longest = 1, bytes_per_row = 1, fixed_bytes = 0, stored_chunk_rows = 0;

  explicit Reading(const std::vector<Segment>& segments) {
    std::map<std::size_t, i64> in_step;
    for (const Segment& segment : segments) {
      rows = std::max(rows, in_step[segment.step] += segment.rows);
      longest = std::max(longest, segment.rows);
      bytes_per_row = std::max(bytes_per_row, segment.bytes_per_row);
      fixed_bytes = std::max(fixed_bytes, segment.fixed_bytes);
      stored_chunk_rows = std::max(stored_chunk_rows, segment.chunk_rows);
    }
  }
};

i64 preferred_chunk(const RunPlan& plan, const Reading& reading, const World& world) {
  if (plan.job.chunk_rows) return std::min({*plan.job.chunk_rows, reading.longest, kLargestChunk});
  // On a CPU, `exact` is fastest on rows that are still in the cache. The others pay for each batch.
  const bool cache_sized = !runs_on_gpu() && std::ranges::all_of(plan.job.results, [](const ResultSpec& result) {
    return result.settings.strategy == Strategy::exact;
  });
  const i64 threads = plan.resources.threads;
  // Where threads are many, each gets about a mebibyte.
  const i64 per_thread = std::clamp(std::max(16 * kMiB / threads, kMiB) / reading.bytes_per_row, 16 * kKiB, 128 * kKiB);
  const i64 rows =
      std::max(cache_sized ? threads * per_thread : i64{1} << 22, capped_product(threads, reading.stored_chunk_rows));
  const i64 chunk =
      std::min({rows, 256 * kMiB / reading.bytes_per_row, reading.longest, ceil_div(reading.rows, world.size())});
  return world.combined(std::max<i64>(chunk, 1), Combine::min);
}

/// Larger accumulators are divided among ranks even if each rank could hold them. Summing replicas costs
/// less than routing rows where the rows outweigh them.
i64 largest_replica_for(const Reading& reading, const World& world) {
  return std::clamp(capped_product(reading.rows / world.size(), reading.bytes_per_row), 256 * kMiB, 1024 * kMiB);
}

i64 accumulator_bytes(const ResultPlan& result, i64 batch) {
  return std::min(memory_needed(result.workload, result.settings, result.step_rows, batch, result.like),
                  kBeyondAnyMachine);
}

/// Sets `step_rows` and `like`. A merge has no segments.
void note_segments(ResultPlan& result, std::size_t number, const std::vector<Segment>& segments) {
  std::set<std::vector<i64>> forms;
  std::map<std::size_t, i64> in_step;
  result.step_rows = segments.empty() ? result.rows : 0;
  for (const Segment& segment : segments) {
    const auto use = std::ranges::find(segment.uses, number, &Segment::Use::result);
    if (use == segment.uses.end()) continue;
    forms.insert(form_of(result.like.emplace(use->like)));
    result.step_rows = std::max(result.step_rows, in_step[segment.step] += segment.rows);
  }
  // Rows of another form cannot wait beside those that came before, so all cells then need their sums.
  if (forms.size() > 1) result.like.reset(), result.settings.saves_state = true;
}

struct Need {
  i64 buffers = 0;
  i64 accumulators = 0;
  /// On a GPU: the results' copies and the values of quantiles in host memory, and the rows' in its own.
  i64 host_copies = 0, uploads = 0;

  [[nodiscard]] i64 on_host(const Resources& resources) const {
    return resources.base_bytes + buffers + (runs_on_gpu() ? host_copies : accumulators);
  }
  [[nodiscard]] i64 on_gpu() const { return runs_on_gpu() ? accumulators + uploads : 0; }
  [[nodiscard]] bool gpu_too_small(const Resources& resources) const {
    return resources.gpu_bytes > 0 && on_gpu() > resources.gpu_bytes;
  }
  /// What is left where the accumulators live.
  [[nodiscard]] i64 surplus(const Resources& resources) const {
    if (!runs_on_gpu()) return resources.host.bytes - on_host(resources);
    return (resources.gpu_bytes > 0 ? resources.gpu_bytes : kBeyondAnyMachine) - on_gpu();
  }
  [[nodiscard]] bool fits(const Resources& resources) const {
    return on_host(resources) <= resources.host.bytes && !gpu_too_small(resources);
  }
};

/// The need of the rank that needs most. Also sets each result's `bytes`.
Need need_of(RunPlan& plan, const Reading& reading, const World& world) {
  Need need;
  const i64 chunk_bytes = capped_product(plan.chunk_rows, reading.bytes_per_row);
  i64 in_transit = 0, kept_on_host = 0;
  for (ResultPlan& result : plan.results) {
    // At worst every rank's chunk goes to one owner.
    const int senders = result.settings.share.count;
    result.bytes = accumulator_bytes(result, plan.chunk_rows * senders);
    need.accumulators = std::min(need.accumulators + result.bytes, kBeyondAnyMachine);

    const std::vector<i64> shape = shape_of(result.workload);
    i64 slice_bytes = 8;
    for (std::size_t axis = 1; axis < shape.size(); ++axis) slice_bytes *= shape[axis];
    need.host_copies = std::max(need.host_copies, 3 * slice_bytes * ceil_div(shape[0], senders));
    if (keeps_values(result.workload)) kept_on_host += result.bytes;
    if (!result.divided()) continue;
    // A stencil sends a row to four owners at most, and each copy has a 4-byte entry in a list.
    const i64 copies = std::holds_alternative<DepositOptions>(result.workload) ? std::min(4, senders) : 1;
    const i64 row_bytes = reading.bytes_per_row + 16 + (result.wants_previous() ? 2 * slice_bytes : 0);
    in_transit = std::max(in_transit, capped_product(plan.chunk_rows, row_bytes * (copies + senders)) + slice_bytes);
  }
  need.host_copies += kept_on_host;
  need.buffers = chunk_bytes + reading.fixed_bytes + in_transit;
  need.uploads = 2 * chunk_bytes + in_transit;

  std::array words{need.buffers, need.accumulators, need.host_copies, need.uploads};
  world.combine(words, Combine::max);
  return {words[0], words[1], words[2], words[3]};
}

[[noreturn]] void refuse(const RunPlan& plan, const Need& need, const World& world) {
  const Resources& resources = plan.resources;
  const bool gpu = need.gpu_too_small(resources);
  const auto largest = std::ranges::max_element(plan.results, {}, &ResultPlan::bytes);
  const ResultSpec& spec = plan.job.results[static_cast<std::size_t>(largest - plan.results.begin())];

  std::string remedies = gpu ? "a larger GPU" : plan.job.memory ? "a larger `memory`" : "more memory";
  if (need.buffers > need.accumulators && plan.chunk_rows > kSmallestChunk) remedies += ", a smaller `chunk_rows`";
  if (need.buffers > need.accumulators && resources.threads > 1) remedies += ", fewer threads";
  if (need.accumulators > resources.base_bytes) {
    if (spec.settings.strategy == Strategy::scatterview) remedies += ", a strategy that does not copy the output";
    if (plan.results.size() > 1) remedies += ", fewer results in one job";
    remedies += ", fewer cells, or more MPI ranks on more nodes, which divide the cells among them";
  }
  throw MemoryError(fmt::format(
      "the job needs {} of {}memory{}, and {} allows {}. Result {} takes {}, buffers for rows {} and the program {}. "
      "What would help: {}",
      format_bytes(gpu ? need.on_gpu() : need.on_host(resources)), gpu ? "GPU " : "",
      world.size() > 1 ? " on each rank" : "", gpu ? "the GPU" : resources.host.source,
      format_bytes(gpu ? resources.gpu_bytes : resources.host.bytes), spec.name, format_bytes(largest->bytes),
      format_bytes(need.buffers), format_bytes(resources.base_bytes), remedies));
}

/// Lets each accumulator grow into the surplus, for values that span many decades.
void share_out_surplus(RunPlan& plan, const Need& need, i64 surplus) {
  for (ResultPlan& result : plan.results) {
    const bool is_on_host = runs_on_gpu() && keeps_values(result.workload);
    if (runs_on_gpu() && plan.resources.gpu_bytes == 0 && !is_on_host) continue;
    const i64 spare = is_on_host ? std::min(surplus, plan.resources.host.bytes - plan.bytes_needed) : surplus;
    const double by_size = static_cast<double>(result.bytes) / static_cast<double>(std::max<i64>(need.accumulators, 1));
    const double part = 0.9 * by_size + 0.1 / static_cast<double>(plan.results.size());
    result.settings.memory = result.bytes + static_cast<i64>(part * static_cast<double>(spare));
  }
}

ResultPlan plan_result(const ResultSpec& spec, i64 rows, int threads) {
  ResultPlan result{workload_of(spec), spec.settings, rows};
  result.settings.threads = threads;
  try {
    validate(result.workload, result.settings);
  } catch (const OptionError& error) {
    // The job was valid until the input filled in its blanks, so this is not a UsageError.
    throw Error(fmt::format("results.{}.{} (as the columns of the input show)", spec.name, error.what()));
  } catch (const MemoryError& error) {
    throw MemoryError(fmt::format("results.{}: {}", spec.name, error.what()));
  }
  return result;
}

}  // namespace

Resources measure_resources(const Job& job, int threads, const World& world) {
  Resources resources{threads, job.memory ? MemoryLimit{*job.memory, "`memory`"} : default_memory(world)};
  if (const i64 room = address_space_room(); room < resources.host.bytes) resources.host = {room, "`ulimit -v`"};
  resources.host.bytes = world.combined(resources.host.bytes, Combine::min);
  // Code not yet paged in, stacks, HDF5's caches, and blocks on their way to a file or another rank.
  const i64 to_come = (world.size() > 1 ? 40 : 24) * kMiB + (job.report ? 32 * kMiB : 0) +
                      threads * (kMiB / 4 + (job.compression > 0 ? kCompressionBytesPerThread : 0));
  resources.base_bytes = world.combined(ceil_div(resident_bytes() + to_come, 8 * kMiB) * 8 * kMiB, Combine::max);
  if (runs_on_gpu()) resources.gpu_bytes = world.combined(gpu_memory_share(world.node_size()), Combine::min);
  return resources;
}

void fit_to_memory(RunPlan& plan, const std::vector<i64>& rows, const std::vector<Segment>& segments,
                   const World& world) {
  plan.results.clear();
  for (std::size_t k = 0; k < rows.size(); ++k) {
    ResultPlan& result = plan.results.emplace_back(plan_result(plan.job.results[k], rows[k], plan.resources.threads));
    result.settings.saves_state = plan.stores_state;
    note_segments(result, k, segments);
    result.settings.expected_rows = ceil_div(result.step_rows, world.size());
  }
  const Reading reading(segments);
  const i64 preferred = preferred_chunk(plan, reading, world);
  const auto need_with = [&](i64 chunk_rows) {
    plan.chunk_rows = chunk_rows;
    return need_of(plan, reading, world);
  };

  Need need;
  for (const i64 largest_replica : {largest_replica_for(reading, world), i64{0}}) {
    for (ResultPlan& result : plan.results) {
      if (result.divided() || world.size() == 1) continue;
      // Replicas are joined through their saved states.
      const bool saves_anyway = std::exchange(result.settings.saves_state, true);
      const bool replicate =
          mergeable(result.workload, result.settings) && accumulator_bytes(result, preferred) <= largest_replica;
      if (world.combined(replicate ? 1 : 0, Combine::min) == 1) continue;
      result.settings.share = {world.rank(), world.size()};
      result.settings.saves_state = saves_anyway;
      // All rows may go to one owner.
      result.settings.expected_rows = result.step_rows;
    }
    const i64 smallest = plan.job.chunk_rows ? preferred : std::min(preferred, kSmallestChunk);
    need = need_with(smallest);
    if (!need.fits(plan.resources)) continue;
    // Larger chunks get half of the surplus at most. What they could use of that half is set aside even if a smaller
    // chunk is chosen, so that the accumulators never get less from a larger limit.
    const i64 surplus = need.surplus(plan.resources);
    need = need_with(preferred);
    const i64 kept = std::max(need.surplus(plan.resources), surplus / 2);
    while (need.surplus(plan.resources) < kept || !need.fits(plan.resources))
      need = need_with(std::max(plan.chunk_rows / 2, smallest));
    plan.bytes_needed = need.on_host(plan.resources);
    return share_out_surplus(plan, need, kept);
  }
  refuse(plan, need, world);
}

}  // namespace scatter
