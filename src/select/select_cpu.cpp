// Ordered compaction on the CPU. A frame that one thread has to itself takes one pass and no scratch. A
// shared one takes two, with a bit for each item in between.

#include <algorithm>

#include "core/work_split.hpp"
#include "select/marks_cpu.hpp"

namespace muster::detail {
namespace {

// A user's test may be costly, while a ready-made one takes a fraction of a cycle.
constexpr std::int64_t users_test_grain = 1 << 13;
constexpr std::int64_t ready_made_grain = 1 << 17;

void set_state(const selection& job, int frame, std::int64_t found) {
  job.output.states[frame] = {
      .found = static_cast<std::uint64_t>(found),
      .incomplete = lost_items(job.input.states, frame, job.input.items.width) ? 1U : 0U};
}

// Stores a tile's marked items from `place` on, as far as there is room. Returns how many are marked.
std::int64_t write_tile(const selection& job, int frame, std::int64_t first,
                        std::span<const std::uint64_t> marks, std::int64_t place) {
  if (place >= job.output.capacity()) return count_marks(marks);
  tile_offsets room;
  const offset_span offsets = offsets_of_marks(marks, room);
  const std::int64_t stored = std::min<std::int64_t>(std::ssize(offsets), job.output.capacity() - place);
  write_items(job, frame, first, offsets.first(stored),
              job.output.items.row(0, frame) + place * job.output.items.item_size);
  return std::ssize(offsets);
}

void compact_whole_frame(const selection& job, int frame, mark_function mark) {
  const std::int64_t size = job.input.size(frame);
  std::int64_t found = 0;
  for (std::int64_t first = 0; first < size; first += tile_items) {
    const auto count = std::min<std::int64_t>(size - first, tile_items);
    tile_marks marks;
    mark(frame, first, count, marks.data());
    found += write_tile(job, frame, first, std::span{marks}.first(divide_up(count, bits_per_word)), found);
  }
  set_state(job, frame, found);
}

void compact_shared_frames(call& call, const selection& job, const work_split& split, mark_function mark) {
  const std::int64_t frame_words = divide_up(job.input.items.frame_items(), bits_per_word);
  auto* places = call.scratch<std::int64_t>(split.pieces() + frame_words * split.batch);
  auto* all_marks = reinterpret_cast<std::uint64_t*>(places + split.pieces());
  const auto first_word = [&](int frame, int part) {
    return split.start(part, divide_up(job.input.size(frame), bits_per_word));
  };

  for_each_piece(call, split, [&](std::int64_t /*worker*/, int frame, int part) {
    const std::int64_t first = first_word(frame, part);
    const std::int64_t end = first_word(frame, part + 1);
    std::uint64_t* marks = all_marks + frame * frame_words;
    const std::int64_t count = std::min(end * bits_per_word, job.input.size(frame)) - first * bits_per_word;
    if (count > 0) mark(frame, first * bits_per_word, count, marks + first);
    places[split.piece(frame, part)] = count_marks({marks + first, marks + end});
  });

  std::int64_t stored = 0;
  for (int frame = 0; frame < split.batch; ++frame) {
    const std::int64_t found = split.scan(places, frame);
    set_state(job, frame, found);
    stored += std::min(found, job.output.capacity());
  }
  if (stored == 0) return;

  for_each_piece(call, split, [&](std::int64_t /*worker*/, int frame, int part) {
    const std::int64_t end = first_word(frame, part + 1);
    const std::uint64_t* marks = all_marks + frame * frame_words;
    std::int64_t place = places[split.piece(frame, part)];
    for (std::int64_t word = first_word(frame, part); word < end && place < job.output.capacity();
         word += tile_words) {
      const std::span tile{marks + word, marks + std::min(word + tile_words, end)};
      place += write_tile(job, frame, word * bits_per_word, tile, place);
    }
  });
}

void compact(call& call, const selection& job, std::int64_t grain, mark_function mark) {
  const auto split = work_split::of(call, job.input.items.batch, job.input.items.frame_items(), grain);
  if (split.parts > 1) {
    compact_shared_frames(call, job, split, mark);
  } else {
    for_each_piece(call, split, [&](std::int64_t /*worker*/, int frame, int /*part*/) {
      compact_whole_frame(job, frame, mark);
    });
  }
}

}  // namespace

void compact_on_cpu(call& call, const selection& job, mark_function mark) {
  compact(call, job, users_test_grain, mark);
}

void select_keys_on_cpu(call& call, const selection& job, const key_test& test) {
  const auto input = masked_region::of(job.input.items, job.input.mask);
  compact(call, job, ready_made_grain,
          [&](int frame, std::int64_t first, std::int64_t count, std::uint64_t* words) {
            if (const key_range range = test.range_of(frame); range.empty) {
              std::fill_n(words, divide_up(count, bits_per_word), 0);
            } else {
              mark_keys(input, range, frame, first, count, words);
            }
          });
  for (int frame = 0; frame < job.input.items.batch; ++frame) test.pass_on_losses(frame, job.output.states);
}

}  // namespace muster::detail
