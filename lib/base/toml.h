// TOML as tables of settings, so that only one file needs the parser.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "base/params.h"

namespace lensref {

// One [name], or one item of [[name]].
struct TomlTable {
  std::string name;  // Dotted, in lower case; empty for keys that come before any table.
  bool listed = false;
  std::vector<Setting> settings;
  Location where;
};

// The tables and keys of the file at `path`, in the order written. A list of texts is joined with
// commas. A backslash that begins no \\, \" or \u escape is taken for a Windows path's.
std::vector<TomlTable> ParseToml(std::string_view text, const Path& path);

}  // namespace lensref
