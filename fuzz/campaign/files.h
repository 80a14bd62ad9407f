// Writing files so that a kill or a full disk never leaves half of one.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace tablefuzz {

// Also makes the folders above it. Throws std::system_error.
void make_folder(const std::filesystem::path& folder);

// Makes the folders above the file. After a kill or a full disk the file is whole or as it was.
// Only a `durable` file is also sure to outlast a power cut. Throws std::system_error.
void write_file(const std::filesystem::path& file, std::string_view contents, bool durable = true);

// A hash of the contents, in up to 16 hexadecimal digits. It is the same in every release.
std::string digest(std::string_view contents, std::size_t digits);

// The bytes, with U+FFFD for each that is not UTF-8, since JSON, XML and HTML hold only text.
std::string as_utf8(std::string_view bytes);

}  // namespace tablefuzz
