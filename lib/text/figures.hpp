// Numbers as people read them, in a terminal and in a report alike.
#pragma once

#include <scatter/column.hpp>
#include <string>

#include "core/numbers.hpp"

namespace scatter {

/// Such as "16,777,216".
std::string grouped(i64 count);

/// Such as "1 row" or "2,048 rows".
std::string counted(i64 count, const std::string& noun);

/// An integer in full, and a float to `digits` significant digits or its whole part: "0.125", "12,346", "1.5e+20".
std::string figure(Number number, int digits = 6);

/// Such as "12%" or "0.0031%". It says 100% only of the whole.
std::string percentage(double part, double whole);

/// Such as "12.5 (3.1%)". Weights of both signs, or an unknown `kept`, get no percentage.
std::string lost_weight_text(double lost, double kept);

/// Such as "12.5 ms".
std::string seconds_text(double seconds);

}  // namespace scatter
