// The tables that find a bin among categories.
#pragma once

#include <scatter/categories.hpp>

#include "core/launch.hpp"
#include "mapping/maps/categories.hpp"

namespace scatter {

/// `table` must outlive the axis.
CategoryAxis make_category_axis(const Context& context, const Categories& categories, Buffer& table);

/// The most that the categories and their table take, while it is made.
i64 bytes_for_categories(i64 count);

}  // namespace scatter
