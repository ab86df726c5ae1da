// The attributes that say what a result is and how it came about.
#pragma once

#include "output/views.hpp"
#include "output/writer.hpp"

namespace scatter::output {

void describe_run(hid_t file, const Job& job, const Provenance& provenance);
void describe_result(const Stored& result, const Counts& counts);

}  // namespace scatter::output
