// Holds the manual to the product. Its Python examples are run by tests/python.

#include <doctest/doctest.h>

#include <algorithm>
#include <regex>
#include <set>
#include <sstream>
#include <vector>

#include "base/files.h"
#include "support/workspace.h"

namespace {

namespace fs = std::filesystem;

struct Page {
  struct Fence {
    std::string language;
    std::string text;
  };

  explicit Page(fs::path file) : path(std::move(file)) {
    std::istringstream lines(ombre::readFile(path).value());
    bool isFenced = false;
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("```")) {
        isFenced = !isFenced;
        if (isFenced) fences.push_back({line.substr(3)});
      } else {
        (isFenced ? fences.back().text : prose) += line + "\n";
      }
    }
  }

  fs::path path;
  std::string prose;
  std::vector<Fence> fences;
};

std::vector<Page> allPages() {
  std::vector<Page> pages;
  for (const char* folder : {OMBRE_ROOT, OMBRE_ROOT "/docs", OMBRE_ROOT "/tests", OMBRE_ROOT "/tools"}) {
    for (const fs::path& file : fs::directory_iterator(folder))
      if (file.extension() == ".md") pages.emplace_back(file);
  }
  return pages;
}

/// What the pattern's first group matches, anywhere in the text.
std::set<std::string> matches(const std::string& text, const char* pattern) {
  const std::regex expression(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
}

std::set<std::string> anchorsOf(const Page& page) {
  std::set<std::string> anchors;
  for (const std::string& heading : matches(page.prose, "\n#+ (.*)")) {
    std::string anchor;
    for (const unsigned char letter : heading) {
      if (std::isalnum(letter) != 0 || letter == '_') anchor += static_cast<char>(std::tolower(letter));
      if (letter == ' ' || letter == '-') anchor += '-';
    }
    anchors.insert(anchor);
  }
  return anchors;
}

}  // namespace

// A page starts among the example shaders, and a block whose first line is `// NAME.EXTENSION` is saved as that file.
TEST_CASE("the commands of each console block print what it shows" * doctest::test_suite("long")) {
  for (const Page& page : allPages()) {
    INFO(page.path.string());
    const ombre::test::Workspace workspace;
    fs::copy(OMBRE_ROOT "/shaders/examples", workspace.path());
    fs::create_directory_symlink(OMBRE_ROOT "/shaders", workspace.path() / "shaders");
    for (const Page::Fence& fence : page.fences) {
      for (const std::string& name : matches(fence.text, R"(^// (\w+\.\w+)\n)")) workspace.write(name, fence.text);
      if (fence.language == "console") workspace.replay(fence.text);
    }
  }
}

TEST_CASE("every link and path leads somewhere") {
  for (const Page& page : allPages()) {
    for (const std::string& link : matches(page.prose, R"(\]\(([^:) ]+)\))")) {
      INFO(page.path.string(), ": ", link);
      const size_t hash = link.find('#');
      const fs::path target = hash == 0 ? page.path : page.path.parent_path() / link.substr(0, hash);
      REQUIRE(fs::exists(target));
      if (hash != std::string::npos) CHECK(anchorsOf(Page(target)).contains(link.substr(hash + 1)));
    }
    for (const std::string& path : matches(page.prose, R"(`((?:include|shaders|source|tests|tools)/[-a-z_./]*)[` ])"))
      CHECK_MESSAGE(fs::exists(fs::path(OMBRE_ROOT) / path), page.path.string(), ": ", path);
  }
}

TEST_CASE_FIXTURE(ombre::test::Workspace, "every option of a command is on its page, or among those that all share") {
  constexpr const char* kOption = "(--[a-z][-a-z]*)";
  const std::string shared = Page(OMBRE_ROOT "/docs/running.md").prose;
  for (const auto& [command, file] : {std::pair<std::string, std::string>{"ombre run", "running.md"},
                                      {"ombre check", "checking.md"},
                                      {"ombre inspect", "debugging.md"}}) {
    const std::set<std::string> known = matches(shared + Page(fs::path(OMBRE_ROOT) / "docs" / file).prose, kOption);
    for (const std::string& option : matches(run(command + " --help").out, kOption))
      CHECK_MESSAGE((option == "--help" || known.contains(option)), option);
  }
}
