#pragma once

#include <string>

#include "model/events.h"

namespace stint {

// What an enter said of its call, kept beyond the event.
class HeldCall {
 public:
  HeldCall(FunctionId function, const Detail& detail) : function_(function), detail_(detail) {
    if (const auto* text = std::get_if<std::string_view>(&detail)) text_ = *text;
  }

  FunctionId function() const { return function_; }
  Detail detail() const {
    return std::holds_alternative<std::string_view>(detail_) ? Detail(text_) : detail_;
  }

 private:
  FunctionId function_;
  Detail detail_;
  std::string text_;
};

}  // namespace stint
