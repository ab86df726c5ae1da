#include <fstream>

#include "catch.hpp"
#include "core/machine.hpp"
#include "run/run.hpp"
#include "support/support.hpp"

namespace scatter::test {

TEST_CASE_METHOD(Folder, "Every machine gives the committed digests") {
  const Machine real = this_machine;
  const std::array machines{real, Machine{.acts_as_device = true}, Machine{.vector_unit = VectorUnit::baseline},
                            Machine{16 * kKiB, 256 * kKiB, std::min(real.vector_unit, VectorUnit::avx2)}};
  const Machine machine = machines.at(GENERATE(0, 1, 2, 3));
  static const World world;
  const std::filesystem::path golden = source_folder() / "tests/golden";
  for (const std::string kind : {"particles", "indices"}) {
    Words generate{"generate", kind, "-o", kind + ".h5", "--rows", "30011", "--decades", "24", "--dtype", "float64"};
    const Words more = kind == "particles" ? Words{"--distribution", "clustered"}
                                           : Words{"--distribution", "zipf", "--size", "300007", "--components", "3"};
    generate.insert(generate.end(), more.begin(), more.end());
    REQUIRE(run(generate).status == 0);
    std::filesystem::copy(golden / (kind + ".yaml"), path());
    this_machine = machine;
    CHECK_NOTHROW(run_job(load_job(path() / (kind + ".yaml"), {}), {.threads = 3, .force = true}, world));
    this_machine = real;

    std::ifstream digests(golden / "digests.txt");
    int checked = 0;
    for (std::string job, result, digest; digests >> job >> result >> digest;) {
      if (job != kind) continue;
      CAPTURE(result);
      CHECK(text_attribute("out.h5", "/results/" + result, "digest") == digest);
      ++checked;
    }
    CHECK(checked == (kind == "particles" ? 19 : 9));
  }
}

}  // namespace scatter::test
