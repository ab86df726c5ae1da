#include "driver.hpp"

#include <cmath>
#include <deque>

namespace scatter::test {
namespace {

void append(std::vector<std::byte>& bytes, const Array& array) {
  const Array host = to_host(array);
  bytes.insert(bytes.end(), host.data.get(), host.data.get() + array.size() * size_of(array.type));
}

/// The listed rows, copied into `storage`.
Rows gather(Rows rows, const std::vector<u32>& list, std::deque<std::vector<std::byte>>& storage) {
  rows.count = std::ssize(list);
  rows.for_each([&](Column& from) {
    if (!from.is_array()) return;
    std::vector<std::byte>& bytes = storage.emplace_back();
    for (const u32 row : list) {
      for (int c = 0; c < from.components; ++c) {
        const std::byte* value = from.component(c).slice(row, 1).data;
        bytes.insert(bytes.end(), value, value + size_of(from.type));
      }
    }
    from = Column(bytes.data(), from.type, std::ssize(list), from.components);
  });
  return rows;
}

}  // namespace

double spread_over(Random& random, double decades) {
  return uniform(random, -1, 1) * std::pow(10.0, uniform(random, -decades / 2, decades / 2));
}

Way any_way(Random& random, i64 rows, Strategy strategy) {
  Machine machine = below(random, 2) == 0 ? tiny_machine() : this_machine;
  machine.acts_as_device = below(random, 4) == 0;
  return {{.strategy = strategy,
           .threads = pick(random, {1, 2, 3, 5}),
           .expected_rows = pick<i64>(random, {0, 1, rows, std::numeric_limits<i64>::max()})},
          pick(random, {rows, rows, rows / 2, rows / 3}) + 1,
          pick(random, {1, 1, 1, 3}),
          below(random, 4) == 0,
          machine};
}

bool applies(const Workload& workload, Strategy strategy) {
  try {
    validate(workload, {.strategy = strategy});
    return true;
  } catch (const OptionError&) {
    return false;
  }
}

Outcome run(const Workload& workload, const Rows& rows, const Way& way, const Column& initial) {
  const OnMachine machine(way.machine);
  Settings settings = way.settings;
  const auto make = [&](int share) {
    settings.share = {share, way.shares};
    return Accumulator(workload, settings);
  };
  Uploader uploader;
  std::vector<Accumulator> shares;
  for (int share = 0; share < way.shares; ++share) {
    shares.push_back(make(share));
    if (initial.present()) shares.back().start_from(uploader.upload({{.values = initial}})[0].values);
  }

  Outcome outcome;
  const auto add = [&](const Rows& chunk) {
    if (way.shares == 1) return append(outcome.previous, shares[0].add(uploader.upload({chunk})[0]));
    const auto routes = shares[0].route(uploader.upload({chunk})[0]);
    for (std::size_t share = 0; share < shares.size(); ++share) {
      std::deque<std::vector<std::byte>> storage;
      shares[share].add_routed(uploader.upload({gather(chunk, routes[share], storage)})[0]);
    }
  };
  const auto restart = [&] {
    this_machine.acts_as_device = !this_machine.acts_as_device;
    for (int share = 0; share < way.shares; ++share) {
      Accumulator next = make(share);
      shares[static_cast<std::size_t>(share)].save([&](const Piece& piece) { next.load(piece); });
      shares[static_cast<std::size_t>(share)] = std::move(next);
    }
  };
  do {
    ++outcome.passes;
    for (i64 first = 0, count = rows.keys[0].rows; first < count; first += way.chunk) {
      Rows chunk = rows;
      chunk.for_each([&](Column& one) { one = one.slice(first, std::min(way.chunk, count - first)); });
      add(chunk);
      if (way.restarts && !keeps_values(workload)) restart();
    }
  } while (std::ranges::count_if(shares, &Accumulator::next_pass) > 0);

  // Share 0 has counted all rows, so the others take its counts.
  std::vector<i64> counted;
  for (Accumulator& share : shares) {
    const Result result = share.take([&](std::span<i64> words) {
      if (way.shares == 1) return;
      if (counted.empty()) counted.assign(words.begin(), words.end());
      std::copy(counted.begin(), counted.end(), words.begin());
    });
    append(outcome.values, result.values);
    append(outcome.squares, result.sum_weights_squared);
    append(outcome.bin_counts, result.bin_counts);
    outcome.flow.resize(result.flow.size());
    for (std::size_t face = 0; face < result.flow.size(); ++face) append(outcome.flow[face], result.flow[face]);
    outcome.counts = result.counts;
    outcome.variant = share.variant();
    outcome.peak_bytes = share.peak_bytes();
  }
  return outcome;
}

}  // namespace scatter::test
