#include "support/figure.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <omicast/io/text_file.hpp>
#include <system_error>

extern char** environ;  // NOLINT(readability-redundant-declaration): only glibc declares it

#include "support/words.hpp"

namespace support {
namespace {

using oc::detail::concat;

// Line types 1 to 6 are Okabe and Ito's colours, which colour-blind readers can tell apart.
constexpr std::string_view house_style = R"(
reset
set datafile separator tab
set linetype 1 linecolor rgb '#0072B2' linewidth 2 pointtype 7
set linetype 2 linecolor rgb '#D55E00' linewidth 2 pointtype 5
set linetype 3 linecolor rgb '#009E73' linewidth 2 pointtype 13
set linetype 4 linecolor rgb '#CC79A7' linewidth 2 pointtype 9
set linetype 5 linecolor rgb '#E69F00' linewidth 2 pointtype 11
set linetype 6 linecolor rgb '#56B4E9' linewidth 2 pointtype 15
set linetype cycle 6
set style line 20 linecolor rgb '#666666' linewidth 1 dashtype 2
set style line 21 linecolor rgb '#666666' linewidth 2 pointtype 6
set border 3 linecolor rgb '#444444'
set tics nomirror out scale 0.6 textcolor rgb '#222222'
set key above right horizontal Left reverse samplen 2 width -1
set xtics offset 0,0.4
set xlabel offset 0,0.6
set datafile columnheaders
)";

class ScratchFolder {
 public:
  ScratchFolder() : path_((std::filesystem::temp_directory_path() / "omicast-XXXXXX").string()) {
    if (mkdtemp(path_.data()) == nullptr) throw std::system_error(errno, std::generic_category());
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] std::filesystem::path path() const { return path_; }

  void write(const std::string& name, const std::string& content) const {
    std::ofstream out;
    out.exceptions(std::ios::failbit | std::ios::badbit);
    out.open(path() / name, std::ios::binary);
    out << content;
    out.close();
  }

 private:
  std::string path_;
};

/// Runs `figures.gp` in the folder, with no shell and none of the user's settings.
bool run_gnuplot(const std::filesystem::path& folder) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "errors", O_WRONLY | O_CREAT, S_IRWXU);
  std::array<std::string, 3> words{"gnuplot", "--default-settings", "figures.gp"};
  const std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data(), nullptr};
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "gnuplot does not start");
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

/// Puts the texts in place of their stand-ins, in one pass, so that no text is taken for one.
std::string finished(std::string svg, const Figure& figure) {
  // Several figures share a page, so each needs identifiers of its own.
  for (const std::string prefix : {"id=\"", "id='", "href='#", "href=\"#", "url(#"}) {
    boost::replace_all(svg, prefix, prefix + figure.name + "-");
  }
  boost::replace_all(svg, "<image ", "<image image-rendering='pixelated' ");
  boost::replace_first(svg, "<title>Gnuplot</title>",
                       concat("<title>~", figure.texts.size(), "~</title>"));
  std::string result;
  std::size_t done = 0;
  for (std::size_t at = svg.find('~'); at != std::string::npos; at = svg.find('~', done)) {
    const std::size_t number = std::stoul(svg.substr(at + 1, 8));
    result.append(svg, done, at - done);
    result += escaped(number < figure.texts.size() ? figure.texts[number] : figure.title);
    done = svg.find('~', at + 1) + 1;
  }
  return result.append(svg, done);
}

}  // namespace

std::string Figure::text(std::string_view given) {
  const std::string words = abridged(given);
  constexpr std::size_t longest = 42;
  const std::string number = std::to_string(texts.size());
  texts.push_back(words.size() > longest ? concat(words.substr(0, longest - 1), "…")
                                         : std::string(words));
  const std::size_t length = std::max(std::min(words.size(), longest), number.size() + 2);
  return concat("'~", number, std::string(length - number.size() - 2, 'n'), "~'");
}

std::string draw(const std::vector<Figure*>& figures) {
  if (figures.empty()) return {};
  try {
    const ScratchFolder folder;
    std::string script;
    for (const Figure* figure : figures) {
      folder.write(figure->name + ".tsv", figure->data);
      script += concat(house_style, "set terminal svg size ", Figure::width, ",", figure->height,
                       " noenhanced font 'Helvetica,Arial,sans-serif,14' background 'white'\n",
                       "set output '", figure->name, ".svg'\ndata = '", figure->name, ".tsv'\n",
                       figure->script, "\nunset output\n");
    }
    folder.write("figures.gp", script);
    if (!run_gnuplot(folder.path())) {
      return "gnuplot failed: " + one_line(oc::io::read_text(folder.path() / "errors"));
    }
    for (Figure* figure : figures) {
      figure->svg = finished(oc::io::read_text(folder.path() / (figure->name + ".svg")), *figure);
    }
    return {};
  } catch (const std::system_error& error) {
    return error.what();
  }
}

std::map<std::string, std::string> figure_files(const std::vector<Figure*>& figures) {
  std::map<std::string, std::string> files;
  for (const Figure* figure : figures) {
    files["figures/" + figure->name + ".tsv"] = figure->data;
    if (!figure->svg.empty()) files["figures/" + figure->name + ".svg"] = figure->svg;
  }
  return files;
}

std::string real(double value) { return concat(std::scientific, std::setprecision(9), value); }

std::string one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
  return text;
}

std::string escaped(const std::string& text) {
  std::string result;
  for (const char c : boost::locale::conv::utf_to_utf<char>(one_line(text))) {
    const bool is_markup = c == '<' || c == '>' || c == '&' || c == '"';
    static const std::map<char, std::string> names{
        {'<', "&lt;"}, {'>', "&gt;"}, {'&', "&amp;"}, {'"', "&quot;"}};
    result += is_markup ? names.at(c) : std::string(1, c);
  }
  return result;
}

}  // namespace support
