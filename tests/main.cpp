#define CATCH_CONFIG_RUNNER
#include "catch.hpp"
#include "core/runtime.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): a test may end that way
  // More threads than a small machine has cores, so that tests can vary the count.
  const scatter::Runtime runtime(5, 0);
  return Catch::Session().run(argc, argv);
}
