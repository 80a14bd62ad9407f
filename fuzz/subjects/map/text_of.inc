// A different string for each number. Some have sizes on either side of the limits of the small
// string optimisation (15 and 22 bytes), and some share a long prefix or suffix.
std::string text_of(std::int64_t number, char nul) {
  const char* padding = "the-same-long-run-of-bytes-in-many-different-keys";
  std::string digits = number == 0 ? "" : std::to_string(number);
  const int kind = static_cast<int>(number & 15);
  if (kind % 8 == 3) digits.insert(0, 1, nul);
  if (kind % 8 == 5) digits.insert(0, padding);
  if (kind % 8 == 6) digits.append(padding);
  if (kind % 8 == 7) digits.append("\xc3\xa9");
  const std::size_t size = kind == 4 ? 15 : kind == 8 ? 16 : kind == 10 ? 22 : kind == 12 ? 23 : 0;
  if (digits.size() < size) digits.resize(size, '.');
  return digits;
}
