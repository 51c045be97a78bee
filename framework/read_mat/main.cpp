// Prints arrays of a MATLAB file side by side as CSV, with a row for each case.
//
//   read-mat FILE MOST_BYTES [VARIABLE]...
//
// Assumptions and errors go to standard error.
#include <fmt/format.h>
#include <hdf5.h>
#include <matio.h>
#include <unistd.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace {

constexpr int kRefused = 2;

[[noreturn]] void refuse(const std::string& cause) {
  std::fputs(cause.c_str(), stderr);
  _exit(kRefused);
}

std::string quoted(const std::string& text) {
  std::string field = "\"";
  for (const char letter : text) {
    field.append(letter == '"' ? 2 : 1, letter);
  }
  return field + '"';
}

/// Calls `use` with the data as a pointer of its own type.
auto with_type(matio_types type, const void* data, const auto& use) {
  switch (type) {
    case MAT_T_DOUBLE:
      return use(static_cast<const double*>(data));
    case MAT_T_SINGLE:
      return use(static_cast<const float*>(data));
    case MAT_T_INT64:
      return use(static_cast<const std::int64_t*>(data));
    case MAT_T_UINT64:
      return use(static_cast<const std::uint64_t*>(data));
    case MAT_T_INT32:
      return use(static_cast<const std::int32_t*>(data));
    case MAT_T_UINT32:
      return use(static_cast<const std::uint32_t*>(data));
    case MAT_T_INT16:
      return use(static_cast<const std::int16_t*>(data));
    case MAT_T_UINT16:
    case MAT_T_UTF16:
      return use(static_cast<const std::uint16_t*>(data));
    case MAT_T_INT8:
      return use(static_cast<const std::int8_t*>(data));
    case MAT_T_UINT8:
    case MAT_T_UTF8:
      return use(static_cast<const std::uint8_t*>(data));
    default:
      refuse("an array has a type of data that cannot be read");
  }
}

std::string number_at(matio_types type, const void* data, std::size_t index) {
  return with_type(type, data,
                   [&](const auto* values) { return fmt::format("{}", values[index]); });
}

/// Returns the rows of a character array as quoted CSV fields.
std::vector<std::string> texts_of(const matvar_t& array) {
  using boost::locale::conv::utf_to_utf;
  const std::size_t rows = array.dims[0];
  std::u32string letters;
  if (array.data_type == MAT_T_UTF8) {
    letters = utf_to_utf<char32_t>(std::string(static_cast<const char*>(array.data), array.nbytes));
  }
  for (std::size_t k = 0; array.data_type != MAT_T_UTF8 && k < rows * array.dims[1]; ++k) {
    letters += with_type(array.data_type, array.data,
                         [&](const auto* values) { return static_cast<char32_t>(values[k]); });
  }
  std::vector<std::string> texts;
  for (std::size_t row = 0; row < rows; ++row) {
    // MATLAB stores UTF-16 code units, so two of them may form one character.
    std::u16string units;
    for (std::size_t k = row; k < letters.size(); k += rows) {
      units += letters[k] > 0xFFFF ? utf_to_utf<char16_t>(letters.substr(k, 1))
                                   : std::u16string(1, letters[k]);
    }
    texts.push_back(quoted(utf_to_utf<char>(units)));
  }
  return texts;
}

/// Wraps a two-dimensional array of numbers, or a list of strings.
class Variable {
 public:
  explicit Variable(matvar_t* array) : array_(array, Mat_VarFree) {}

  [[nodiscard]] std::string name() const { return array_->name != nullptr ? array_->name : ""; }
  [[nodiscard]] std::size_t rows() const { return array_->dims[0]; }
  [[nodiscard]] std::size_t columns() const {
    return array_->class_type == MAT_C_CHAR ? 1 : array_->dims[1];
  }
  [[nodiscard]] bool is_vector() const { return std::min(rows(), columns()) == 1; }

  [[nodiscard]] bool is_table() const {
    const matio_classes kind = array_->class_type;
    // MATLAB keeps the contents of its objects in an array of bytes without a name.
    return !name().empty() && array_->rank == 2 && array_->isComplex == 0 &&
           rows() * columns() > 0 &&
           (kind == MAT_C_CELL || (kind >= MAT_C_CHAR && kind <= MAT_C_UINT64));
  }

  /// Tables, strings, dates and categories are opaque objects, or of no class that matio knows.
  [[nodiscard]] bool is_object() const {
    const matio_classes kind = array_->class_type;
    return kind == MAT_C_OPAQUE || kind == MAT_C_OBJECT || kind == MAT_C_EMPTY;
  }

  void load(mat_t* file, double most_bytes) {
    require_room(most_bytes);
    if (Mat_VarReadDataAll(file, array_.get()) != 0 || array_->data == nullptr) {
      refuse("the MATLAB file is damaged or cut short");
    }
    // A file of version 4 gives the size of a sparse array only once it is read.
    require_room(most_bytes);
    if (array_->class_type == MAT_C_CHAR) {
      texts_ = texts_of(*array_);
    }
  }

  [[nodiscard]] std::string cell(std::size_t i, std::size_t j) const {
    const matvar_t& array = *array_;
    if (array.class_type == MAT_C_CHAR) {
      return texts_[i];
    }
    if (array.class_type == MAT_C_CELL) {
      return item(*Mat_VarGetCell(array_.get(), static_cast<int>(i + j * rows())));
    }
    if (array.class_type != MAT_C_SPARSE) {
      return number_at(array.data_type, array.data, i + j * rows());
    }
    const auto& sparse = *static_cast<const mat_sparse_t*>(array.data);
    const std::span stored(sparse.ir + sparse.jc[j], sparse.ir + sparse.jc[j + 1]);
    const auto found = std::ranges::lower_bound(stored, i);
    return found != stored.end() && *found == i
               ? number_at(array.data_type, sparse.data, &*found - sparse.ir)
               : "0";
  }

 private:
  /// The estimate allows for each value being held as text too.
  void require_room(double most_bytes) const {
    if (32 * static_cast<double>(rows()) * static_cast<double>(columns()) > most_bytes) {
      refuse(fmt::format("{} ({} x {}) does not fit in memory", name(), rows(), columns()));
    }
  }

  [[nodiscard]] std::string item(const matvar_t& item) const {
    const std::size_t size = item.rank == 2 ? item.dims[0] * item.dims[1] : 2;
    if (size == 0) {
      return "NA";
    }
    if (item.class_type == MAT_C_CHAR && item.dims[0] == 1) {
      return texts_of(item)[0];
    }
    if (size > 1 || item.class_type < MAT_C_DOUBLE || item.class_type > MAT_C_UINT64 ||
        item.isComplex != 0) {
      refuse(fmt::format("the cells of '{}' must be strings or single numbers", name()));
    }
    return number_at(item.data_type, item.data, 0);
  }

  std::shared_ptr<matvar_t> array_;
  std::vector<std::string> texts_;
};

std::string listing(const std::vector<Variable>& tables) {
  std::string text;
  for (const Variable& each : tables) {
    text += fmt::format("{}{} ({} x {})", text.empty() ? "" : ", ", each.name(), each.rows(),
                        each.columns());
  }
  return text.empty() ? "no real matrix or list of strings" : text;
}

/// matio reports a truncated file only through its log, and then carries on. It also logs what it
/// does not understand of a variable of version 7.3, which matters only if that variable is needed.
struct Log {
  static inline bool is_fatal = false;
  static inline bool has_messages = false;
};

struct Contents {
  std::vector<Variable> tables{};
  bool has_objects = false;
  /// If false, the file may have further arrays.
  bool is_complete = true;

  explicit Contents(mat_t* file) {
    while (matvar_t* const array = Mat_VarReadNextInfo(file)) {
      const Variable found(array);
      has_objects = has_objects || found.is_object();
      if (found.is_table()) {
        tables.push_back(found);
      }
    }
    is_complete = !Log::has_messages;
  }

  [[nodiscard]] std::string text() const {
    return fmt::format(
        "the file has {}{}{}", listing(tables), has_objects ? kObjects : "",
        is_complete ? ""
                    : ", and the rest is damaged, cut short, or of a kind that cannot be listed");
  }

  static constexpr const char* kObjects =
      ", beside objects such as tables, strings or dates, which cannot be read unless they are "
      "saved as matrices or with cellstr";
};

/// matio cannot get past a function handle in a file of version 7.3, even to an array that it is
/// asked for by name. So this opens a temporary file, which has links to just those arrays.
mat_t* open_links_to(const char* path, std::span<char*> names) {
  std::string links = std::filesystem::temp_directory_path() / "gpclab-XXXXXX";
  const int descriptor = mkstemp(links.data());
  if (descriptor < 0) {
    refuse("cannot create a temporary file");
  }
  close(descriptor);
  Mat_Close(Mat_CreateVer(links.c_str(), nullptr, MAT_FT_MAT73));
  const hid_t file = H5Fopen(links.c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
  for (const std::string& name : std::set<std::string>(names.begin(), names.end())) {
    H5Lcreate_external(std::filesystem::absolute(path).c_str(), name.c_str(), file, name.c_str(),
                       H5P_DEFAULT, H5P_DEFAULT);
  }
  H5Fclose(file);
  mat_t* const opened = Mat_Open(links.c_str(), MAT_ACC_RDONLY);
  unlink(links.c_str());
  return opened;
}

std::vector<Variable> named_arrays(const Contents& contents, std::span<char*> names) {
  std::vector<Variable> chosen;
  for (const char* name : names) {
    const auto found = std::ranges::find(contents.tables, name, &Variable::name);
    if (found == contents.tables.end()) {
      refuse(fmt::format("there is no array '{}'; {}", name, contents.text()));
    }
    chosen.push_back(*found);
  }
  return chosen;
}

/// Returns the only array, or the features followed by their targets.
std::vector<Variable> guessed_arrays(const Contents& contents) {
  std::vector<Variable> chosen;
  std::ranges::copy_if(contents.tables, std::back_inserter(chosen),
                       [](const Variable& each) { return each.rows() * each.columns() > 1; });
  const auto target_rank = [](const Variable& each) {
    return !each.is_vector()                                                ? 0
           : each.name() == "y" || each.name() == "Y" || each.name() == "t" ? 2
                                                                            : 1;
  };
  std::ranges::sort(chosen, {}, target_rank);
  if (!contents.is_complete || chosen.empty() || chosen.size() > 2 ||
      (chosen.size() == 2 && target_rank(chosen[0]) == target_rank(chosen[1]))) {
    refuse(fmt::format("{}; list the features and then the target with the option 'variables'",
                       contents.text()));
  }
  return chosen;
}

/// Returns the number of cases, which is the size that all the arrays share. Rows are preferred to
/// columns.
std::size_t case_count(const std::vector<Variable>& chosen) {
  for (const std::size_t count : {chosen[0].rows(), chosen[0].columns()}) {
    if ((count > 1 || chosen.size() == 1) && std::ranges::all_of(chosen, [&](const Variable& each) {
          return each.rows() == count || each.columns() == count;
        })) {
      return count;
    }
  }
  refuse(fmt::format("these arrays have no number of cases in common: {}", listing(chosen)));
}

void print(const std::vector<Variable>& chosen, std::size_t cases) {
  const auto print_row = [&](const auto& cell) {
    std::string row;
    for (const Variable& each : chosen) {
      const bool transposed = each.rows() != cases;
      const std::size_t width = transposed ? each.rows() : each.columns();
      for (std::size_t j = 0; j < width; ++j) {
        row.append(cell(each, transposed, j, width)).append(",");
      }
    }
    row.back() = '\n';
    fmt::print("{}", row);
  };
  print_row([](const Variable& each, bool /*transposed*/, std::size_t j, std::size_t width) {
    return quoted(width == 1 ? each.name() : each.name() + std::to_string(j + 1));
  });
  for (std::size_t i = 0; i < cases; ++i) {
    print_row([&](const Variable& each, bool transposed, std::size_t j, std::size_t /*width*/) {
      return transposed ? each.cell(j, i) : each.cell(i, j);
    });
  }
}

}  // namespace

int main(int count, char** words) {
  if (count < 3) {
    refuse("usage: read-mat FILE MOST_BYTES [VARIABLE]...\n");
  }
  Mat_LogInitFunc("read-mat", [](int /*level*/, auto* message) {
    Log::has_messages = true;
    if (Log::is_fatal) {
      refuse(fmt::format("the MATLAB file is damaged or cut short ({})", message));
    }
  });
  mat_t* file = Mat_Open(words[1], MAT_ACC_RDONLY);
  if (file == nullptr) {
    refuse("this is not a MATLAB file, or it is damaged");
  }
  const std::span names(words + 3, words + count);
  Contents contents(file);
  if (!contents.is_complete && !names.empty()) {
    // In the older versions, matio would read the missing end of an array as zeros.
    if (Mat_GetVersion(file) != MAT_FT_MAT73) {
      refuse(contents.text());
    }
    if (mat_t* const linked = open_links_to(words[1], names)) {
      contents.tables = Contents(linked).tables;
      Mat_Close(std::exchange(file, linked));
    }
  }
  std::vector<Variable> chosen =
      names.empty() ? guessed_arrays(contents) : named_arrays(contents, names);
  Log::is_fatal = true;
  for (Variable& each : chosen) {
    each.load(file, std::stod(words[2]));
  }
  const std::size_t cases = case_count(chosen);
  const bool is_transposed = chosen[0].rows() != cases && !chosen[0].is_vector();
  if (count == 3 && is_transposed) {
    fmt::print(stderr, "took the columns of {} as the cases, to match {}", listing({chosen[0]}),
               listing({chosen[1]}));
  }
  // The labels may well be among the objects.
  if (count == 3 && contents.has_objects) {
    fmt::print(stderr, "{}{}", is_transposed ? "; " : "", contents.text());
  }
  print(chosen, cases);
  Mat_Close(file);
  return std::fflush(stdout) == 0 ? 0 : 1;
}
