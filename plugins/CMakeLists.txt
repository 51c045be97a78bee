# Built-in plugins see the public headers alone, and load exactly as outside ones do.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/gpclab)
add_custom_target(plugins)

function(built_in name)
  list(TRANSFORM ARGN PREPEND ${name}/)
  gpclab_add_plugin(${name} ${ARGN})
  target_link_libraries(${name}_plugin PRIVATE fmt::fmt)
  # One translation unit for each plugin, since most of the compiler's time goes into Eigen.
  set_target_properties(${name}_plugin PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                                                  EXPORT_COMPILE_COMMANDS OFF)
  add_dependencies(plugins ${name}_plugin)
  set_property(GLOBAL APPEND PROPERTY GPCLAB_BUILT_IN ${name}_plugin)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  set(all_sources ${all_sources} ${ARGN} PARENT_SCOPE)
endfunction()

built_in(baselines baseline.cpp bayesian_linear.cpp classifiers.cpp least_squares.cpp platt.cpp
                   regressors.cpp svm.cpp)
target_link_libraries(baselines_plugin PRIVATE svm::svm)
built_in(ep ep.cpp nested.cpp nested_sweep.cpp)
built_in(exact exact.cpp)
built_in(generative kernels.cpp markov.cpp mixture.cpp)
built_in(gp climb.cpp defaults.cpp doubts.cpp gp.cpp model.cpp process.cpp recipe.cpp space.cpp
            starts.cpp tuning.cpp)
built_in(kernels by_row.cpp columns.cpp composite.cpp distances.cpp dot_product.cpp mapped.cpp
                 periodic.cpp plugin.cpp stationary.cpp transformed.cpp)
built_in(laplace landscape.cpp laplace.cpp mode.cpp)
built_in(likelihoods binary.cpp gaussian.cpp interval.cpp largest_score.cpp many_classes.cpp
                     multinomial_probit.cpp plugin.cpp sigmoid_integral.cpp softmax.cpp
                     softmax_integral.cpp)
built_in(mcmc annealing.cpp chains.cpp diagnostics.cpp mcmc.cpp moves.cpp target.cpp)
built_in(means means.cpp)
built_in(metrics decisions.cpp metrics.cpp regression.cpp scores.cpp)
built_in(orthant basis.cpp bootstrap.cpp engine.cpp geometry.cpp gradient.cpp guided.cpp plugin.cpp
                 pool.cpp sampler.cpp)
built_in(splits splits.cpp)
built_in(synthetic linear_probit.cpp synthetic.cpp)
built_in(text text.cpp)
built_in(variational ascent.cpp dense_family.cpp logit_bound.cpp logit_site.cpp methods.cpp
                     other_evidences.cpp selectors.cpp site_bound.cpp sparse_family.cpp trials.cpp
                     variational.cpp)
built_in(wrappers cross_validation.cpp decision.cpp one_vs_rest.cpp plugin.cpp)

lint_together(plugins ${all_sources})
