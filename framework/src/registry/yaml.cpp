// YAML into a Config. yaml-cpp's own tree accepts duplicate keys, ignores merge keys, loses
// positions and converts numbers by the locale, so only its stream of events is used.
#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "base/lines.hpp"
#include "base/text.hpp"
#include "gpclab/registry/config.hpp"

namespace gpclab {
namespace {

constexpr std::size_t kMostBytes = 10'000'000;
// These count a tree as it unfolds, since a few nested aliases can stand for millions of nodes.
constexpr std::size_t kMostNodes = 1'000'000;
constexpr std::size_t kMostLevels = 100;

Location place(const std::string& source, const YAML::Mark& mark) {
  return {source, mark.line + 1, mark.column + 1};
}

/// Entries from alternating keys and values. Those under `<<` fill in the keys that are not given.
Config make_map(const std::vector<Config>& children, const Location& where) {
  std::vector<Config::Entry> entries;
  std::vector<Config> merged;
  std::set<std::string> keys;
  for (std::size_t i = 0; i + 1 < children.size(); i += 2) {
    const Config& key = children[i];
    // yaml-cpp places an empty value at the next token, which may be lines away.
    const Config value = children[i + 1].is_null() ? Config(key.location()) : children[i + 1];
    if (!keys.insert(key.text()).second) {
      throw InputError(key.location(), fmt::format("the key '{}' appears twice", key.text()));
    }
    if (key.text() == "<<") {
      merged = value.as_list();
    } else {
      entries.push_back({key.text(), value, key.location()});
    }
  }
  for (const Config& base : merged) {
    std::ranges::copy_if(base.entries(), std::back_inserter(entries),
                         [&](const Config::Entry& entry) { return keys.insert(entry.key).second; });
  }
  return Config::map(std::move(entries), where);
}

class TreeBuilder final : public YAML::EventHandler {
 public:
  explicit TreeBuilder(const std::string& source) : source_(source), root_({source}) {}

  [[nodiscard]] const Config& root() const { return root_; }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (documents_++ > 0) {
      throw InputError(place(source_, mark),
                       "unexpected text after the end of the document; check the indentation");
    }
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add({Config(place(source_, mark))}, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    if (!is_utf8(value)) {
      throw InputError(place(source_, mark), "this text is not UTF-8; save the file as UTF-8");
    }
    add({(tag == "?" ? Config::plain : Config::quoted)(value, place(source_, mark))}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto target = anchors_.find(anchor);
    if (target == anchors_.end()) {
      throw InputError(place(source_, mark), "this alias refers to a value that contains it");
    }
    add(target->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(mark, anchor);
  }
  void OnSequenceEnd() override { close(Config::list(open_.back().children, open_.back().where)); }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(mark, anchor);
  }
  void OnMapEnd() override { close(make_map(open_.back().children, open_.back().where)); }

 private:
  struct Tree {
    Config value;
    std::size_t nodes = 1;
    std::size_t levels = 1;
  };
  struct Collection {
    Location where;
    YAML::anchor_t anchor;
    std::vector<Config> children{};
    std::size_t nodes = 1;
    std::size_t levels = 1;
  };

  static void check_limits(const Location& where, std::size_t nodes, std::size_t levels) {
    if (nodes > kMostNodes || levels > kMostLevels) {
      throw InputError(
          where, fmt::format("the document unfolds to more than {} values or {} levels", kMostNodes,
                             kMostLevels));
    }
  }

  void open(const YAML::Mark& mark, YAML::anchor_t anchor) {
    open_.push_back({place(source_, mark), anchor});
    check_limits(open_.back().where, 0, open_.size());
  }

  void close(const Config& value) {
    const Collection done = std::move(open_.back());
    open_.pop_back();
    add({value, done.nodes, done.levels}, done.anchor);
  }

  void add(const Tree& tree, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      anchors_.insert_or_assign(anchor, tree);
    }
    if (open_.empty()) {
      root_ = tree.value;
      return;
    }
    Collection& parent = open_.back();
    parent.children.push_back(tree.value);
    parent.nodes += tree.nodes;
    parent.levels = std::max(parent.levels, tree.levels + 1);
    check_limits(parent.where, parent.nodes, parent.levels);
  }

  std::string source_;
  Config root_;
  int documents_ = 0;
  std::vector<Collection> open_;
  std::map<YAML::anchor_t, Tree> anchors_;
};

}  // namespace

Config Config::parse(std::string_view yaml, const std::string& source) {
  // Without a final line break, an unclosed quote is an error instead of swallowing the rest.
  std::istringstream stream(std::string(yaml.substr(0, yaml.find_last_not_of(" \t\r\n") + 1)));
  TreeBuilder builder(source);
  try {
    YAML::Parser parser(stream);
    parser.HandleNextDocument(builder);
    parser.HandleNextDocument(builder);  // finds any text that the first call left unread
  } catch (const YAML::Exception& error) {
    const bool unclosed = error.msg == YAML::ErrorMsg::EOF_IN_SCALAR;
    throw InputError(place(source, error.mark),
                     "invalid YAML: " + (unclosed ? "a quote is never closed" : error.msg));
  }
  return builder.root();
}

Config Config::load(const std::filesystem::path& file) {
  return parse(read_text(file, kMostBytes), file.string());
}

}  // namespace gpclab
