#include "report/html.hpp"

#include <fmt/core.h>

#include <array>
#include <cctype>

#include "output/overwrite.hpp"
#include "report/style.hpp"

namespace scatter::report {

std::string escaped(const std::string& text) {
  std::string safe;
  for (const char letter : as_utf8(text)) {
    switch (letter) {
      case '&': safe += "&amp;"; break;
      case '<': safe += "&lt;"; break;
      case '>': safe += "&gt;"; break;
      case '"': safe += "&quot;"; break;
      default: safe += letter;
    }
  }
  return safe;
}

std::string typeset(const std::string& figures) {
  constexpr std::array kRaised{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  const std::string text = " " + figures + "  ";
  const auto is_digit = [&](std::size_t at) { return std::isdigit(static_cast<unsigned char>(text[at])) != 0; };
  std::string shown;
  for (std::size_t at = 1; at <= figures.size(); ++at) {
    if (text[at] == 'e' && is_digit(at - 1) && (text[at + 1] == '+' || text[at + 1] == '-') && is_digit(at + 2)) {
      const bool is_power = text[at - 1] == '1' && !is_digit(at - 2) && text[at - 2] != '.';
      shown += is_power ? "0" : "×10";
      if (text[++at] == '-') shown += "⁻";
      if (text[at + 1] == '0') ++at;
      while (is_digit(at + 1)) shown += kRaised.at(static_cast<std::size_t>(text[++at] - '0'));
    } else if (text[at] == '-' && text[at - 1] == ' ' && is_digit(at + 1)) {
      shown += "−";
    } else {
      shown += text[at];
    }
  }
  return shown;
}

std::string element(const char* tag, const std::string& text) {
  return fmt::format("<{0}>{1}</{0}>", tag, escaped(text));
}

std::string remark(const std::string& text) { return "<p class=\"quiet\">" + escaped(text) + "</p>\n"; }

std::string fact(const std::string& name, const std::string& value) {
  return value.empty() ? "" : "<div>" + element("dt", name) + element("dd", value) + "</div>";
}

std::string table_html(const TextTable& table, std::size_t plain_columns) {
  std::string rows;
  for (const std::vector<std::string>& cells : table) {
    const char* tag = rows.empty() ? "th" : "td";
    rows += "<tr>";
    for (std::size_t k = 0; k < cells.size(); ++k) {
      if (k + 1 == cells.size() && cells.size() < table[0].size()) {
        rows += fmt::format(R"(<td colspan="{}">{}</td>)", table[0].size() - k, escaped(cells[k]));
      } else {
        rows += k < plain_columns ? fmt::format(R"(<{0} class="name">{1}</{0}>)", tag, escaped(cells[k]))
                                  : element(tag, typeset(cells[k]));
      }
    }
    rows += "</tr>\n";
  }
  return "<div class=\"wide\"><table>" + rows + "</table></div>\n";
}

std::string figure_html(const std::string& pictures, const std::string& caption, const char* style) {
  return fmt::format("<figure class=\"{}\"><div>{}</div>{}</figure>\n", style, pictures,
                     element("figcaption", caption));
}

std::string section_html(const std::string& title, const std::string& body) {
  return "<section>" + element("h2", title) + body + "</section>\n";
}

std::string page_html(const std::string& kind, const std::string& title, const std::string& body) {
  return std::string(kReportStart) + R"(<meta name="viewport" content="width=device-width,initial-scale=1">)" +
         element("title", title) + "<style>" + kStyle + "</style></head><body>\n<header>" +
         remark("scatter-app " + kind) + element("h1", title) + "</header>\n" + body + "</body></html>\n";
}

}  // namespace scatter::report
