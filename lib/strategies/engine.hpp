// An engine is one strategy at work on one output: it resolves the collisions between rows.
#pragma once

#include <functional>
#include <memory>
#include <scatter/result.hpp>
#include <string>

#include "core/launch.hpp"
#include "mapping/maps.hpp"

namespace scatter {

/// What an engine computes.
struct Recipe {
  Map map;
  Layout layout;
  Op op = Op::add;
  Type type = Type::float64;
  bool previous = false;
  /// A step of the op whose result does not fit `type` is an error.
  bool checks_overflow = false;
  /// As in Settings.
  i64 expected_rows = 0;
  bool saves_state = false;
  /// What the engine may hold besides its output.
  i64 memory = kNoLimit;

  /// Whether only totals matter, which `exact` keeps in limbs.
  [[nodiscard]] bool is_sum() const { return op == Op::add && !previous; }
  [[nodiscard]] i64 output_bytes() const { return layout.cells() * size_of(type); }
};

/// The rows that an engine is planned for: how many, how many at a time, and columns like theirs.
struct Demand {
  i64 rows, batch_rows;
  int key_count;
  Payload payload;
};

using PieceSink = std::function<void(const Piece&)>;

class Engine {
 public:
  virtual ~Engine() = default;

  /// The batch has no keys, and holds the starting values of the first field.
  virtual void start_from(const Batch& initial) = 0;
  /// `previous` gets one value for each row and channel, if the recipe asks for it.
  virtual void add(const Batch& rows, std::byte* previous) = 0;
  /// Ends a pass over the rows, and tells whether the engine needs them again.
  virtual bool next_pass() { return false; }
  /// The cells of the recipe's layout. The engine is then as after `reset`.
  virtual std::shared_ptr<std::byte> finish() = 0;
  virtual void reset() = 0;

  virtual void save(const PieceSink& sink) = 0;
  /// The piece lies within the owned slots, and counts from the first of them.
  virtual void load(const Piece& piece) = 0;

  [[nodiscard]] virtual std::string variant() const = 0;
};

struct StrategyEntry {
  std::unique_ptr<Engine> (*make)(const Context&, const Recipe&);
  /// Why the strategy cannot do this, or nothing.
  std::string (*obstacle)(const Recipe&);
  /// The least that it needs besides the output.
  i64 (*extra_bytes)(const Schedule&, const Recipe&, const Demand&);
};

const StrategyEntry& entry_of(Strategy strategy);

#define SCATTER_DECLARATION(enumerator, spelling, definition) extern const StrategyEntry definition;
SCATTER_STRATEGIES(SCATTER_DECLARATION)
#undef SCATTER_DECLARATION

inline std::string no_obstacle(const Recipe& /*recipe*/) { return {}; }

/// What keeps strategies that combine partial results from a recipe.
std::string obstacle_to_partial_results(const Recipe& recipe);

/// The most words in a saved piece.
inline constexpr i64 kPieceWords = i64{1} << 17;

/// Fills `words` with each plane of a channel in turn, from slot `first` on, and calls `emit` with its exponent.
using PlaneReader =
    std::function<void(int channel, i64 first, std::span<i64> words, const std::function<void(i64)>& emit)>;

/// Hands out a state in pieces. Those of sums can leave out the zeros at their ends.
void save_pieces(const Layout& layout, bool trim_zeros, const PlaneReader& read, const PieceSink& sink);

[[noreturn]] void throw_overflow(Type type);

/// Makes Typed<T> for the recipe's type.
template <template <class> class Typed, class... Arguments>
std::unique_ptr<Engine> make_typed(const Context& context, const Recipe& recipe, Arguments... arguments) {
  return with_type(recipe.type, [&](auto zero) -> std::unique_ptr<Engine> {
    return std::make_unique<Typed<decltype(zero)>>(context, recipe, arguments...);
  });
}

}  // namespace scatter
