// A host function given to a GPU must be a compiler error, and never a call that is dropped. CASE picks the
// call that goes to the GPU.

#include "muster/muster.cuh"

#ifndef CASE
#define CASE 0
#endif

namespace {

struct for_the_cpu {
  void operator()(muster::point& item) const { ++item.x; }
  bool operator()(int x, int y) const { return x > y; }
  void operator()(int x, int y, muster::ballot& votes) const { votes.add(x + y); }
};

template <int Case>
auto& side(muster::cpu_context& cpu, muster::cuda_context& gpu) {
  if constexpr (Case == CASE) {
    return gpu;
  } else {
    return cpu;
  }
}

}  // namespace

int main() {
  constexpr muster::extent size{4, 4};
  muster::cpu_context cpu;
  muster::cuda_context gpu;
  const muster::list_view<muster::point> points;
  muster::for_each(side<1>(cpu, gpu), points, for_the_cpu{});
  muster::select(side<2>(cpu, gpu), size, points, for_the_cpu{});
  muster::vote(side<3>(cpu, gpu), size, muster::bin_counts_view{}, for_the_cpu{});
}
