// The elementary functions against MPFR.
#include <mpfr.h>

#include <cmath>
#include <random>

#include "core/machine.hpp"
#include "table.hpp"

namespace scatter::test {
namespace {

using Exact = std::function<int(mpfr_ptr, mpfr_srcptr, mpfr_srcptr)>;

Exact of_one(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t)) {
  return [=](mpfr_ptr out, mpfr_srcptr x, mpfr_srcptr) { return function(out, x, MPFR_RNDN); };
}

Exact of_two(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t)) {
  return [=](mpfr_ptr out, mpfr_srcptr x, mpfr_srcptr y) { return function(out, x, y, MPFR_RNDN); };
}

double ulps_off(const Exact& exact, double x, double y, double got) {
  std::array<mpfr_t, 3> numbers{};
  for (mpfr_t& number : numbers) mpfr_init2(number, 120);
  mpfr_set_d(numbers[0], x, MPFR_RNDN);
  mpfr_set_d(numbers[1], y, MPFR_RNDN);
  exact(numbers[2], numbers[0], numbers[1]);
  const double nearest = mpfr_get_d(numbers[2], MPFR_RNDN);
  const long double truth = mpfr_get_ld(numbers[2], MPFR_RNDN);
  for (mpfr_t& number : numbers) mpfr_clear(number);
  if (got == nearest || (std::isnan(got) && std::isnan(nearest))) return 0;
  const long double error =
      std::fabs(got - truth) / (std::nextafter(std::fabs(nearest), HUGE_VAL) - std::fabs(nearest));
  return std::isnan(error) ? HUGE_VAL : static_cast<double>(error);
}

std::vector<double> arguments(u64 seed) {
  std::mt19937_64 random(seed);
  std::vector<double> all{0.0,   -0.0,  1,      -1,  5e-324, 1e-310,   1.7e308,   -1e308,      1e200,
                          709.5, 709.9, -710.3, 711, -745,   HUGE_VAL, -HUGE_VAL, std::nan("")};
  for (int k = 0; k < 3000; ++k) {
    const double unit = std::uniform_real_distribution(-1.0, 1.0)(random);
    const int reach = std::array{0, 4, 11, 60, 1020}.at(k % 5);
    all.push_back(std::ldexp(unit, std::uniform_int_distribution(-reach, reach)(random)));
  }
  std::shuffle(all.begin(), all.end(), random);
  return all;
}

}  // namespace

TEST_CASE("functions are within an ulp, with the same bits at every vector width") {
  const std::vector<double> x = arguments(1), y = arguments(2);
  Table table;
  table.add("x", x);
  table.add("y", y);
  const std::map<std::string, Exact> functions{
      {"exp(x)", of_one(mpfr_exp)},     {"log(x)", of_one(mpfr_log)},       {"log10(x)", of_one(mpfr_log10)},
      {"sin(x)", of_one(mpfr_sin)},     {"cos(x)", of_one(mpfr_cos)},       {"tan(x)", of_one(mpfr_tan)},
      {"arcsin(x)", of_one(mpfr_asin)}, {"acos(x)", of_one(mpfr_acos)},     {"arctan(x)", of_one(mpfr_atan)},
      {"sinh(x)", of_one(mpfr_sinh)},   {"cosh(x)", of_one(mpfr_cosh)},     {"tanh(x)", of_one(mpfr_tanh)},
      {"asinh(x)", of_one(mpfr_asinh)}, {"arctanh(x)", of_one(mpfr_atanh)}, {"arctan2(x, y)", of_two(mpfr_atan2)},
      {"x ** y", of_two(mpfr_pow)},     {"hypot(x, y)", of_two(mpfr_hypot)}};
  const VectorUnit widest = this_machine.vector_unit;
  for (const auto& [text, exact] : functions) {
    const std::vector<double> got = table.values(text);
    for (std::size_t k = 0; k < x.size(); ++k) {
      const bool is_far_out = (text == "sinh(x)" || text == "cosh(x)") && std::fabs(x[k]) > 709;
      if (const double off = ulps_off(exact, x[k], y[k], got[k]); off > (is_far_out ? 2 : 1))
        FAIL_CHECK(text << " of " << x[k] << ", " << y[k] << " is " << got[k] << ", off by " << off);
    }
    for (const VectorUnit unit : {VectorUnit::baseline, VectorUnit::avx2}) {
      this_machine.vector_unit = std::min(unit, widest);
      const std::vector<double> narrower = table.values(text);
      this_machine.vector_unit = widest;
      CAPTURE(text);
      CHECK(std::ranges::equal(got, narrower, [](double a, double b) {
        return Number(a).bits == Number(b).bits || (std::isnan(a) && std::isnan(b));
      }));
    }
  }
}

}  // namespace scatter::test
