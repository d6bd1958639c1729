// Reads the JSON that the referee writes. It is not meant for text from anywhere else.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace spades {

struct Json {
  std::string key;          // Its name, inside an object.
  std::string text;         // A string's content, or a number, true, false or null as written.
  std::vector<Json> items;  // The members of an array or an object.

  const Json& operator[](std::string_view name) const {
    for (const Json& item : items) {
      if (item.key == name) return item;
    }
    throw std::runtime_error("the line has no " + std::string(name));
  }

  int integer() const { return std::stoi(text); }
};

class JsonReader {
 public:
  explicit JsonReader(std::string_view line) : rest_(line) {}

  Json read() {
    Json value;
    if (skip('"')) {
      value.text = read_string();
    } else if (skip('[')) {
      for (; !skip(']'); skip(',')) value.items.push_back(read());
    } else if (skip('{')) {
      for (; !skip('}'); skip(',')) {
        std::string key = read().text;
        skip(':');
        value.items.push_back(read());
        value.items.back().key = key;
      }
    } else {
      value.text = take(rest_.find_first_of(",]} "));
    }
    return value;
  }

 private:
  std::string_view rest_;

  std::string_view take(std::size_t count) {
    if (count == 0 || count > rest_.size()) throw std::runtime_error("the line is not JSON");
    std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  // Passes over spaces, and then over this character if it comes next.
  bool skip(char wanted) {
    while (!rest_.empty() && rest_[0] == ' ') take(1);
    if (rest_.empty() || rest_[0] != wanted) return false;
    take(1);
    return true;
  }

  std::string read_string() {
    std::string text;
    for (char next; (next = take(1)[0]) != '"';) {
      text += next == '\\' ? read_escape() : std::string(1, next);
    }
    return text;
  }

  std::string read_escape() {
    char letter = take(1)[0];
    std::size_t known = std::string_view("bfnrt").find(letter);
    if (letter != 'u') return {known == std::string_view::npos ? letter : "\b\f\n\r\t"[known]};
    int code = std::stoi(std::string(take(4)), nullptr, 16);
    if (code >> 10 == 0xD800 >> 10) {  // The first half of a surrogate pair.
      int low = std::stoi(std::string(take(6).substr(2)), nullptr, 16);
      code = 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF);
    }
    if (code < 0x80) return {static_cast<char>(code)};
    int more = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;  // UTF-8 bytes after the first.
    std::string bytes{static_cast<char>((0xFF80 >> more) | (code >> 6 * more))};
    while (more--) bytes += static_cast<char>(0x80 | ((code >> 6 * more) & 0x3F));
    return bytes;
  }
};

}  // namespace spades
