#include "support/page.hpp"

#include <algorithm>
#include <omicast/core/error.hpp>
#include <span>
#include <utility>

namespace support {
namespace {

using oc::detail::concat;

constexpr std::string_view style_sheet = R"(
body { max-width: 47rem; margin: 2.5rem auto; padding: 0 1.25rem; color: #1d2329; background: white;
  font: 16px/1.55 Helvetica, Arial, sans-serif; overflow-wrap: break-word; }
h1 { font-size: 1.7rem; line-height: 1.2; margin: 0; }
h2 { font-size: 1.25rem; margin: 2.4rem 0 0.6rem; padding-bottom: 0.25rem;
  border-bottom: 1px solid #d5dadf; break-after: avoid; }
.subtitle, figcaption, summary, small { color: #4d5761; }
small { display: block; font-size: 0.88rem; }
.subtitle { margin: 0.3rem 0 1.4rem; }
.verdict { padding: 1rem 1.3rem; border-left: 6px solid #6b7580; background: #f3f5f7;
  print-color-adjust: exact; }
.verdict.good { border-color: #0072b2; background: #edf5fa; }
.verdict.doubtful { border-color: #d55e00; background: #fcf3ec; }
.verdict h2 { margin: 0; padding: 0; border: 0; line-height: 1.35; }
ul { padding-left: 1.2rem; margin: 0.6rem 0 0; }
li { margin: 0.3rem 0; }
.table { overflow-x: auto; margin: 1rem 0; }
table { width: 100%; border-collapse: collapse; font-size: 0.88rem; font-variant-numeric: tabular-nums; }
th, td { padding: 0.3rem 0.5rem; text-align: right; border-bottom: 1px solid #e4e8eb; }
th { vertical-align: bottom; border-bottom: 2px solid #9aa3ab; line-height: 1.25; }
td { white-space: nowrap; }
th:first-child, td:first-child { text-align: left; padding-left: 0; white-space: normal; }
td:first-child { overflow-wrap: anywhere; min-width: 8rem; }
tr, figure, pre, .verdict { break-inside: avoid; }
summary { cursor: pointer; font-size: 0.9rem; }
figure { margin: 1.6rem 0; }
figure svg { display: block; width: 100%; height: auto; }
figcaption { font-size: 0.88rem; margin-top: 0.3rem; }
figcaption b { color: #1d2329; }
pre { padding: 0.8rem 1rem; background: #f3f5f7; font-size: 0.82rem; white-space: pre-wrap; }
@page { margin: 18mm; }
@media print {
  html { font-size: 13px; }
  body { margin: 0; padding: 0; max-width: none; font-size: 10pt; }
  figure svg { width: 88%; margin: auto; }
  .table { overflow: visible; }
  details:not([open]) { display: none; }
}
)";

std::string element(std::string_view tag, const std::string& text) {
  return concat("<", tag, ">", escaped(text), "</", tag, ">");
}

std::string table_html(const oc::Names& header, std::span<const oc::Names> rows) {
  std::string html = "<div class=\"table\"><table>\n<thead><tr>";
  for (const std::string& name : header) html += element("th", name);
  html += "</tr></thead>\n";
  for (const oc::Names& row : rows) {
    html += "<tr>";
    for (const std::string& cell : row) html += element("td", cell);
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
}

}  // namespace

Page::Page(std::string title, const std::string& subtitle)
    : title_(std::move(title)),
      body_(
          concat(element("h1", title_), "\n<p class=\"subtitle\">", escaped(subtitle), "</p>\n")) {}

void Page::verdict(Tone tone, const std::string& headline, const oc::Names& sentences) {
  body_ += concat("<section class=\"verdict", tone == Tone::good ? " good" : "",
                  tone == Tone::doubtful ? " doubtful" : "", "\">\n");
  heading(headline);
  list(sentences);
  body_ += "</section>\n";
}

void Page::heading(const std::string& text) { body_ += element("h2", text) + '\n'; }

void Page::paragraph(const std::string& text) { body_ += element("p", text) + '\n'; }

void Page::section(const Section& section) {
  const auto is_drawn = [](const Figure& own) { return !own.svg.empty(); };
  if (section.tables.empty() && std::ranges::none_of(section.figures, is_drawn)) return;
  heading(section.title);
  if (!section.text.empty()) paragraph(section.text);
  for (const Figure& own : section.figures) figure(own);
  for (const Table& own : section.tables) table(own);
}

void Page::list(const oc::Names& items) {
  body_ += "<ul>\n";
  for (const std::string& item : items) body_ += element("li", item) + '\n';
  body_ += "</ul>\n";
}

void Page::table(const Table& table) {
  const std::span rows(table.rows);
  const auto shown = static_cast<std::size_t>(std::min(table.shown, std::ssize(rows)));
  body_ += table_html(table.header, rows.first(shown));
  if (shown < rows.size()) {
    body_ += concat("<details><summary>", rows.size() - shown, " more</summary>\n",
                    table_html(table.header, rows.subspan(shown)), "</details>\n");
  }
  if (!table.footnote.empty()) body_ += "<p>" + element("small", table.footnote) + "</p>\n";
}

void Page::figure(const Figure& figure) {
  if (figure.svg.empty()) return;
  body_ += concat("<figure>\n", figure.svg.substr(figure.svg.find("<svg")), "<figcaption>",
                  element("b", concat("Figure ", ++figures_, ". ", figure.title, ".")), " ",
                  escaped(figure.caption), "</figcaption>\n</figure>\n");
}

void Page::command(const std::string& text) { body_ += element("pre", text) + '\n'; }

std::string Page::html() const {
  return concat(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
)",
                element("title", title_), "\n<style>", style_sheet, "</style>\n</head>\n<body>\n",
                body_, "</body>\n</html>\n");
}

}  // namespace support
