// The options `inducing` and `selector`, which all the sparse methods share.
#pragma once

#include "gpclab/model/sparse.hpp"

namespace gpclab::variational {

struct InducingChoice {
  explicit InducingChoice(const Options& options) {
    if (!options.has("inducing") && !options.has("selector")) {
      return;
    }
    selector = options.registry().make<Selector>(options.has("selector") ? options["selector"]
                                                                         : Config::plain("random"));
    const std::optional<Index> own = selector->count();
    if (options.has("inducing") == own.has_value()) {
      throw InputError(own ? "this selector has its own number of inputs, so leave out 'inducing'"
                           : "this selector needs 'inducing', the number of inputs to choose");
    }
    count = own ? *own : options["inducing"].integer();
  }

  /// It is null for a full model.
  std::shared_ptr<const Selector> selector;
  Index count = 0;
};

}  // namespace gpclab::variational
