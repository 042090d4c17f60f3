# Ports in plain C for testing the gate.

# C11 cannot leave a parameter unnamed. On the sources, this comes after -Wextra, as Clang needs.
set_source_files_properties(faulty.c future.c loading.c plain.c thomson.c
                            PROPERTIES COMPILE_OPTIONS -Wno-unused-parameter)

braggbench_add_test_port(braggbench-port-plain plain.c thomson.c)
braggbench_add_test_port(braggbench-port-faulty faulty.c thomson.c)
braggbench_add_test_port(loading-port loading.c thomson.c)
braggbench_add_test_port(future-port future.c)
braggbench_add_test_port(not-a-port thomson.c)
