// The elements that pages are made of. They escape every text that they are given.
#pragma once

#include <string>

#include "text/text.hpp"

namespace scatter::report {

/// Text that stays text in HTML and SVG, attributes included.
std::string escaped(const std::string& text);

/// A text of figures as a page shows them: "-1.5e+20" becomes "−1.5×10²⁰".
std::string typeset(const std::string& figures);

std::string element(const char* tag, const std::string& text);
/// A paragraph in small, grey type.
std::string remark(const std::string& text);
/// An item of a <dl>, or nothing if the value is empty.
std::string fact(const std::string& name, const std::string& value);

/// The first `plain_columns` hold names. The others are typeset and aligned to the right.
std::string table_html(const TextTable& table, std::size_t plain_columns = 1);

/// `pictures` and `body` are HTML.
std::string figure_html(const std::string& pictures, const std::string& caption, const char* style = "");
std::string section_html(const std::string& title, const std::string& body);
std::string page_html(const std::string& kind, const std::string& title, const std::string& body);

}  // namespace scatter::report
