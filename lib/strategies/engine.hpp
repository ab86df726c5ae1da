// An engine is one strategy at work on one output: it resolves the collisions between rows.
#pragma once

#include <functional>
#include <memory>
#include <scatter/result.hpp>
#include <string>

#include "core/launch.hpp"
#include "mapping/source.hpp"

namespace scatter {

struct Recipe {
  /// Every batch looks like this, with columns filled in.
  Source source;
  Op op = Op::add;
  Type type = Type::float64;
  bool previous = false;
  /// Channels 0 to 2 are the sums of w v^p. `exact` replaces the last by the variance.
  bool moments = false;
  /// A step of the op whose result does not fit `type` is an error.
  bool checks_overflow = false;
  i64 expected_rows = 0;

  /// Whether only totals matter, which `exact` keeps in limbs.
  [[nodiscard]] bool is_sum() const { return op == Op::add && !previous; }
  [[nodiscard]] i64 output_bytes() const { return source.layout.cells() * size_of(type); }
};

using PieceSink = std::function<void(const Piece&)>;

class Engine {
 public:
  virtual ~Engine() = default;

  /// The rows of `slots` are the starting values of the first field.
  virtual void start_from(const Source& slots) = 0;
  /// `previous` gets one value for each row and channel, if the recipe asks for it.
  virtual void add(const Source& rows, std::byte* previous) = 0;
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
  /// Bytes besides the output, for `rows` rows added `batch` at a time.
  i64 (*extra_bytes)(const Schedule&, const Recipe&, i64 rows, i64 batch);
};

const StrategyEntry& entry_of(Strategy strategy);

#define SCATTER_DECLARATION(enumerator, spelling, definition) extern const StrategyEntry definition;
SCATTER_STRATEGIES(SCATTER_DECLARATION)
#undef SCATTER_DECLARATION

inline std::string no_obstacle(const Recipe& /*recipe*/) { return {}; }

/// What keeps strategies that combine partial results from a recipe.
std::string obstacle_to_partial_results(const Recipe& recipe);

[[noreturn]] void throw_overflow(Type type);

/// Makes Typed<T> for the recipe's type.
template <template <class> class Typed, class... Arguments>
std::unique_ptr<Engine> make_typed(const Context& context, const Recipe& recipe, Arguments... arguments) {
  return with_type(recipe.type, [&](auto zero) -> std::unique_ptr<Engine> {
    return std::make_unique<Typed<decltype(zero)>>(context, recipe, arguments...);
  });
}

}  // namespace scatter
