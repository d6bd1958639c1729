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

  // Null if the object has no such member.
  const Json* find(std::string_view name) const {
    for (const Json& item : items) {
      if (item.key == name) return &item;
    }
    return nullptr;
  }

  const Json& operator[](std::string_view name) const {
    if (const Json* item = find(name)) return *item;
    throw std::runtime_error("the line has no " + std::string(name));
  }

  int integer() const { return std::stoi(text); }
};

class JsonReader {
 public:
  explicit JsonReader(std::string_view line) : rest_(line) {}

  Json read() {
    Json value;
    read_into(value);
    return value;
  }

 private:
  std::string_view rest_;

  void read_into(Json& value) {
    if (skip('"')) {
      read_string(value.text);
    } else if (skip('[')) {
      for (; !skip(']'); skip(',')) read_into(add_item(value));
    } else if (skip('{')) {
      for (; !skip('}'); skip(',')) {
        Json& item = add_item(value);
        skip('"');
        read_string(item.key);
        skip(':');
        read_into(item);
      }
    } else {
      value.text += take(length_before<',', ']', '}', ' '>());
    }
  }

  // Growing one item at a time would take longer than all the reading.
  static Json& add_item(Json& list) {
    std::size_t size = list.items.size();
    if (size == list.items.capacity()) list.items.reserve(size ? 4 * size : 4);
    return list.items.emplace_back();
  }

  template <char... Ends>
  std::size_t length_before() const {
    for (std::size_t count = 0; count < rest_.size(); ++count) {
      if (((rest_[count] == Ends) || ...)) return count;
    }
    throw std::runtime_error("the line is not JSON");
  }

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

  void read_string(std::string& text) {
    while (true) {
      std::string_view part = take(length_before<'"', '\\'>() + 1);
      text.append(part.data(), part.size() - 1);
      if (part.back() == '"') return;
      text += read_escape();
    }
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
