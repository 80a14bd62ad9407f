// A different string for each number. Some have sizes on either side of the limits of the small
// string optimisation (15 and 22 bytes), and some share a long prefix or suffix.
struct NumberText {
  NumberText(std::int64_t number, char nul) {
    const char* padding = "the-same-long-run-of-bytes-in-many-different-keys";
    const int kind = static_cast<int>(number & 15);
    if (kind % 8 == 3) letters[size++] = nul;
    if (kind % 8 == 5) add(padding);
    if (number != 0) add(std::to_string(number).c_str());
    if (kind % 8 == 6) add(padding);
    if (kind % 8 == 7) add("\xc3\xa9");
    while (size < (kind == 4 ? 15U : kind == 8 ? 16U : kind == 10 ? 22U : kind == 12 ? 23U : 0U))
      add(".");
  }
  void add(const char* more) {
    while (*more != 0) letters[size++] = *more++;
  }
  char letters[72];
  std::size_t size = 0;
};
std::string text_of(std::int64_t number, char nul) {
  const NumberText text(number, nul);
  return std::string(text.letters, text.size);
}
