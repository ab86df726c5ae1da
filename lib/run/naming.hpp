// The library's errors, in the terms of a job.
#pragma once

#include "job/job.hpp"
#include "parallel/world.hpp"

namespace scatter {

/// Runs `work`, and has its failure say which result it came from, and which `step` if that is given.
template <class Work>
void naming_result(const ResultSpec& result, const Work& work, const Moment* step = nullptr) {
  const auto named = [&](const Error& error) {
    return error.what() +
           (" (result " + result.name + (step != nullptr ? ", step " + std::to_string(step->iteration) : "") + ")");
  };
  try {
    work();
  } catch (const AgreedError&) {
    throw;
  } catch (const UsageError&) {
    throw;
  } catch (const MemoryError& error) {
    throw MemoryError(named(error) + ". What would help: more memory, or a larger `memory` if the job sets it");
  } catch (const Error& error) {
    throw Error(named(error));
  }
}

}  // namespace scatter
