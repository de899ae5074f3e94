#include "reference/hough_segments.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <map>
#include <numbers>
#include <optional>
#include <string>
#include <tuple>

namespace muster::tests::reference {
namespace {

using number = std::int64_t;

struct settings {
  number tolerance, max_gap, least_votes, step, least_seed_votes;
  double min_length;
};

settings settings_of(const hough_segments_options& options) {
  const auto gap = static_cast<number>(std::min(options.max_gap, 65'535.0));
  const number votes = std::clamp<number>(options.votes, 1, 65'535) + 1;
  const double rows =
      std::max(std::floor(options.min_length / std::numbers::sqrt2) + 1, 1.0 * std::max(votes, gap + 1));
  number step = 16;
  while (step > 4 && static_cast<double>(step) > rows) step /= 2;
  return {static_cast<number>(std::clamp(options.grid.rho_step, 1.25, 8.0) * 256),
          gap,
          votes,
          step,
          std::max<number>(std::min(votes / 2, 2 * step / (gap + 2)), 2),
          options.min_length};
}

// The column is (start + slope × row) / 2²⁴.
struct path {
  number start, slope, first = 0, last = 0;

  [[nodiscard]] number at(number row) const { return (start + slope * row) >> 16; }  // in 256ths
  [[nodiscard]] number column(number row) const { return (at(row) + 128) >> 8; }
  [[nodiscard]] number rows() const { return last - first + 1; }
};

struct sight {
  number row = 0, column = 0, twice_middle = 0, distance = 9999, middle_distance = 9999;
  number crowded = 0, runs = 0;
  bool left = false, right = false, hit = false, centred = false;
};

struct view {
  std::vector<sight> rows;
  number tolerance = 0, crowded = 0, runs = 0;

  [[nodiscard]] bool centred(number index, number eighths = 8) const {
    return rows[index].hit && rows[index].middle_distance <= eighths * tolerance / 8;
  }
};

// The image, or its transpose.
struct plane {
  const picture<std::uint8_t>* edges;
  bool flat;
  number rows = flat ? edges->width : edges->height;
  number columns = flat ? edges->height : edges->width;

  [[nodiscard]] point pixel(number row, number column) const {
    return {static_cast<int>(flat ? row : column), static_cast<int>(flat ? column : row)};
  }

  [[nodiscard]] bool is_set(number row, number column) const {
    const point at = pixel(row, column);
    return row >= 0 && row < rows && column >= 0 && column < columns && edges->at(at.x, at.y) != 0;
  }

  [[nodiscard]] sight look_along_row(const path& line, number row) const {
    const number origin = line.column(row) - 16;
    std::array<bool, 33> set{};
    sight seen{.row = row};
    for (number place = 0; place < 32; ++place) {
      set[place] = is_set(row, origin + place);
      const number distance = std::abs((origin + place) * 256 - line.at(row));
      if (!set[place] || distance > seen.distance) continue;
      seen.distance = distance;
      seen.column = origin + place;
    }
    if (seen.distance == 9999) return seen;
    number low = seen.column - origin;
    number high = low;
    while (low > 0 && set[low - 1]) --low;
    while (set[high + 1]) ++high;
    seen.twice_middle = 2 * origin + low + high;
    if (high - low < 8) {
      seen.middle_distance = std::abs(seen.twice_middle * 128 - line.at(row));
      if (seen.distance <= 256) std::fill(&set[low], &set[high + 1], false);
    }
    for (number place = 0; place < 32; ++place) {
      if (std::abs(place - 16) <= 2) continue;
      seen.crowded += set[place] || set[place + 1] ? 1 : 0;
      seen.runs += set[place] && (place == 0 || !set[place - 1]) ? 1 : 0;
    }
    seen.left = set[13] || set[14];
    seen.right = set[18] || set[19];
    return seen;
  }

  // At most 32 rows.
  [[nodiscard]] view look(const path& line, number tolerance, number first, number direction,
                          number count) const {
    count = std::min<number>(count, 32);
    const number middle = line.column(first + count / 2 * direction);
    const number cut_off = std::max<number>(16 - middle, 0) + std::max<number>(middle + 16 - columns, 0);
    view seen;
    for (number index = 0; index < count; ++index) {
      seen.rows.push_back(look_along_row(line, first + index * direction));
      seen.crowded += seen.rows.back().crowded;
      seen.runs += seen.rows.back().runs;
    }
    seen.crowded = seen.crowded * 27 / std::max<number>(27 - cut_off, 13);
    seen.runs = seen.runs * 27 / std::max<number>(27 - cut_off, 13);
    const number growth = (line.slope >> 16) * (line.slope >> 16) * 110 / 65'536;
    seen.tolerance = std::min<number>(tolerance + growth * tolerance / 256, 14 * 256);
    while (seen.tolerance > 256 && seen.crowded * seen.tolerance > 27 * count * 64)
      seen.tolerance = std::max<number>(seen.tolerance * 3 / 4, 256);
    for (sight& each : seen.rows) {
      each.hit = each.distance <= seen.tolerance;
      each.centred = each.middle_distance <= seen.tolerance;
    }
    return seen;
  }
};

struct seed {
  number serial, window_row, column, slope;  // the slope is in 32nds
};

// 64 columns, with two empty ones on each side.
struct window {
  std::vector<std::array<bool, 68>> set;
  number rows = std::ssize(set);

  void keep_middles(const plane& image, number first_row, number first_column) {
    for (number row = 0; row < rows; ++row) {
      for (number low = 0, end = 0; low < 64; low = ++end) {
        while (end < 64 && image.is_set(first_row + row, first_column + end)) ++end;
        if (end > low && end - low <= 8)
          set[row][2 + (low + end - 1) / 2] = set[row][2 + (low + end) / 2] = true;
      }
    }
  }

  [[nodiscard]] number place(number slope, number offset, number row) const {
    return 18 + offset + ((slope * (2 * row + 1 - rows) + 32) >> 6);
  }

  [[nodiscard]] number votes(number slope, number offset) const {
    number count = 0;
    for (number row = 0; row < rows; ++row) {
      const number at = place(slope, offset, row);
      count += set[row][at] || set[row][at + 1] ? 1 : 0;
    }
    return count;
  }

  // Votes, slope and offset.
  [[nodiscard]] std::array<number, 3> peak() const {
    std::map<number, std::map<number, number>> lines;
    for (number slope = -31; slope <= 31; slope += 2) {
      for (number offset = 0; offset < 32; ++offset) lines[votes(slope, offset)].emplace(slope, offset);
    }
    const auto& [most, tied] = *lines.rbegin();
    const auto chosen = tied.lower_bound((tied.begin()->first + tied.rbegin()->first + 62) / 4 * 2 - 31);
    return {most, chosen->first, chosen->second};
  }

  [[nodiscard]] number places() const {
    number count = 0;
    for (const auto& row : set) {
      for (number at = 2; at < 66; ++at) count += row[at] || row[at + 1] ? 1 : 0;
    }
    return count;
  }

  [[nodiscard]] bool stands_out(number count) const {
    if (5 * places() > 4 * 64 * rows) return false;
    const number others = std::max<number>(places() - 2 * count, 0);
    const number excess = 64 * count - others;
    return 8 * count >= 7 * rows ||
           (excess > 0 && excess * excess * rows >= (rows == 32 ? 36 : 18) * others * (64 * rows - others));
  }

  void erase(number slope, number offset) {
    for (number row = 0; row < rows; ++row) {
      const number at = place(slope, offset, row);
      const auto before = set[row];
      for (const number voter : {at, at + 1}) {
        if (before[voter]) std::fill_n(&set[row][voter - 1], 3, false);
      }
    }
  }
};

// `serial` counts 12 for each window.
std::vector<seed> seeds_of(const plane& image, const settings& rules, number& serial) {
  std::vector<seed> seeds;
  for (number window_row = 0; (window_row - 1) * rules.step < image.rows; ++window_row) {
    for (number column = 0; column < image.columns; column += 32, serial += 12) {
      window pixels{std::vector<std::array<bool, 68>>(2 * rules.step)};
      pixels.keep_middles(image, (window_row - 1) * rules.step, column - 16);
      for (number slot = 0; slot < 12 && pixels.places() > 0; ++slot) {
        const auto [votes, slope, offset] = pixels.peak();
        if (votes < rules.least_seed_votes || !pixels.stands_out(votes)) break;
        const number alongside = std::min(pixels.votes(slope, offset - 2), pixels.votes(slope, offset + 2));
        if (3 * alongside <= votes || 8 * votes >= 7 * pixels.rows)
          seeds.push_back({serial + slot, window_row, column + offset, slope});
        pixels.erase(slope, offset);
      }
    }
  }
  return seeds;
}

struct follower {
  const plane& image;
  const settings& rules;
  const std::vector<seed>& seeds;
  seed start;
  number middle = start.window_row * rules.step;
  path line{((2 * start.column + 1) << 23) - start.slope * (1 << 18) * (2 * middle - 1),
            start.slope * (1 << 19)};
  std::vector<sight> points = {};

  void refit() {
    if (points.size() < 2) return;
    number alongs = 0;
    number acrosses = 0;
    double squares = 0;
    double products = 0;
    for (const sight& each : points) {
      const number along = each.row - middle;
      const number across = each.twice_middle - 2 * start.column;
      alongs += along;
      acrosses += across;
      squares += static_cast<double>(along * along);
      products += static_cast<double>(along * across);
    }
    const auto count = static_cast<double>(points.size());
    const auto covariance = static_cast<float>(count * products - static_cast<double>(alongs * acrosses));
    const auto variance = static_cast<float>(count * squares - static_cast<double>(alongs * alongs));
    line.slope = static_cast<number>(std::clamp(covariance / (2 * variance), -1.25F, 1.25F) * 0x1p24F);
    const float offset =
        static_cast<float>(acrosses * (1 << 23) - alongs * line.slope) / static_cast<float>(count);
    line.start = (start.column << 24) + static_cast<number>(offset) - line.slope * middle;
  }

  [[nodiscard]] bool has_seed(number window_row, number column) const {
    const auto found = std::ranges::find_if(
        seeds, [&](const seed& each) { return each.window_row == window_row && each.column == column; });
    return found != seeds.end() && column < image.columns &&
           2 * std::abs(8 * found->slope - (line.slope >> 16)) * rules.step <= 3 * 256;
  }

  [[nodiscard]] bool gives_way(number first_row, number last_row) const {
    const number first = (first_row + rules.step - 1) / rules.step;
    const number last = last_row / rules.step;
    number spacing = 1;
    while (last - first >= 32 * spacing) spacing *= 2;
    std::array<int, 2> seniors{};
    for (number other = last - last % spacing; other >= first; other -= spacing) {
      if (other == start.window_row) continue;
      number bit = 1;
      while ((other & bit) == (start.window_row & bit)) bit *= 2;
      const number column = ((line.at(other * rules.step - 1) + line.at(other * rules.step)) / 2 + 128) >> 8;
      if ((other & bit) == 0 && (has_seed(other, column - 1) || has_seed(other, column)))
        ++seniors[other > start.window_row ? 1 : 0];
    }
    return (seniors[0] > 0 && seniors[1] > 0) || seniors[0] + seniors[1] >= 3;
  }

  bool settle() {
    const view seen = image.look(line, 256, middle - rules.step, 1, 2 * rules.step);
    std::vector<number> hits;
    for (number index = 0; index < 2 * rules.step; ++index) {
      if (!seen.centred(index)) continue;
      points.push_back(seen.rows[index]);
      hits.push_back(seen.rows[index].row);
    }
    if (hits.empty()) return false;
    refit();
    points.clear();
    const auto too_far = [&](number a, number b) { return b - a - 1 > rules.max_gap; };
    const bool spans = hits.back() - hits.front() == 2 * rules.step - 1 &&
                       8 * std::ssize(hits) >= 14 * rules.step &&
                       std::ranges::adjacent_find(hits, too_far) == hits.end();
    if (spans && gives_way(middle - rules.step, middle + rules.step)) return false;
    std::vector<number> joined = hits;
    std::erase_if(joined, [&](number row) {
      return std::ranges::count(hits, row - 1) + std::ranges::count(hits, row + 1) == 0;
    });
    line.first = std::ranges::min(2 * joined.size() > hits.size() ? joined : hits, {},
                                  [&](number row) { return std::abs(row - middle); });
    line.last = line.first - 1;
    return true;
  }

  // Returns whether there may be more.
  bool extend(number& end, number direction) {
    const number reach = std::min(direction > 0 ? image.rows - 1 - end : end, rules.max_gap + 32);
    number missed = 0;
    number gain = 0;
    for (number passed = 0; passed < reach && missed <= rules.max_gap; passed += 32) {
      const number doubt = missed < 32 ? 0 : std::min<number>(512 * missed / (line.rows() + 1), 512);
      const view seen =
          image.look(line, rules.tolerance + doubt, end + (passed + 1) * direction, direction, 32);
      const number chance = seen.crowded * seen.tolerance / 256;
      std::vector<number> gains{0};
      for (const sight& each : seen.rows) {
        const bool counts = each.hit && missed <= rules.max_gap;
        missed = counts ? 0 : missed + 1;
        gain += (counts ? 2 * 864 : 0) - std::min(3 * chance, 864 + chance + chance / 16);
        gains.push_back(counts ? gain : 0);
      }
      const number taken = std::ranges::max_element(gains) - gains.begin();
      if (taken == 0) continue;
      for (number index = 0; index < taken; ++index) {
        if (seen.centred(index)) points.push_back(seen.rows[index]);
      }
      end = seen.rows[taken - 1].row;
      return missed <= rules.max_gap;
    }
    return false;
  }

  bool follow() {
    if (!settle()) return false;
    std::map<number, number> stops;
    for (number rows_to_ask_at = 3 * rules.step;;) {
      const number before = line.rows();
      for (const number direction : {1, -1}) {
        number& end = direction > 0 ? line.last : line.first;
        if (stops.contains(direction) && std::abs(line.at(end) - stops[direction]) <= 64) continue;
        stops.erase(direction);
        if (!extend(end, direction)) stops[direction] = line.at(end);
      }
      if (line.rows() == before) return before > 1;
      if (line.rows() >= rules.step) refit();
      if (line.rows() < rows_to_ask_at) continue;
      if (gives_way(line.first, line.last)) return false;
      rows_to_ask_at = line.rows() * 3 / 2;
    }
  }
};

struct candidate {
  plane image;
  path line;
  segment item;
  std::vector<sight> hits;
  std::pair<number, number> claim;
};

// The row and column.
std::optional<std::pair<number, number>> end_of(const plane& image, const settings& rules, const path& line,
                                                number inward) {
  const view seen =
      image.look(line, rules.tolerance, inward > 0 ? line.first : line.last, inward, line.rows());
  std::string marks;
  for (const sight& each : seen.rows) marks += each.hit ? '#' : '.';
  if (marks.find('#') == std::string::npos) return std::nullopt;
  const std::size_t run = marks.find("###");
  const bool has_specks = seen.crowded > 0 && run != std::string::npos && marks.find("######") == run &&
                          std::ranges::count(marks.substr(0, run), '#') <= 5;
  const sight& end = seen.rows[has_specks ? run : marks.find('#')];
  return std::pair{end.row, end.distance <= 160
                                ? end.column
                                : std::clamp<number>(line.column(end.row), 0, image.columns - 1)};
}

std::optional<candidate> measure(const plane& image, const settings& rules, path line) {
  const auto is_long = [&](number along, number across) {
    return along + 1 >= rules.least_votes &&
           static_cast<double>(along * along + across * across) >= rules.min_length * rules.min_length;
  };
  if (!is_long(line.rows() - 1, std::abs(line.at(line.last) - line.at(line.first)) / 256 + 2))
    return std::nullopt;
  const auto first = end_of(image, rules, line, 1);
  const auto last = end_of(image, rules, line, -1);
  if (!first || !last) return std::nullopt;
  line.first = first->first;
  line.last = last->first;
  const number rows = line.rows();
  const number across = std::abs(last->second - first->second);
  if (!is_long(rows - 1, across) || across > rows) return std::nullopt;

  std::vector<sight> hits;
  number close = 0;
  number clutter = 0;
  std::array<number, 2> alongside{};
  for (number row = line.first; row <= line.last; row += 32) {
    const view seen = image.look(line, rules.tolerance, row, 1, line.last - row + 1);
    std::ranges::copy_if(seen.rows, std::back_inserter(hits), &sight::hit);
    for (number index = 0; index < std::ssize(seen.rows); ++index) close += seen.centred(index, 5) ? 1 : 0;
    alongside[0] += std::ranges::count_if(seen.rows, &sight::left);
    alongside[1] += std::ranges::count_if(seen.rows, &sight::right);
    clutter += seen.runs * seen.tolerance;
  }
  const number votes = std::ssize(hits);
  const number chance = clutter * 20 / (27 * 256);
  const number excess = 16 * close - chance;
  const bool is_doubtful =
      (4 * chance > rows && 7 * close < 5 * votes) || 3 * std::ranges::min(alongside) > votes;
  if (votes < rules.least_votes || rows > 2 * votes * (rules.max_gap + 1) ||
      (8 * votes < 7 * rows && is_doubtful) || excess <= 0 ||
      excess * excess * rows < 36 * chance * (16 * rows - chance))
    return std::nullopt;
  point a = image.pixel(first->first, first->second);
  point b = image.pixel(last->first, last->second);
  if (std::pair{b.y, b.x} < std::pair{a.y, a.x}) std::swap(a, b);
  return candidate{
      image, line, {a.x, a.y, b.x, b.y, static_cast<std::uint32_t>(votes)}, hits, {votes + close, 0}};
}

std::vector<candidate> candidates_of(const picture<std::uint8_t>& edges, const settings& rules) {
  std::vector<candidate> all;
  number serial = 0;
  for (const bool flat : {false, true}) {
    const plane image{&edges, flat};
    const std::vector<seed> seeds = seeds_of(image, rules, serial);
    for (const seed& start : seeds) {
      follower stroke{image, rules, seeds, start};
      const std::optional<candidate> found =
          stroke.follow() ? measure(image, rules, stroke.line) : std::nullopt;
      if (found) all.emplace_back(*found).claim.second = start.serial;
    }
  }
  return all;
}

std::vector<segment> owners_among(const std::vector<candidate>& all, const settings& rules) {
  std::map<std::pair<int, int>, std::pair<number, number>> claims;
  const auto claim_on = [&](point at) -> auto& { return claims[{at.x / 2, at.y / 2}]; };
  for (const candidate& each : all) {
    for (const sight& hit : each.hits) {
      for (const number column : {hit.column - 1, hit.column, hit.column + 1}) {
        if (!each.image.is_set(hit.row, column) || (column != hit.column && !hit.centred)) continue;
        auto& best = claim_on(each.image.pixel(hit.row, column));
        best = std::max(best, each.claim);
      }
    }
  }
  std::vector<segment> owners;
  for (const candidate& each : all) {
    std::vector<sight> held = each.hits;
    std::erase_if(held, [&](const sight& hit) {
      return claim_on(each.image.pixel(hit.row, hit.column)) != each.claim;
    });
    if (2 * held.size() > each.hits.size()) {
      owners.push_back(each.item);
    } else if (std::ssize(held) >= rules.least_votes) {
      const auto part =
          measure(each.image, rules, {each.line.start, each.line.slope, held.front().row, held.back().row});
      if (part && 4 * held.size() > 3 * part->hits.size()) owners.push_back(part->item);
    }
  }
  return owners;
}

bool is_within(double distance, number x, number y, const segment& line) {
  const number width = line.x2 - line.x1;
  const number height = line.y2 - line.y1;
  const number squared_length = width * width + height * height;
  const number along = std::clamp<number>((x - line.x1) * width + (y - line.y1) * height, 0, squared_length);
  const auto away_x = static_cast<double>((x - line.x1) * squared_length - along * width);
  const auto away_y = static_cast<double>((y - line.y1) * squared_length - along * height);
  const double limit = distance * static_cast<double>(squared_length);
  return away_x * away_x + away_y * away_y <= limit * limit;
}

}  // namespace

std::vector<segment> segments(const picture<std::uint8_t>& edges, const hough_segments_options& options) {
  const settings rules = settings_of(options);
  std::vector<segment> all = owners_among(candidates_of(edges, rules), rules);
  std::ranges::sort(all, {}, [](const segment& each) {
    return std::tuple{-number{each.votes}, each.y1, each.x1, each.y2, each.x2};
  });
  const line_grid& grid = options.grid;
  std::vector<segment> kept;
  for (const segment& each : all) {
    const double normal = std::atan2(each.x1 - each.x2, each.y2 - each.y1);
    const double turn = std::remainder(normal - (grid.min_theta + grid.max_theta) / 2, std::numbers::pi);
    const auto crowds = [&](const segment& other) {
      return is_within(options.min_distance, each.x1, each.y1, other) &&
             is_within(options.min_distance, each.x2, each.y2, other);
    };
    if (2 * std::abs(turn) > grid.max_theta - grid.min_theta + grid.theta_step) continue;
    if (options.min_distance > 0 && std::ranges::any_of(kept, crowds)) continue;
    if (!options.count || std::ssize(kept) < *options.count) kept.push_back(each);
  }
  return kept;
}

}  // namespace muster::tests::reference
