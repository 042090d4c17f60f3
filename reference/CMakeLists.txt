braggbench_add_folder(reference PUBLIC braggbench_settings Eigen3::Eigen braggbench::Random123)
# Without fused multiply-adds, problems and expected values are the same on every processor.
target_compile_options(braggbench_reference PUBLIC -ffp-contract=off)
