"""The process that compiles and runs models, so that a crash cannot kill the kernel."""
