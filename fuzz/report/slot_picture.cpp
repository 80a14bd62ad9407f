// Draws each part of a table as a row of slots. Arrows below the row follow chains or, in a table
// that has none, lead from where a key hashes to where it lies.
#include <algorithm>
#include <cmath>

#include "tablefuzz/report/snapshot.h"

namespace tablefuzz::report {
namespace {

// In pixels.
constexpr double row_width = 730;
constexpr double widest_cell = 90;
constexpr double cell_top = 14;
constexpr double cell_height = 38;
constexpr double cell_bottom = cell_top + cell_height;
constexpr double cell_margin = 2;
constexpr double gap_width = 14;  // where slots are left out
constexpr double letter_width = 7.3;
constexpr double deepest_arrow = 30;

constexpr std::array mark_names{"", "moved", "emptied", "overwritten", "added"};

class RowPicture {
 public:
  // Array slots are numbered by their keys, from 1.
  RowPicture(const Part& part, std::size_t first_number)
      : part_(part), first_number_(first_number) {
    std::size_t gaps = 0;
    std::size_t expected = 0;
    for (const Cell& cell : part.cells) {
      gaps += cell.index != expected ? 1 : 0;
      gaps_before_.push_back(gaps);
      expected = cell.index + 1;
    }
    ends_early_ = expected != part.slots;
    const double gap_room = gap_width * static_cast<double>(gaps + (ends_early_ ? 1 : 0));
    const auto cells = static_cast<double>(part.cells.size());
    cell_width_ = std::min(widest_cell, (row_width - gap_room) / cells);
    width_ = cell_width_ * cells + gap_room;
  }

  Html draw() {
    const std::vector<Cell>& cells = part_.cells;
    const bool chained =
        std::any_of(cells.begin(), cells.end(), [](const Cell& cell) { return cell.next >= 0; });
    for (std::size_t place = 0; place < cells.size(); ++place) {
      if (gaps_before_[place] > (place == 0 ? 0 : gaps_before_[place - 1]))
        draw_gap(left_of(place) - gap_width);
      draw_cell(place);
      const Cell& cell = cells[place];
      const auto index = static_cast<std::int64_t>(cell.index);
      if (cell.next >= 0) draw_arrow(index, cell.next, "chain");
      if (!chained && cell.home >= 0 && cell.home != index) draw_arrow(cell.home, index, "probe");
    }
    if (ends_early_) draw_gap(width_ - gap_width);
    return Html().add("<svg width='{0}' viewBox='0 0 {0} {1}'>{2}</svg>", {width_, height_, body_});
  }

 private:
  double left_of(std::size_t place) const {
    return cell_width_ * static_cast<double>(place) +
           gap_width * static_cast<double>(gaps_before_[place]);
  }

  // The middle of the slot or, if it is left out, of the gap that stands for it.
  double middle_of(std::int64_t index) const {
    for (std::size_t place = 0; place < part_.cells.size(); ++place) {
      const auto shown = static_cast<std::int64_t>(part_.cells[place].index);
      if (shown == index) return left_of(place) + cell_width_ / 2;
      if (shown > index) return left_of(place) - gap_width / 2;
    }
    return width_ - gap_width / 2;
  }

  std::string fitted(const std::string& text) const {
    const auto room = static_cast<std::size_t>((cell_width_ - 3 * cell_margin) / letter_width);
    return text.size() <= room ? text : clipped(text, room - 1);
  }

  Html tooltip(const Cell& cell) const {
    Html text = Html().add("slot {}: ", {cell.index + first_number_});
    if (cell.key.empty()) return text.add("empty");
    text.add(cell.value.empty() ? "{}, cleared" : "{} = {}", {cell.key, cell.value});
    if (cell.home >= 0) text.add("; hashes to slot {}", {cell.home});
    if (cell.next >= 0) text.add("; chained to slot {}", {cell.next});
    return text;
  }

  void draw_cell(std::size_t place) {
    const Cell& cell = part_.cells[place];
    std::string classes = cell.key.empty() ? "unused" : cell.value.empty() ? "cleared" : "live";
    if (cell.mark != Mark::none) (classes += ' ') += mark_names[static_cast<int>(cell.mark)];
    if (cell.asked) classes += " asked";
    if (cell.repeated) classes += " repeated";
    const double middle = left_of(place) + cell_width_ / 2;
    body_.add(
        "<g class='{}'><title>{}</title><rect x='{}' y='{}' width='{}' height='{}' rx='5'/>"
        "<text class='index' x='{}' y='{}'>{}</text>",
        {classes, tooltip(cell), left_of(place) + cell_margin, cell_top,
         cell_width_ - 2 * cell_margin, cell_height, middle, cell_top - 4,
         cell.index + first_number_});
    if (!cell.key.empty()) {
      body_.add(
          "<text class='key' x='{0}' y='{1}'>{2}</text><text class='value' x='{0}' y='{3}'>{4}"
          "</text>",
          {middle, cell_top + 16, fitted(cell.key), cell_top + 31, fitted(cell.value)});
    }
    body_.add("</g>");
  }

  void draw_gap(double left) {
    body_.add("<text class='index' x='{}' y='{}'>⋯</text>",
              {left + gap_width / 2, cell_top + cell_height / 2 + 3});
  }

  void draw_arrow(std::int64_t from, std::int64_t to, const char* kind) {
    // The two ends are set apart, so that an arrow which leaves a slot does not hide the head of
    // one that arrives there.
    const double apart = middle_of(to) < middle_of(from) ? -5 : 5;
    const double start = middle_of(from) + apart;
    const double end = middle_of(to) - apart;
    const double depth = std::min(deepest_arrow, 14 + std::abs(end - start) / 16);
    body_.add(
        "<path class='{0}' d='M{1} {3}C{1} {4} {2} {4} {2} {5}'/>"
        "<path class='head' d='M{2} {3}l-3.5 7h7z'/>",
        {kind, start, end, cell_bottom + 1, cell_bottom + depth + 4, cell_bottom + 7});
    height_ = std::max(height_, cell_bottom + depth + 2);
  }

  const Part& part_;
  std::size_t first_number_;
  std::vector<std::size_t> gaps_before_;  // for each cell
  bool ends_early_ = false;
  double cell_width_ = 0;
  double width_ = 0;
  double height_ = cell_bottom + 2;
  Html body_;
};

Html part_picture(const char* name, const Part& part, std::size_t first_number) {
  if (part.slots == 0 && part.slots_before == 0) return {};
  Html caption =
      Html().add("{}{} in {}", {name, grouped(part.entries), counted(part.slots, "slot")});
  if (part.slots != part.slots_before && part.slots_before != 0) {
    caption.add(" <b>{} from {}</b>",
                {part.slots > part.slots_before ? "grew" : "shrank", grouped(part.slots_before)});
  }
  return Html().add("<figure><figcaption>{}</figcaption>{}</figure>",
                    {caption, part.slots == 0 ? Html() : RowPicture(part, first_number).draw()});
}

}  // namespace

Html slot_picture(const Snapshot& snapshot) {
  Html picture = part_picture("array: ", snapshot.array, 1);
  picture += part_picture(picture.markup().empty() ? "" : "hash: ", snapshot.hash, 0);
  return picture;
}

}  // namespace tablefuzz::report
