#pragma once

#include <type_traits>
#include <utility>

namespace muster::detail {

template <class Signature>
class function_ref;

// Hands a template's lambda to compiled code without allocating. It must not outlive the lambda.
template <class Result, class... Arguments>
class function_ref<Result(Arguments...)> {
 public:
  template <class Function>
    requires(!std::is_same_v<Function, function_ref>)
  function_ref(const Function& function)
      : function_(&function), invoke_([](const void* target, Arguments... arguments) -> Result {
          return (*static_cast<const Function*>(target))(std::forward<Arguments>(arguments)...);
        }) {}

  Result operator()(Arguments... arguments) const {
    return invoke_(function_, std::forward<Arguments>(arguments)...);
  }

 private:
  const void* function_;
  Result (*invoke_)(const void*, Arguments...);
};

}  // namespace muster::detail
