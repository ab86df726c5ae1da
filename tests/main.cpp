#define CATCH_CONFIG_RUNNER
#include "catch.hpp"
#include "core/runtime.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): a test may end that way
  // More threads than a small machine has cores, so that tests can vary the count.
  const scatter::Runtime runtime(5, 0);
  // The oracles need subnormals even in a fast-math build. The other threads keep whatever it has set.
  const scatter::StandardArithmetic arithmetic;
  return Catch::Session().run(argc, argv);
}
