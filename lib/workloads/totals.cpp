#include "workloads/totals.hpp"

#include "arithmetic/rounding.hpp"
#include "strategies/exact/limb_terms.hpp"

namespace scatter {
namespace {

// A total is kPlanes limbs at kIntegerOrigin. The counters come first, then the lost weight, then the channels,
// and last the weight that stays in an open grid.
constexpr i64 words_for(int channels) { return kCounters + i64{kPlanes} * (1 + channels); }

i64 counter_sets_for(const Schedule& schedule) {
  return schedule.on_device() ? std::max(kDeviceCounterSets, schedule.workers) : schedule.workers;
}

SCATTER_INLINE void add_limb(i64* total, i64 k, i64 amount) {
  while (amount != 0) {
    if constexpr (kOnGpu) {
      amount = add_to_shared_limb(total + k++, amount);
    } else {
      const i64 before = total[k], after = total[k] = wrapping_add(before, amount);
      amount = wrap_sign(before, amount, after) < 0 ? carry_of_wrap(amount) : 0;
      ++k;
    }
  }
}

SCATTER_INLINE void add_strip(i64* total, const LimbStrip& limbs, int n) {
  if (limbs.uniform) {
    const i64 *low = limbs.low, *high = limbs.high;
    add_limb(total, limbs.plane[0], sum_strip(n, [=](int i) { return low[i]; }));
    if (limbs.reached >> limbs.plane[0] > 1)
      add_limb(total, limbs.plane[0] + 1, sum_strip(n, [=](int i) { return high[i]; }));
    return;
  }
  for (int i = 0; i < n; ++i) {
    add_limb(total, limbs.plane[i], limbs.low[i]);
    add_limb(total, limbs.plane[i] + 1, limbs.high[i]);
  }
}

/// Adds term[i] * part[i] where part[i] is not zero.
SCATTER_INLINE void add_parts(i64* total, const double* term, const double* part, int n) {
  StripArray<double> products;
  fill_strip<double>(products, n, [=](int i) {
    const double product = term[i] * part[i];
    return part[i] != 0 ? product : 0.0;
  });
  LimbStrip limbs;
  split_doubles(products, n, kIntegerOrigin, limbs);
  add_strip(total, limbs, n);
}

/// The part of each particle that stays inside the grid, and the part that leaves. Both are 0 for a row that is cut.
SCATTER_INLINE void split_at_walls(const Grid& grid, const Batch& batch, const Strip& strip, double* inside,
                                   double* outside) {
  const int n = strip.n;
  Stencils stencils;
  batch.select(strip, stencils.mask);
  place_on_grid(grid, batch, strip, stencils.mask, stencils);
  const i64* keep = stencils.mask.narrow(n);
  fill_strip(inside, n, [=](int i) { return keep[i] != 0 ? 1.0 : 0.0; });
  fill_strip(outside, n, [](int) { return 0.0; });
  for (int a = 0; a < 3; ++a) {
    const Dimension& axis = grid.axes[a];
    if (axis.boundary != Boundary::open) continue;
    const double* anchor = stencils.anchor[a];
    const double least = -static_cast<double>(axis.first), most = least + static_cast<double>(axis.points - axis.width);
    for (int i = 0; i < n; ++i) {
      if (anchor[i] >= least && anchor[i] <= most) continue;
      double weight[kMaxWidth] = {1}, in = 0, out = 0;
      with_shape(grid.shape, [&](auto shape) { shape.weights(stencils.fraction[a][i], weight); });
      for (int p = 0; p < axis.width; ++p)
        (anchor[i] + p >= least && anchor[i] + p < most + axis.width ? in : out) += weight[p];
      outside[i] += inside[i] * (in == 0 ? 1 : out);
      inside[i] *= in;
    }
  }
}

/// Carries, so that many totals can be added without overflow. The top finite limb keeps the sign.
void carry_through(i64* total) {
  i64 carry = 0;
  for (int k = 0; k + 1 < kInfinityPlane; ++k) {
    // Digits around zero keep the sums over thousands of shares in range.
    const i64 digit = next_digit(total[k], carry), up = digit >> (kLimbBits - 1);
    total[k] = digit - (up << kLimbBits);
    carry += up;
  }
  total[kInfinityPlane - 1] += carry;
}

double round_total(const i64* total) {
  std::vector<i64> limbs(total, total + kPlanes);
  Planes sums;
  for (int k = 0; k < kPlanes; ++k) {
    if (total[k] == 0) continue;
    sums.plane[k] = limbs.data() + k;
    sums.used |= u64{1} << k;
  }
  double value = 0;
  round_sums(sums, 0, 1, &value);
  return value;
}

void add_array(const Context& context, const Batch& array) {
  for_each_strip(
      context, "scatter::total", array.rows, KOKKOS_LAMBDA(Strip strip) {
        i64* total = array.tally.words_of(strip) + kCounters;
        for_each_part(array.payload, {Term::value, 0, 0, 1}, strip.first, strip.n, kIntegerOrigin, nullptr,
                      [&](const LimbStrip& limbs) { add_strip(total, limbs, strip.n); });
      });
}

}  // namespace

Totals::Totals(Context context, int channels, bool open)
    : context_(std::move(context)), channels_(channels), open_(open), counter_sets_(counter_sets_for(context_)) {
  const i64 stride = words_for(channels + (open ? 1 : 0));
  i64* words = context_.reserve<i64>(storage_, "counters", counter_sets_ * stride + 1);
  tally_ = {words, stride, words + counter_sets_ * stride, context_.on_device()};
  reset();
}

void Totals::reset() {
  fill(context_, tally_.words, counter_sets_ * tally_.stride, i64{0});
  fill(context_, tally_.fault, 1, kNoFault);
  carried_.assign(static_cast<std::size_t>(tally_.stride), 0);
}

void Totals::add_weights(const Grid& grid, const Layout& layout, const Batch& rows) {
  const bool open = open_;
  if (!open && channels_ == 0) return;
  const Tally tally = tally_;
  const int channels = channels_;
  for_each_strip(
      context_, "scatter::deposit::totals", rows.rows, KOKKOS_LAMBDA(Strip strip) {
        const i64 first = strip.first;
        const int n = strip.n;
        StripArray<double> inside, outside, terms;
        split_at_walls(grid, rows, strip, inside, outside);
        i64* total = tally.words_of(strip) + kCounters;
        if (open) {
          const double* weight = load<double>(rows.payload.weights, 0, first, n, terms);
          add_parts(total, weight, outside, n);
          add_parts(total + kPlanes * (channels + 1), weight, inside, n);
        }
        for (int c = 0; c < channels; ++c) {
          add_parts(total + kPlanes * (c + 1), terms_as<double>(rows.payload, layout.channel(c), first, n, terms),
                    inside, n);
        }
      });
}

i64 Totals::take_fault() {
  i64 fault = kNoFault;
  copy_to_host(context_.space, &fault, tally_.fault, sizeof fault);
  if (fault != kNoFault) fill(context_, tally_.fault, 1, kNoFault);
  return fault;
}

void Totals::add_words(std::span<const i64> words) {
  std::vector<i64> carried(words.begin(), words.end());
  if (open_ && std::ssize(carried) == words_for(channels_)) {
    // The first release did not count the weight that stays, which therefore becomes NaN.
    carried.resize(carried_.size());
    std::fill(carried.end() - (kPlanes - kInfinityPlane), carried.end(), 1);
  }
  if (carried.size() != carried_.size()) throw Error("the saved state is damaged, or of another workload");
  for (std::size_t at = kCounters; at < carried.size(); at += kPlanes) {
    carry_through(carried.data() + at);
    carry_through(carried_.data() + at);
  }
  for (std::size_t k = 0; k < carried.size(); ++k) carried_[k] += carried[k];
}

std::vector<i64> Totals::words() {
  const std::vector<i64> sets = context_.download(tally_.words, counter_sets_ * tally_.stride);
  for (auto set = sets.begin(); set != sets.end(); set += tally_.stride) {
    if (std::any_of(set, set + tally_.stride, [](i64 word) { return word != 0; }))
      add_words({set, set + tally_.stride});
  }
  fill(context_, tally_.words, counter_sets_ * tally_.stride, i64{0});
  return carried_;
}

Counts Totals::counts_in(const std::vector<i64>& words, std::size_t histogram_axes) const {
  Counts counts{words[kRowCounter], words[kCutCounter], words[kSkippedCounter], words[kOutsideCounter]};
  for (std::size_t a = 0; a < histogram_axes; ++a) {
    counts.below.push_back(words[kAxisCounters + 3 * a]);
    counts.above.push_back(words[kAxisCounters + 3 * a + 1]);
    counts.nan.push_back(words[kAxisCounters + 3 * a + 2]);
  }
  counts.missing = words[kMissingCounter];
  counts.weight_lost = round_total(words.data() + kCounters);
  if (open_) counts.weight_kept = round_total(words.data() + words_for(channels_));
  return counts;
}

std::vector<double> Totals::totals_in(const std::vector<i64>& words) const {
  std::vector<double> totals(static_cast<std::size_t>(channels_));
  for (int c = 0; c < channels_; ++c) totals[static_cast<std::size_t>(c)] = round_total(words.data() + words_for(c));
  return totals;
}

i64 Totals::bytes_for(const Schedule& schedule, int channels) {
  return 8 * (counter_sets_for(schedule) * words_for(channels + 1) + 1);
}

double exact_total(const Context& context, const Array& array, const Accumulator::SumOverShares& sum_over_shares) {
  Totals totals(context, 0);
  add_array(context, {.rows = array.size(),
                      .payload = {.values = {array.data.get(), array.type, array.size()}},
                      .tally = totals.tally()});
  std::vector<i64> words = totals.words();
  if (sum_over_shares) sum_over_shares(words);
  return round_total(words.data() + kCounters);
}

}  // namespace scatter
