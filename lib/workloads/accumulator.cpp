#include <optional>
#include <scatter/scatter.hpp>

#include "arithmetic/ops.hpp"
#include "strategies/in_place.hpp"
#include "workloads/batches.hpp"
#include "workloads/edges.hpp"
#include "workloads/resources.hpp"
#include "workloads/routes.hpp"
#include "workloads/totals.hpp"

namespace scatter {
namespace {

constexpr i64 kCountsStage = -1;

}  // namespace

struct Accumulator::State {
  State(Workload what, Settings how, const Instance* instance)
      : workload(std::move(what)),
        settings(std::move(how)),
        plan(make_plan(workload, settings)),
        context(context_of(settings, instance)),
        totals(context, plan.totalled_channels, plan.has_open_boundary()) {
    const StandardArithmetic arithmetic;
    tables = attach_edges(context, plan);
    divide_memory(context, plan);
    for (Stage& stage : plan.stages) {
      stage.recipe.map = plan.map;
      engines.push_back(stage.make(context, stage.recipe));
    }
  }

  /// Its type is the one that values are converted to, unless they are summed exactly.
  [[nodiscard]] const Recipe& main_recipe() const { return plan.stages[plan.main_stage()].recipe; }

  void fit_values(Batch& rows) const {
    if (plan.pick_components > 0) return is_float(plan.dtype) ? void() : require_integer_picks(rows);
    const Stage& last = plan.stages.back();
    require_fit(main_recipe().type, last.strategy == Strategy::exact && last.recipe.is_sum(), rows);
  }

  /// Makes `batch` hold these rows.
  void bind(const Rows& rows) {
    check_faults();
    bind_columns(rows, settings, batch);
    check_columns(plan, rows, batch);
    fit_values(batch);
    batch.payload.negate = plan.negates;
    batch.filter.checks_weights = plan.keeps_values && plan.takes_weights;
    batch.tally = {};
  }

  void count_batch() {
    if (!wants_again.empty()) return;
    batch.rows_before = totals.rows();
    totals.count_rows(batch.rows);
    if (plan.grid) totals.add_weights(*plan.grid, main_recipe().layout, batch);
    batch.tally = totals.tally();
    unchecked = true;
  }

  void check_faults() {
    if (!std::exchange(unchecked, false)) return;
    const i64 fault = totals.take_fault();
    if (fault != kNoFault) throw_fault(context, plan, batch, fault);
  }

  /// The slots' first values, which an inexact variance is taken about.
  InPlaceEngine& pivots() {
    auto& engine = static_cast<InPlaceEngine&>(*engines[0]);
    if (!std::exchange(has_pivots, true))
      fill(context, engine.cells<double>(), plan.stages[0].recipe.layout.cells(), kNoPivot);
    return engine;
  }

  Array add_batch() {
    has_rows = true;
    Array previous;
    for (std::size_t s = 0; s < engines.size(); ++s) {
      const Recipe& recipe = plan.stages[s].recipe;
      if (recipe.previous) previous = blank_previous(recipe);
      if (batch.rows == 0 || (!wants_again.empty() && !wants_again[s])) continue;
      if (plan.pivots) {
        batch.payload.operand = s == 0 ? Column(kNoPivot) : Column();
        batch.payload.pivots = pivots().cells<double>();
        batch.payload.pivots_per_slot = plan.value_components;
      }
      engines[s]->add(batch, recipe.previous ? previous.data.get() : nullptr);
      // The first stage has counted the rows.
      batch.tally = {};
    }
    return previous;
  }

  /// Rows that take no part keep these NaNs or zeros.
  Array blank_previous(const Recipe& recipe) {
    const int components = std::get<ScatterOptions>(workload).components;
    Array array{{}, recipe.type, {batch.rows}, 0, batch.rows};
    if (components > 0) array.shape.push_back(components);
    with_type(recipe.type, [&]<class T>(T blank) {
      if constexpr (std::is_floating_point_v<T>) blank = quiet_nan<T>();
      fill(context, context.reserve<T>(previous_values, "previous values", array.size()), array.size(), blank);
    });
    array.data = previous_values.handle();
    return array;
  }

  void reset() {
    for (const auto& engine : engines) engine->reset();
    totals.reset();
    wants_again.clear();
    unchecked = has_pivots = has_rows = false;
  }

  Workload workload;
  Settings settings;
  Plan plan;
  Context context;
  Totals totals;
  std::vector<Buffer> tables;
  std::vector<std::unique_ptr<Engine>> engines;
  Batch batch;
  Buffer previous_values;
  /// Whether each engine takes the rows of this pass. Empty in the first, which alone counts them.
  std::vector<bool> wants_again;
  bool unchecked = false, has_pivots = false, has_rows = false;
};

Accumulator::Accumulator(const Workload& workload, const Settings& settings, const Instance* instance)
    : state_(std::make_unique<State>(workload, settings, instance)) {}
Accumulator::Accumulator(Accumulator&&) noexcept = default;
Accumulator& Accumulator::operator=(Accumulator&&) noexcept = default;
Accumulator::~Accumulator() = default;

void Accumulator::start_from(const Column& initial, i64 first_slot) {
  const StandardArithmetic arithmetic;
  State& state = *state_;
  const Plan& plan = state.plan;
  if (!std::holds_alternative<IndexMap>(plan.map)) throw UsageError("only a scatter has initial values");
  if (state.has_rows) throw UsageError("initial values must come before the rows");
  if (initial.components != 1 && initial.components != plan.value_components)
    throw Error("'initial' needs one component, or as many as the values");
  if (initial.is_array() && (first_slot < 0 || first_slot + initial.rows > plan.range.all_slots))
    throw Error("'initial' is longer than 'size'");
  const i64 first = std::max(plan.first, initial.is_array() ? first_slot : 0);
  const i64 last = std::min(plan.first + plan.owned, initial.is_array() ? first_slot + initial.rows : kMaxCells);
  if (first >= last) return;

  Batch slots{.rows = last - first,
              .payload = {1, initial.slice(first - first_slot, last - first)},
              .tally = state.totals.tally()};
  if (initial.components == 1) slots.payload.values.component_stride = 0;
  slots.payload.values.components = plan.value_components;
  slots.tally.first_row = first;
  state.fit_values(slots);
  const bool zero = !initial.is_array() && initial.constant == 0;
  for (std::size_t s = 0; s < plan.stages.size(); ++s) {
    if (!zero || plan.stages[s].recipe.op != Op::add) state.engines[s]->start_from(slots);
  }
  if (state.totals.take_fault() != kNoFault) throw Error("a value of 'initial' does not fit the dtype");
}

Array Accumulator::submit(const Rows& rows) {
  const StandardArithmetic arithmetic;
  if (const std::vector<bool>& wants = state_->wants_again; !wants.empty() && std::ranges::count(wants, true) == 0)
    throw UsageError("`next_pass` has said that no more rows are needed; call `take` before adding others");
  state_->bind(rows);
  state_->count_batch();
  return state_->add_batch();
}

void Accumulator::wait() {
  state_->context.space.fence();
  state_->check_faults();
}

Array Accumulator::add(const Rows& rows) {
  Array previous = submit(rows);
  wait();
  return previous;
}

std::vector<std::vector<u32>> Accumulator::route(const Rows& rows) {
  const StandardArithmetic arithmetic;
  state_->bind(rows);
  if (state_->batch.rows > i64{1} << 32) throw UsageError("at most 2^32 rows can be routed at a time");
  state_->count_batch();
  auto routes = route_rows(state_->context, state_->plan, state_->batch, state_->settings.share.count);
  wait();
  return routes;
}

Array Accumulator::add_routed(const Rows& rows) {
  const StandardArithmetic arithmetic;
  state_->bind(rows);
  if (state_->plan.pick_components > 0 && !rows.operand.present())
    throw UsageError("rows that are routed must bring their numbers as the operand");
  Array previous = state_->add_batch();
  wait();
  return previous;
}

bool Accumulator::next_pass() {
  const StandardArithmetic arithmetic;
  State& state = *state_;
  wait();
  state.wants_again.clear();
  for (const auto& engine : state.engines) state.wants_again.push_back(engine->next_pass());
  return std::ranges::count(state.wants_again, true) > 0;
}

Result Accumulator::take(const SumOverShares& sum_over_shares) {
  const StandardArithmetic arithmetic;
  State& state = *state_;
  wait();
  Result result;
  try {
    Finishing finishing{state.context, state.plan, {}, {}, sum_over_shares};
    for (const auto& engine : state.engines) finishing.cells.push_back(engine->finish());
    std::vector<i64> words = state.totals.words();
    if (sum_over_shares) sum_over_shares(words);
    result.counts = state.totals.counts_in(words, state.plan.edges.size());
    finishing.totals = state.totals.totals_in(words);
    std::visit([&](const auto& options) { complete(options, finishing, result); }, state.workload);
    state.context.space.fence();
  } catch (...) {
    state.reset();
    throw;
  }
  state.reset();
  return result;
}

void Accumulator::reset() { state_->reset(); }

void Accumulator::save(const std::function<void(const Piece&)>& sink) {
  const StandardArithmetic arithmetic;
  wait();
  if (state_->plan.pivots) state_->pivots();
  sink({.stage = kCountsStage, .words = state_->totals.words()});
  for (std::size_t s = 0; s < state_->engines.size(); ++s) {
    state_->engines[s]->save([&](Piece piece) {
      piece.stage = static_cast<i64>(s);
      piece.first += state_->plan.range.first_slot;
      sink(piece);
    });
  }
}

void Accumulator::load(const Piece& piece) {
  const StandardArithmetic arithmetic;
  const Plan& plan = state_->plan;
  if (piece.stage == kCountsStage) return state_->totals.add_words(piece.words);
  const auto stage = static_cast<std::size_t>(piece.stage);
  if (stage >= plan.stages.size() || piece.channel < 0 || piece.channel >= plan.stages[stage].recipe.layout.channels ||
      piece.first < 0 || std::ssize(piece.words) > plan.range.all_slots - piece.first) {
    throw Error("the saved state is damaged, or of another workload");
  }
  const i64 first = std::max(piece.first, plan.range.first_slot);
  const i64 last = std::min<i64>(piece.first + std::ssize(piece.words), plan.range.first_slot + plan.range.owned);
  if (first >= last) return;
  if (plan.pivots) state_->pivots();
  Piece owned = piece;
  owned.first = first - plan.range.first_slot;
  owned.words =
      piece.words.subspan(static_cast<std::size_t>(first - piece.first), static_cast<std::size_t>(last - first));
  state_->engines[stage]->load(owned);
}

std::string Accumulator::variant() const { return state_->engines[state_->plan.main_stage()]->variant(); }
i64 Accumulator::peak_bytes() const { return state_->context.ledger->peak(); }

}  // namespace scatter
