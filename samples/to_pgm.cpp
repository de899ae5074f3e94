// Converts a photograph to a gray PGM file, so that the tests and benchmarks needn't link a decoder.

#include <iostream>
#include <opencv2/imgcodecs.hpp>

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: muster-to-pgm INPUT OUTPUT.pgm\n";
    return 2;
  }
  const cv::Mat gray = cv::imread(argv[1], cv::IMREAD_GRAYSCALE);
  if (gray.empty() || !cv::imwrite(argv[2], gray)) {
    std::cerr << "muster-to-pgm: can't convert " << argv[1] << " to " << argv[2] << '\n';
    return 1;
  }
  return 0;
}
