// The object behind every workload. This header needs no Kokkos; <scatter/scatter.hpp> adds Views.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <scatter/column.hpp>
#include <scatter/error.hpp>
#include <scatter/options.hpp>
#include <scatter/result.hpp>
#include <span>
#include <string>
#include <vector>

namespace scatter {

/// A Kokkos execution-space instance.
struct Instance;

/// Takes rows in batches and gives their result. One thread at a time may use it.
class Accumulator {
 public:
  explicit Accumulator(const Workload& workload, const Settings& settings = {}, const Instance* instance = nullptr);
  Accumulator(Accumulator&&) noexcept;
  Accumulator& operator=(Accumulator&&) noexcept;
  ~Accumulator();

  /// Sets a scatter's slots, from `first_slot` on or to a constant. Call it before `add`.
  void start_from(const Column& initial, std::int64_t first_slot = 0);

  /// Adds a batch, and returns its `previous` values if they were asked for. After a RowError the
  /// sums hold part of the batch: call `reset`.
  Array add(const Rows& rows);

  /// As `add`, but a GPU may still be working on return. Keep the rows alive until `wait`.
  Array submit(const Rows& rows);
  void wait();

  /// Call it after the last batch. While it returns true, add the same rows again, in any order and batches.
  /// Only quantiles ask for that, if `Settings::expected_rows` values would not fit `Settings::memory`.
  bool next_pass();

  /// Replaces words by their sums over all shares.
  using SumOverShares = std::function<void(std::span<std::int64_t>)>;

  /// Finishes the result and starts afresh. Buffers are kept, the result's too once its copies are gone.
  Result take(const SumOverShares& sum_over_shares = {});

  /// Forgets all rows.
  void reset();

  /// Checks and counts rows, and lists those that each share must be given through `add_routed`.
  std::vector<std::vector<std::uint32_t>> route(const Rows& rows);
  Array add_routed(const Rows& rows);

  /// Hands out the unfinished state, which `load` adds to another object of the same workload.
  void save(const std::function<void(const Piece&)>& sink);
  void load(const Piece& piece);

  /// The variant of the strategy that runs here, in words.
  [[nodiscard]] std::string variant() const;
  [[nodiscard]] std::int64_t peak_bytes() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Finds the distinct ids of a key, among the rows that pass `where`. One thread at a time may use it.
class CategoryFinder {
 public:
  explicit CategoryFinder(const Settings& settings = {});
  CategoryFinder(CategoryFinder&&) noexcept;
  CategoryFinder& operator=(CategoryFinder&&) noexcept;
  ~CategoryFinder();

  void add(const Rows& rows, int key = 0);
  /// The ids in rising order. It then starts afresh.
  Categories take();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Throws an OptionError if an option is wrong, or if the strategy cannot express the workload.
void validate(const Workload& workload, const Settings& settings = {});

/// Bytes that an Accumulator needs for `rows` rows of ordinary values, added `batch` at a time.
/// The figure is lower if `like` shows that weights or values are constants, or narrow. Its data is not read.
std::int64_t memory_needed(const Workload& workload, const Settings& settings, std::int64_t rows, std::int64_t batch,
                           const std::optional<Rows>& like = {});

/// Whether states that saw different rows can be joined, in any order, to the same bits.
bool mergeable(const Workload& workload, const Settings& settings);

/// Whether the result is defined by the order of the rows.
bool depends_on_order(const Workload& workload);

/// Whether it keeps the values themselves, and so has no state to `save`.
bool keeps_values(const Workload& workload);

Type dtype_of(const Workload& workload);
std::vector<std::int64_t> shape_of(const Workload& workload);
std::vector<double> edges_of(const Axis& axis);

/// Counts the updates that the batches make to each cell. It takes 8 bytes a cell, and leaves out wrong rows.
Contention contention_of(const Workload& workload, std::span<const Rows> batches, const Settings& settings = {});

/// The least and greatest finite value of each key, over the rows that pass `where` and `nan`.
/// An integer that float64 cannot hold is rounded outwards. Without such a row, least > greatest.
std::vector<std::array<double, 2>> key_extents(const Rows& rows, const Settings& settings = {});

}  // namespace scatter
