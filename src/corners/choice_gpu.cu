// A response's candidates on a GPU. One kernel gathers them all. If they don't fit, a second finds how weak a
// key may be, a digit at a time, and gathers again.

#include <cstdint>

#include "core/spacing.cuh"
#include "core/task_queue.cuh"
#include "corners/peak_tile.cuh"

namespace muster::detail {
namespace {

constexpr int gather_warps = 4;
constexpr int cut_warps = 12;
constexpr int cut_threads = cut_warps * warp_size;
constexpr int cut_blocks_per_multiprocessor = 2;

__global__ void __launch_bounds__(gather_warps* warp_size)
    gather_all(const __grid_constant__ corner_search search, int blocks_per_frame) {
  let_next_kernel_start();
  wait_for_previous_kernel();
  const auto [frame, block] = place_of(blockIdx.x, blocks_per_frame);
  const int tile = block * gather_warps + warp_index();
  if (tile < peak_tile::per_frame(search.size)) peak_tile{search, frame, tile}.append(search.totals[frame]);
}

// A histogram is stored transposed, so that a warp's loads are side by side when each lane sums 32 bins in a
// row.
__device__ unsigned slot_of(unsigned bin) { return bin % warp_size * warp_size + bin / warp_size; }

// The 2^bits values of a key among which the last that matters lies, and how many keys come before them.
struct key_span {
  std::uint64_t first;
  int bits;
  int before;
  bool fits;  // the keys up to its end

  __device__ static key_span whole(const corner_search& search, int frame) {
    const std::uint64_t first = search.packing.key(search.strongest[frame] + 1, 0, 0).weakness + 1;
    const std::uint64_t last = search.packing.key(strength_of(search.threshold(frame)) + 1, 0, 0).weakness;
    return {first, 64 - __clzll(static_cast<long long>(last - first)), 0, false};
  }

  [[nodiscard]] __device__ int bin_bits() const { return larger(bits - cut_counters::digit_bits, 0); }

  // It may reach past the largest number.
  [[nodiscard]] __device__ std::uint64_t last() const {
    return first + smaller((std::uint64_t{1} << bits) - 1, ~first);
  }

  // Shrinks to one bin of its histogram. The whole warp calls this.
  __device__ void narrow(const std::int32_t* histogram, const corner_search& search) {
    static_assert(cut_counters::bins == warp_size * warp_size);
    int group_count = 0;
#pragma unroll 8
    for (int bin = 0; bin < warp_size; ++bin)
      group_count += histogram[slot_of(lane_index() * warp_size + bin)];
    const int group = skip_lanes(group_count, search.depth);
    const int bin =
        group * warp_size + skip_lanes(histogram[slot_of(group * warp_size + lane_index())], search.depth);
    bits = bin_bits();
    first += static_cast<std::uint64_t>(bin) << bits;
    fits = before + histogram[slot_of(bin)] <= search.keys.capacity();
  }

 private:
  // Passes the lanes whose counts fall short of `depth` keys, and returns how many they are.
  __device__ int skip_lanes(int count, std::int64_t depth) {
    const int through_lane = before + running_sum(count, lane_index());
    const int lanes = __popc(lanes_where(through_lane < depth));
    before = __shfl_sync(all_lanes, through_lane - count, lanes);
    return lanes;
  }
};

struct cut_round {
  int rounds_after;
  int parts;

  [[nodiscard]] __device__ cut_round next() const { return {rounds_after - 1, parts}; }
  [[nodiscard]] __device__ std::uint32_t tasks() const { return parts; }
};

// One block's part in cutting a frame's candidates down. The whole block calls each function.
class frame_cutter {
 public:
  __device__ frame_cutter(const corner_search& search, int frame, int parts)
      : search_(search), counters_(search.cuts[frame]), frame_(frame), parts_(parts) {}

  __device__ void run() const {
    key_span span = key_span::whole(search_, frame_);
    int pass = 0;
    for_each_task(&counters_.tasks, cut_round{cut_counters::most_passes, parts_}, parts_,
                  [&](const cut_round& round, std::int64_t part) {
                    for (; pass < cut_counters::most_passes - round.rounds_after; ++pass) {
                      if (span.fits) return false;  // that pass was the gathering
                      span.narrow(counters_.histograms[pass], search_);
                    }
                    if (span.fits) {
                      gather(span, static_cast<int>(part));
                    } else {
                      count(span, static_cast<int>(part), counters_.histograms[pass]);
                    }
                    return true;
                  });
  }

 private:
  template <class Visit>
  __device__ void for_each_tile(int part, const Visit& visit) const {
    for (int tile = part * cut_warps + warp_index(); tile < peak_tile::per_frame(search_.size);
         tile += parts_ * cut_warps) {
      visit(peak_tile{search_, frame_, tile});
    }
  }

  // Its atomics order nothing: the barriers do.
  __device__ void count(const key_span& span, int part, std::int32_t* histogram) const {
    __shared__ std::int32_t bins[cut_counters::bins];
    for (unsigned bin = threadIdx.x; bin < cut_counters::bins; bin += cut_threads) bins[bin] = 0;
    __syncthreads();  // the bins are zero before anyone counts
    const auto bin_of = [&](const corner_key& key) {
      return key.weakness < span.first
                 ? -1
                 : static_cast<int>(smaller<std::uint64_t>((key.weakness - span.first) >> span.bin_bits(),
                                                           cut_counters::bins));
    };
    const auto add = [&](int bin, int keys) {
      if (bin >= 0 && bin < cut_counters::bins) atomicAdd(&bins[bin], keys);
    };
    for_each_tile(part, [&](const peak_tile& tile) {
      // Ties tend to share a bin.
      const peak_tile::key_bounds bounds = tile.bounds();
      if (bin_of(bounds.strongest) == bin_of(bounds.weakest)) {
        if (lane_index() == 0) add(bin_of(bounds.strongest), bounds.keys);
      } else {
        tile.for_each_key([&](const corner_key& key) { add(bin_of(key), 1); });
      }
    });
    __syncthreads();  // all counts are in before anyone merges
    for (unsigned bin = threadIdx.x; bin < cut_counters::bins; bin += cut_threads) {
      if (bins[bin] != 0) atomicAdd(&histogram[slot_of(bin)], bins[bin]);
    }
  }

  __device__ void gather(const key_span& span, int part) const {
    for_each_tile(part, [&](peak_tile tile) {
      const peak_tile::key_bounds bounds = tile.bounds();
      if (bounds.strongest.weakness > span.last()) return;
      if (bounds.weakest.weakness > span.last()) tile.drop_weaker_than(span.last());
      tile.append(search_.keys.states()[frame_]);
    });
  }

  const corner_search& search_;
  cut_counters& counters_;
  int frame_;
  int parts_;
};

__global__ void __launch_bounds__(cut_threads, cut_blocks_per_multiprocessor)
    gather_best(const __grid_constant__ corner_search search, int blocks_per_frame) {
  let_next_kernel_start();
  wait_for_previous_kernel();
  const auto [frame, block] = place_of(blockIdx.x, blocks_per_frame);
  const list_state total = search.totals[frame];
  if (total.found > static_cast<std::uint64_t>(search.keys.capacity())) {
    frame_cutter{search, frame, blocks_per_frame}.run();
  } else if (block == 0 && threadIdx.x == 0) {
    search.keys.states()[frame] = total;
  }
}

}  // namespace

void choose_on_gpu(call& call, const corner_choice& choice, list_view<keypoint> corners) {
  const corner_search& search = choice.search;
  const int tiles = peak_tile::per_frame(search.size);
  const std::int64_t frames = search.size.batch;
  const int blocks = divide_up(tiles, gather_warps);
  launch(call, gather_all,
         {.blocks = blocks * frames, .threads = gather_warps * warp_size, .starts_early = true}, search,
         blocks);
  if (search.cuts != nullptr) {
    const int parts =
        looping_blocks_per_frame(call, divide_up(tiles, cut_warps), frames, cut_blocks_per_multiprocessor);
    launch(call, gather_best, {.blocks = parts * frames, .threads = cut_threads, .starts_early = true},
           search, parts);
  }
  rank_and_space_on_gpu(call, choice.order, search.keys, choice.spacing, search.packing, corners);
}

}  // namespace muster::detail
