#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <thread>

namespace muster::python {

// Releases the GIL for a scope. Once the interpreter is exiting, Python ends a daemon thread that asks for it
// back by unwinding the thread's stack, which in a destructor would abort the process. It sleeps instead.
class without_gil {
 public:
  without_gil() : state_(PyEval_SaveThread()) {}
  without_gil(const without_gil&) = delete;
  without_gil& operator=(const without_gil&) = delete;

  ~without_gil() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      for (;;) std::this_thread::sleep_for(std::chrono::hours{1});
    }
  }

 private:
  PyThreadState* state_;
};

}  // namespace muster::python
