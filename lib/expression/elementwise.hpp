// Turns a function of single numbers into an operation with a vectorised loop.
#pragma once

#include <tuple>
#include <type_traits>
#include <utility>

#include "core/vector_unit.hpp"
#include "expression/node.hpp"

namespace scatter::expression {

template <class T>
inline constexpr Kind kKindOf = std::is_same_v<T, bool>  ? Kind::truth
                                : std::is_same_v<T, i64> ? Kind::signed_integer
                                : std::is_same_v<T, u64> ? Kind::unsigned_integer
                                                         : Kind::real;

template <class Function, class Signature = decltype(&Function::operator())>
struct Elementwise;

template <class Function, class Out, class... In>
struct Elementwise<Function, Out (Function::*)(In...) const> {
  static constexpr Kind kKind = kKindOf<Out>;

  static void loop(const void* const* arguments, void* out, int count) {
    [&]<std::size_t... K>(std::index_sequence<K...>) {
      const std::tuple<const In*...> in{static_cast<const In*>(arguments[K])...};
      auto* const results = static_cast<std::conditional_t<kKind == Kind::truth, i64, Out>*>(out);
      on_vector_unit([=] {
        for (int i = 0; i < count; ++i) results[i] = Function{}(std::get<K>(in)[i]...);
      });
    }(std::index_sequence_for<In...>{});
  }
};

/// `Function` is a lambda without captures. It takes each argument as the i64, u64 or double that it is, and
/// returns one of those or a bool.
template <class Function, class... Arguments>
Expression elementwise(Function /*function*/, const Arguments&... arguments) {
  static_assert(sizeof...(Arguments) <= kMaxArguments);
  return operation(Elementwise<Function>::kKind, Elementwise<Function>::loop, {arguments...});
}

}  // namespace scatter::expression
