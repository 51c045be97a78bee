#include "study/store/json_parser.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace gpclab {
namespace {

/// Builds a document from the events of the library's parser. The library's own builder has no
/// limit on nesting, and copies all the values of an object each time that it grows.
class JsonBuilder final : public nlohmann::json_sax<Json> {
 public:
  explicit JsonBuilder(bool is_record) : is_record_(is_record) {}

  Json parse(std::string_view text) && {
    open_.emplace_back();
    Json::sax_parse(text, this);
    return std::move(open_.at(0).values.at(0));
  }

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add_number(value); }
  bool number_unsigned(number_unsigned_t value) override { return add_number(value); }
  bool number_float(number_float_t value, const string_t& /*text*/) override {
    return add_number(value);
  }
  bool string(string_t& value) override {
    return matrix_ ? add_number(std::stod(value)) : add(value);
  }
  bool binary(binary_t& /*value*/) override { return false; }

  bool start_object(std::size_t /*size*/) override { return open(); }
  bool key(string_t& name) override {
    open_.back().keys.push_back(name);
    return true;
  }
  bool end_object() override {
    auto [keys, values] = close();
    Json object = large_object(keys.size());
    for (std::size_t k = 0; k < keys.size(); ++k) {
      object[keys[k]] = std::move(values[k]);
    }
    return add(std::move(object));
  }

  bool start_array(std::size_t /*size*/) override {
    if (matrix_) {
      require(!std::exchange(matrix_->is_in_row, true));
    } else if (starts_matrix()) {
      matrix_.emplace();
    } else {
      open();
    }
    return true;
  }
  bool end_array() override {
    if (!matrix_) {
      return add(std::move(close().values));
    }
    PackedMatrix& matrix = *matrix_;
    if (std::exchange(matrix.is_in_row, false)) {
      matrix.row_bytes = matrix.rows == 0 ? matrix.bytes.size() : matrix.row_bytes;
      require(matrix.bytes.size() == ++matrix.rows * matrix.row_bytes);
      return true;
    }
    // The subtype of a binary value holds the number of rows.
    Json packed = Json::binary(std::move(matrix.bytes), matrix.rows);
    matrix_.reset();
    return add(std::move(packed));
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    throw std::invalid_argument(error.what());
  }

 private:
  /// An array has no keys.
  struct Container {
    std::vector<std::string> keys;
    Json::array_t values;
  };
  struct PackedMatrix {
    /// These are the numbers, row by row.
    std::vector<std::uint8_t> bytes;
    std::size_t rows;
    std::size_t row_bytes;
    bool is_in_row;
  };

  static void require(bool holds) {
    if (!holds) {
      throw std::invalid_argument("a matrix is not a list of equally long rows of numbers");
    }
  }

  [[nodiscard]] bool starts_matrix() const {
    if (!is_record_ || open_.size() < 2 || open_[1].keys.empty()) {
      return false;
    }
    const std::string& field = open_[1].keys.back();
    return open_.size() == 2
               ? field == "train_targets" || field == "test_targets"
               : open_.size() == 3 && (field == "prediction" || field == "leave_one_out");
  }

  bool open() {
    constexpr std::size_t kMostLevels = 200;
    require(!matrix_);
    if (open_.size() > kMostLevels) {
      throw std::invalid_argument("the JSON is nested too deeply");
    }
    open_.emplace_back();
    return true;
  }

  Container close() {
    Container last = std::move(open_.back());
    open_.pop_back();
    return last;
  }

  bool add(Json value) {
    require(!matrix_);
    open_.back().values.push_back(std::move(value));
    return true;
  }

  template <class Number>
  bool add_number(Number value) {
    if (!matrix_) {
      return add(value);
    }
    require(matrix_->is_in_row);
    const auto bytes =
        std::bit_cast<std::array<std::uint8_t, sizeof(double)>>(static_cast<double>(value));
    matrix_->bytes.insert(matrix_->bytes.end(), bytes.begin(), bytes.end());
    return true;
  }

  bool is_record_;
  /// The first holds the document, and each of the others lies in the one before it.
  std::vector<Container> open_;
  std::optional<PackedMatrix> matrix_;
};

}  // namespace

Json parse_json(std::string_view text) { return JsonBuilder(false).parse(text); }

Json parse_record_json(std::string_view text) { return JsonBuilder(true).parse(text); }

Matrix unpack_matrix(const Json& packed) {
  const Json::binary_t& bytes = packed.get_binary();
  const std::size_t rows = bytes.subtype();
  Matrix transposed(rows > 0 ? bytes.size() / sizeof(double) / rows : 0, rows);
  std::ranges::copy(bytes, reinterpret_cast<std::uint8_t*>(transposed.data()));
  return transposed.transpose();
}

}  // namespace gpclab
