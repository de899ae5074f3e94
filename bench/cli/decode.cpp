// Decodes the files of a folder to gray on every core, as the command does, and does nothing with them.

#include <atomic>
#include <filesystem>
#include <future>
#include <iostream>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "muster/context.hpp"

int main(int count, char** arguments) try {
  if (count != 2) throw std::runtime_error{"usage: muster-bench-decode FOLDER"};
  const std::vector<std::filesystem::path> paths(std::filesystem::directory_iterator{arguments[1]}, {});
  cv::setNumThreads(0);
  std::atomic<std::size_t> next = 0;
  const auto decode_some = [&] {
    for (std::size_t index = next++; index < paths.size(); index = next++) {
      cv::Mat gray;
      cv::cvtColor(cv::imread(paths[index]), gray, cv::COLOR_BGR2GRAY);
    }
  };
  std::vector<std::future<void>> threads(static_cast<std::size_t>(muster::cpu_context{}.threads()));
  for (std::future<void>& thread : threads) thread = std::async(std::launch::async, decode_some);
  for (std::future<void>& thread : threads) thread.get();
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
