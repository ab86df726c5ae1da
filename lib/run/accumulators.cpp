#include "run/accumulators.hpp"

#include <algorithm>

#include "core/runtime.hpp"
#include "run/messages.hpp"
#include "run/naming.hpp"

namespace scatter {
namespace {

constexpr i64 kCountsStage = -1;

void add_counts(Counts& totals, const Counts& more) {
  for (const auto count : {&Counts::rows, &Counts::cut, &Counts::skipped, &Counts::outside, &Counts::missing})
    totals.*count += more.*count;
  for (const auto list : {&Counts::below, &Counts::above, &Counts::nan}) {
    (totals.*list).resize((more.*list).size());
    std::ranges::transform(totals.*list, more.*list, (totals.*list).begin(), std::plus());
  }
  totals.weight_lost += more.weight_lost;
  totals.weight_kept += more.weight_kept;
}

}  // namespace

Accumulators::Accumulators(const RunPlan& plan, std::size_t step, const World& world)
    : plan_(plan), step_(step), world_(world) {
  for (const ResultPlan& result : plan.results)
    accumulators_.emplace_back(std::in_place, result.workload, result.settings);
}

void Accumulators::load(const StateFile& file) {
  for (std::size_t k = 0; k < accumulators_.size(); ++k) {
    const Share own = plan_.results[k].settings.share;
    if (own.count == 1 && !world_.is_root()) continue;
    // An owner ignores the slots of others, but counts must be added on one rank alone.
    const bool divided_alike = file.header().results.at(k).shares == own.count;
    const auto wanted = [&](i64 share, i64 stage) {
      return divided_alike ? share == own.index : stage != kCountsStage || world_.is_root();
    };
    file.read(step_, k, wanted, [&](const Piece& piece) { (*this)[k].load(piece); });
  }
}

void Accumulators::reduce(std::size_t result) {
  Accumulator& accumulator = (*this)[result];
  world_.fold(
      [&](const Consumer& send) {
        accumulator.save([&](const Piece& piece) { send_piece(send, piece, 0); });
        accumulator.reset();
      },
      [&](const Message& message) { accumulator.load(piece_in(message)); });
}

void Accumulators::save(std::optional<StateWriter>& file) {
  for (std::size_t k = 0; k < accumulators_.size(); ++k) {
    const bool divided = plan_.results[k].divided();
    if (!divided) reduce(k);
    world_.funnel(
        [&](const Consumer& send) {
          if (divided || world_.is_root())
            (*this)[k].save([&](const Piece& piece) { send_piece(send, piece, world_.rank()); });
        },
        [&](const Message& message) { file->add(step_, k, share_in(message), piece_in(message)); });
  }
}

void Accumulators::finish(std::size_t result, std::optional<OutputWriter>& writer, Counts& totals) {
  const bool divided = plan_.results[result].divided();
  Result arrays;
  const auto take = [&] {
    if (divided) {
      arrays = (*this)[result].take([&](std::span<i64> words) { world_.combine(words, Combine::sum); });
    } else {
      reduce(result);
      if (world_.is_root()) arrays = (*this)[result].take();
    }
  };
  naming_result(plan_.job.results[result], take, plan_.job.series.empty() ? nullptr : &plan_.job.series[step_]);
  accumulators_[result].reset();

  world_.funnel(
      [&](const Consumer& send) {
        const auto send_array = [&](Field field, std::size_t face, const Array& array) {
          if (array.size() == 0) return;
          send_slabs(send, {field, face, to_host(array)});
        };
        send_array(Field::values, 0, arrays.values);
        send_array(Field::sum_weights_squared, 0, arrays.sum_weights_squared);
        send_array(Field::bin_counts, 0, arrays.bin_counts);
        for (std::size_t face = 0; face < arrays.flow.size(); ++face) send_array(Field::flow, face, arrays.flow[face]);
        for (std::size_t face = 0; face < arrays.flow_weights_squared.size(); ++face) {
          send_array(Field::flow_weights_squared, face, arrays.flow_weights_squared[face]);
        }
      },
      [&](const Message& message) {
        const Slab slab = slab_in(message);
        writer->write(result, slab.field, slab.array, slab.face);
      });
  add_counts(totals, arrays.counts);
}

}  // namespace scatter
